"""`logscope completion`: a script that lists the words, so that no key press starts Python."""

from enum import Enum
from typing import Annotated

import typer
from typer.core import TyperGroup
from typer.main import get_command

from logscope.cli import build_app

# bash splits `--format=json` at its `=`, and zsh does not.
_BASH = """_logscope() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD-1]}} lead= words= at=1 name
  if [[ $word == = ]]; then word=
  elif [[ $flag == = ]]; then flag=${{COMP_WORDS[COMP_CWORD-2]}}
  elif [[ $word == --*=* ]]; then flag=${{word%%=*}} lead=${{word%%=*}}= word=${{word#*=}}
  fi
  [[ ${{COMP_WORDS[1]}} == --lang ]] && at=3
  [[ ${{COMP_WORDS[1]}} == --lang && ${{COMP_WORDS[2]}} == = ]] && at=4
  name=${{COMP_WORDS[at]}}
  [[ " {commands} " == *" $name "* ]] || name=explain
  case "$name $flag" in
{values}
    *) if [[ $word == -* ]]; then
         case $name in
{options}
         esac
         ((COMP_CWORD == 1)) && words="$words --version"
       elif ((COMP_CWORD == at)); then
         words="{commands}"
       fi ;;
  esac
  COMPREPLY=()
  for name in $words; do
    [[ $name == "$word"* ]] && COMPREPLY+=("$lead$name")
  done
  return 0
}}
complete -o default -F _logscope logscope"""

Options = dict[str, dict[str, list[str]]]  # by command: each flag, and the values that it takes


class Shell(str, Enum):
    bash = "bash"
    zsh = "zsh"
    fish = "fish"


def completion(shell: Annotated[Shell, typer.Argument()] = Shell.bash) -> None:
    group = get_command(build_app([]))
    assert isinstance(group, TyperGroup)
    options: Options = {name: {"--help": []} for name in group.commands}
    for name, command in group.commands.items():
        for option in command.params:
            values = list(getattr(option.type, "choices", ()))
            if "|" in (listed := getattr(option, "metavar", None) or ""):  # such as en|zh
                values = listed.split("|")
            flags = [flag for flag in option.opts if flag.startswith("--")]
            if not getattr(option, "hidden", False):
                # An argument's values follow the command's own name.
                options[name] |= dict.fromkeys(flags or [name] * bool(values), values)
    if shell is Shell.zsh:
        print("autoload -Uz compinit bashcompinit; (( $+functions[compdef] )) || compinit")
        print("bashcompinit")
    print(_for_fish(options) if shell is Shell.fish else _for_bash(options))


def _for_bash(options: Options) -> str:
    values = (
        f'    "{name} {flag}") words="{" ".join(choices)}" ;;'
        for name, flags in options.items()
        for flag, choices in flags.items()
        if choices
    )
    listed = (
        f'           {name}) words="{" ".join(flag for flag in flags if flag != name)}" ;;'
        for name, flags in options.items()
    )
    return _BASH.format(
        values="\n".join(values), options="\n".join(listed), commands=" ".join(options)
    )


def _for_fish(options: Options) -> str:
    def rule(condition: str, offer: str) -> str:
        return f"complete -c logscope -n '{condition}' {offer}"

    unnamed = f"not __fish_seen_subcommand_from {' '.join(options)}"
    rows = [rule(unnamed, f"-a '{' '.join(options)}'"), rule(unnamed, "-l version")]
    for name, flags in options.items():
        named = f"__fish_seen_subcommand_from {name}"
        for flag, choices in flags.items():
            values = f" -xa '{' '.join(choices)}'" if choices else ""
            offer = values.lstrip() if flag == name else f"-l {flag[2:]}{values}"
            rows.append(rule(f"{named}; or {unnamed}" if name == "explain" else named, offer))
    return "\n".join(rows)
