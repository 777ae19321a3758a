"""Say why the first finding's line won, and which lines came next."""

from logscope.candidates import Candidate, Features
from logscope.findings import Evidence, Reason, ScoredLine, Why
from logscope.judge.scoring import model, score
from logscope.knowledge import Match
from logscope.messages import Language, say
from logscope.wording.findings import quote

_RUNNERS_UP = 3


def explain_choice(winner: Candidate, ranked: list[Candidate], language: Language) -> Why:
    """`ranked` are the run's candidates before any was folded."""

    def scored(match: Match, features: Features) -> ScoredLine:
        weights = model().weights
        named = sorted((name for name in features if weights[name]), key=lambda n: -weights[n])
        reasons = [Reason(name, weights[name], say(f"why.{name}", language)) for name in named]
        evidence: Evidence = quote(match)
        return ScoredLine(evidence, score(features), reasons)

    others = [
        (match, features + candidate.context)
        for candidate in ranked
        if candidate.competes
        for match, features in ((candidate.root, candidate.features), *candidate.alternatives)
        if match.event is not winner.root.event
    ]
    others = list({line[0].event: line for line in others}.values())
    others.sort(key=lambda line: -score(line[1]))
    return Why(
        scored(winner.root, winner.features + winner.context),
        [scored(*line) for line in others[:_RUNNERS_UP]],
        say("why.by-ranks" if winner.leads else "why.by-score", language),
    )
