"""Follow one log from top to bottom: sort its matches into episodes, and settle each as it ends."""

from logscope.diagnose.drafts import MOST_CONSEQUENCES, Draft, Tier
from logscope.diagnose.episodes import LONGEST_PAUSE_LINES, Episode
from logscope.diagnose.roots import find_roots
from logscope.diagnose.tally import Tally
from logscope.knowledge import Match
from logscope.parse import Event

_MOST_OPEN_EPISODES = 4096
# A skip clears the few lines that led to it, never a whole cascade.
_LONGEST_SKIPPED_EPISODE = 4


class _Command:
    """A command between its start line and its verdict, whose errors may yet be survived."""

    def __init__(self, start: Match) -> None:
        self.start = start
        self.failed = False
        self.tally = Tally(by_writer=True)


class Timeline:
    def __init__(self) -> None:
        self.tally = Tally(by_writer=True)
        self._open: dict[tuple[str, int | None], Episode] = {}
        self._latest: dict[str, Episode] = {}  # by stream; "" follows whoever wrote last
        self._commands: dict[str, _Command] = {}
        self._unanswered: dict[str, list[Match]] = {}
        self._last_start = 0
        self._teardown_ends: dict[str, int] = {}  # by stream, from a success to the next start

    def touch(self, frame: Event) -> None:
        """A long traceback is no pause in its episode."""
        if (episode := self._find(frame)) and episode.admits(frame):
            episode.last = frame

    def add(self, match: Match) -> None:
        event, role = match.event, match.role
        if role == "start":
            self._end_command(event.stream)
            self._commands[event.stream] = _Command(match)
            self._last_start = event.line
            self._teardown_ends.pop(event.stream, None)
            if match.has_text:
                self._unanswered.setdefault(event.stream, []).append(match)
        elif role == "success":
            self._answer(event.stream)
            self._end_command(event.stream, succeeded=match)
            self._teardown_ends[event.stream] = event.line + LONGEST_PAUSE_LINES
        elif role in ("recovery", "harmless"):
            self._warn(match)
        else:
            if role == "failure":
                self._answer(event.stream)
                if command := self._commands.get(event.stream):
                    command.failed = True
            self._extend(match)

    def finish(self) -> None:
        for stream in list(self._commands):
            self._end_command(stream)
        for key in list(self._open):
            self._close(key)
        for draft in self.tally.drafts:
            draft.outlived = not draft.command and draft.root.event.line < self._last_start
        failed = {draft.command for draft in self.tally.drafts if draft.severity == "error"}
        for starts in self._unanswered.values():
            self.tally.add(_warning(start) for start in starts if start.event.line not in failed)

    def _answer(self, stream: str) -> None:
        if starts := self._unanswered.get(stream):
            starts.pop()

    def _find(self, event: Event) -> Episode | None:
        if event.pid and (own := self._open.get((event.stream, event.pid))):
            return own
        latest = self._latest.get(event.stream)
        return latest if latest and (not event.pid or latest.pid in (None, event.pid)) else None

    def _extend(self, match: Match) -> None:
        event = match.event
        episode = self._find(event)
        if not (episode and episode.admits(event)):
            if match.role == "detail":
                return
            key = (event.stream, event.pid)
            self._close(key)
            if len(self._open) >= _MOST_OPEN_EPISODES:
                self._close(next(iter(self._open)))
            episode = self._open[key] = Episode(event)
        if event.pid and not episode.pid:  # now we know whose it is
            del self._open[self._key(episode)]
            self._close((episode.stream, event.pid))
            self._open[episode.stream, event.pid] = episode
        episode.add(match)
        self._latest[event.stream] = self._latest[""] = episode

    def _warn(self, match: Match) -> None:
        skipped = self._skipped_by(match) if match.role == "recovery" else None
        if match.has_text:
            warning = _warning(match)
            if skipped:
                warning.support = self._take(self._key(skipped)).matches
            self.tally.add([warning])
        elif skipped:
            self._close(self._key(skipped), survived=True)

    def _skipped_by(self, recovery: Match) -> Episode | None:
        episode = self._find(recovery.event)
        short = episode and len(episode.matches) <= _LONGEST_SKIPPED_EPISODE
        return episode if episode and short and episode.admits(recovery.event) else None

    def _end_command(self, stream: str, succeeded: Match | None = None) -> None:
        command = self._commands.get(stream)
        program = succeeded.facts.get("program", "").lower() if succeeded else ""
        for key, episode in list(self._open.items()):
            if episode.stream == stream:
                # With its start line lost, a success clears only the program's own records.
                own = bool(program) and episode.last.program.partition(".")[0] == program
                self._close(key, survived=own and not command)
        if command:
            del self._commands[stream]
            drafts = command.tally.drafts
            self.tally.overflow += command.tally.overflow
            self.tally.add(_survived(drafts) if succeeded and not command.failed else drafts)

    @staticmethod
    def _key(episode: Episode) -> tuple[str, int | None]:
        return episode.stream, episode.pid

    def _take(self, key: tuple[str, int | None]) -> Episode:
        episode = self._open.pop(key)
        for stream in (episode.stream, ""):
            if self._latest.get(stream) is episode:
                del self._latest[stream]
        return episode

    def _close(self, key: tuple[str, int | None], survived: bool = False) -> None:
        if key not in self._open:
            return
        episode = self._take(key)
        drafts = find_roots(episode.matches)
        command = self._commands.get(episode.stream)
        for draft in drafts:
            draft.command = command.start.event.line if command else 0
            draft.writer = episode.last.file, episode.stream, episode.pid
            if draft.waits:
                draft.cascade = episode.matches[:MOST_CONSEQUENCES]
        after_success = episode.last.line <= self._teardown_ends.get(episode.stream, 0)
        survived |= after_success and _is_teardown(episode)
        tally = command.tally if command else self.tally
        tally.add(_survived(drafts) if survived else drafts)
        tally.overflow += episode.overflow


def _is_teardown(episode: Episode) -> bool:
    """Whether it is only the noise that helpers make when their command has finished."""
    matches = [match for match in episode.matches if not match.event.opens]
    return bool(matches) and all(match.rule and match.rule.teardown for match in matches)


def _warning(match: Match) -> Draft:
    draft = Draft(match, Tier.RULE)
    draft.severity = "warning"
    return draft


def _survived(drafts: list[Draft]) -> list[Draft]:
    for draft in drafts:
        draft.demote("survived")
    return drafts
