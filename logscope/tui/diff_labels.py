"""One row's worth of words for a call, a model or a pair."""

from logscope.messages import Language, say
from logscope.opmatch.browse import Caller, Pair
from logscope.opmatch.maps import Model
from logscope.opmatch.refusals import is_compile
from logscope.opmatch.values import field_texts
from logscope.parse.descriptors import Op
from logscope.privacy.secrets import mask
from logscope.render.comparison import closeness, model_name


def _first_tensor(op: Op | None) -> str:
    texts = field_texts(op.inputs[0]) if op and op.inputs else {}
    return " ".join(filter(None, (texts.get("Shape"), texts.get("DataType")))).replace(", ", ",")


def subject_label(subject: Caller | Model, language: Language) -> str:
    if isinstance(subject, Model):
        return f"{subject.passage.op_type} {_first_tensor(subject.op)}"
    call = subject.lookup.refusal.call
    words = [
        "X" if subject.failure else " ",
        subject.op_type or "?",
        f"({say('diff.compile', language)})" if call and is_compile(call) else "",
        _first_tensor(subject.lookup.call),
        f"x{subject.times}" if subject.times > 1 else "",
    ]
    return " ".join(filter(None, words))


def pair_label(pair: Pair, by_model: bool, language: Language) -> str:
    if not (pair.caller and (candidate := pair.candidate)):
        return say("diff.nothing-here", language)
    name = mask(model_name(candidate.model, language)).rpartition("/")[2]
    other = name if by_model else subject_label(pair.caller, language)
    other = other.strip()
    return f"{closeness(candidate, language)}: {other}" if pair.caller.lookup.call else other
