"""Say why the first finding's line won, and which lines came next."""

from logscope.candidates import Candidate, Features
from logscope.findings import Evidence, Reason, ScoredLine, Why
from logscope.judge.scoring import model, score
from logscope.knowledge import Match
from logscope.messages import Language, say
from logscope.wording.findings import quote

_RUNNERS_UP = 3
_ROLES = ("started", "waited")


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
    chosen = scored(winner.root, winner.features + winner.context)
    runners_up = [scored(*line) for line in others[:_RUNNERS_UP]]
    outscored = not chosen.reasons or any(one.score > chosen.score for one in runners_up)
    if winner.leads and outscored:
        return Why(chosen, runners_up, _how_it_leads(winner, language), by_score=False)
    return Why(chosen, runners_up, say("why.by-score", language))


def _how_it_leads(winner: Candidate, language: Language) -> str:
    if winner.rule and winner.rule.node:
        return say("why.by-node", language)
    notes = winner.notes
    facts = {name: notes[f"ranks.{name}"]["ranks"] for name in _ROLES if f"ranks.{name}" in notes}
    return say("why.by-ranks" if winner.features else "why.by-waits", language, **facts)
