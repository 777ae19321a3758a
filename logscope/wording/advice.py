"""Keep a finding's advice to the tool that failed, and to what the user has not yet done."""

from functools import cached_property

from logscope.candidates import Candidate
from logscope.knowledge.reasons import advice_in
from logscope.knowledge.tools import Setting
from logscope.messages import Language, say
from logscope.parse.filenames import is_cann_log
from logscope.privacy.secrets import mask

_READS_THE_PLOG = "explain --latest"


class Advice:
    def __init__(self, candidate: Candidate, language: Language) -> None:
        self._candidate = candidate
        self._language: Language = language

    @cached_property
    def _setting(self) -> Setting:
        return self._setting_after()

    def _setting_after(self, *advised: str) -> Setting:
        candidate = self._candidate
        matches = (candidate.root, *candidate.support, *candidate.consequences)
        events = [match.event for match in matches]
        events += filter(None, (scope.opener for scope in candidate.scope.chain()))
        texts = (f"{event.text} {event.package} {event.origin}" for event in events)
        done = {
            "read-plog": is_cann_log(candidate.root.event.file),
            "read-ranks": candidate.has_every_rank,
        }
        return Setting(texts, [*advised, *(name for name, holds in done.items() if holds)])

    def fitted(self, fixes: list[str]) -> list[str]:
        """The fixes that apply here; if none does, advice on how to learn more."""
        return (self._setting.fitting(fixes) or self.for_more()) if fixes else []

    def for_more(self) -> list[str]:
        in_plog = is_cann_log(self._candidate.root.event.file)
        last = say("more-in-plog" if in_plog else "program-fix", self._language)
        return self._setting.own_log(self._language) or [last]

    def with_more(self, fixes: list[str]) -> list[str]:
        """Those, and how to learn more, unless one of them says so already."""
        more = self.for_more()
        if any(_READS_THE_PLOG in fix for fix in fixes):
            more = self._setting_after("read-plog").own_log(self._language)
        elif fixes and more == [say("program-fix", self._language)]:
            more = []
        return list(dict.fromkeys(fixes + more))

    def in_general(self) -> list[str]:
        """For a line that no rule or code has advice on."""
        candidate, root = self._candidate, self._candidate.root
        statement, name = root.statement, candidate.sure_category
        role = statement.role if statement else ""
        if own := self.in_the_message():
            return own
        if role == "invariant" and name in ("unknown", "op-compile"):
            return [say("invariant-fix", self._language), *self.for_more()]
        if name == "unknown":
            return [say("reason-fix", self._language)] * root.gives_reason + self.for_more()
        if name == "collective" and root.gives_reason and not candidate.waits:
            name = "collective-reason"
        elif name == "api-misuse" and root.gives_reason:
            name = "api-misuse-reason"
        fixes = self._setting.fitting([say(f"categories.{name}-fix", self._language)])
        if fixes and (root.gives_reason or role == "origin"):
            return fixes
        return list(dict.fromkeys(self.for_more() + fixes))

    def in_the_message(self) -> list[str]:
        """The advice in the message itself, which is more specific than that of its category."""
        root = self._candidate.root
        text = " ".join([root.event.message, *(line.message for line in root.details)])
        advice = advice_in(mask(text))
        return [say("message-advises", self._language, advice=advice)] if advice else []
