"""`logscope completion`: a script that lists the words, so that no key press starts Python."""

from enum import Enum
from typing import Annotated

import typer
from typer.core import TyperGroup
from typer.main import get_command

from logscope.cli import build_app

_BASH = """_logscope() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}}" in
{values}
    *) if [[ $word == -* ]]; then
         case ${{COMP_WORDS[1]}} in
{options}
         esac
       elif ((COMP_CWORD == 1)); then
         words="{commands}"
       fi ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _logscope logscope"""


class Shell(str, Enum):
    bash = "bash"
    zsh = "zsh"
    fish = "fish"


def completion(shell: Annotated[Shell, typer.Argument()] = Shell.bash) -> None:
    group = get_command(build_app([]))
    assert isinstance(group, TyperGroup)
    options = {
        name: {
            flag: ["en", "zh"] if flag == "--lang" else list(getattr(option.type, "choices", ()))
            for option in command.params
            for flag in option.opts
            if flag.startswith("--") and not getattr(option, "hidden", False)
        }
        for name, command in group.commands.items()
    }
    if shell is Shell.zsh:
        print("autoload -Uz compinit bashcompinit; (( $+functions[compdef] )) || compinit")
        print("bashcompinit")
    print(_for_fish(options) if shell is Shell.fish else _for_bash(options))


def _for_bash(options: dict[str, dict[str, list[str]]]) -> str:
    values = (
        f'    "{name} {flag}") words="{" ".join(choices)}" ;;'
        for name, flags in options.items()
        for flag, choices in flags.items()
        if choices
    )
    listed = (f'           {name}) words="{" ".join(flags)}" ;;' for name, flags in options.items())
    return _BASH.format(
        values="\n".join(values), options="\n".join(listed), commands=" ".join(options)
    )


def _for_fish(options: dict[str, dict[str, list[str]]]) -> str:
    rows = [f"complete -c logscope -n __fish_use_subcommand -a '{' '.join(options)}'"]
    for name, flags in options.items():
        for flag, choices in flags.items():
            values = f" -xa '{' '.join(choices)}'" if choices else ""
            when = f"'__fish_seen_subcommand_from {name}'"
            rows.append(f"complete -c logscope -n {when} -l {flag[2:]}{values}")
    return "\n".join(rows)
