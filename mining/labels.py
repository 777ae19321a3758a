"""Give every statement a role and a category, from those that corpus/statements.tsv labels."""

import re
from typing import NamedTuple

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from logscope.knowledge.classifier import buckets_of
from mining.prints import GAP, Print
from training.statements import LabelledStatement, read_statements

_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_STATUS = r"(?:ret|status|error|result|err|rc|code)\w*"
_GUARDS = {
    "status": rf"(?i)[!=]= *[\w:]*(?:success|_ok|error_none)\b|\b{_STATUS} *(?:!= *0|< *0|\))"
    r"|^\w*(?:STATUS_RET|_SUCCESS|ERROR_RETURN|CHK_STATUS|_OK|IF_ERROR)\w*\(",
    "call": r"\( *!\s*[\w:.>-]+\(",
    "null": r"(?i)null",
    "comparison": r"[^-][<>]|\.(?:size|empty)\(",
}
_LIBC = r"\b(?:\w+_s|\w*alloc\w*|new|f?open|read|write|ioctl|mmap|socket|bind|dl\w+|pthread_\w+)\b"


class Label(NamedTuple):
    role: str
    category: str


def message_buckets(one: Print) -> list[int]:
    return buckets_of(one.text.replace(GAP, " "))


def _features(one: Print) -> list[str]:
    """Beside its words, the guard tells a role, and the place tells a category."""
    guards = [name for name, pattern in _GUARDS.items() if re.search(pattern, one.guard)]
    called = re.findall(_LIBC, f"{one.before} {one.guard}")
    features = [f"call {one.call}", f"in {one.component}", *(f"libc {name}" for name in called)]
    features += [f"guard {name} {bool(called)}" for name in guards] * 4
    for kind in ("text", "guard", "function", "file"):
        features += {f"{kind} {word.lower()}" for word in re.findall(_WORD, getattr(one, kind))}
    return features + [str(bucket) for bucket in message_buckets(one)]


def label_all(mined: dict[str, list[Print]]) -> dict[str, Label]:
    """Prints the cross-validated accuracy of each guess."""
    known = [one for one in read_statements() if one.key in mined]
    seen = [_features(mined[one.key][0]) for one in known]
    guessed = []
    for field in Label._fields:
        machine = LinearSVC(C=0.7, dual=True, random_state=0)
        model = make_pipeline(TfidfVectorizer(analyzer=list, sublinear_tf=True), machine)
        labels = [getattr(one, field) for one in known]
        right = cross_val_score(model, seen, labels, cv=KFold()).mean()
        print(f"{field}: {right:.0%} of {len(known)} right")
        guessed.append(model.fit(seen, labels).predict(_features(p[0]) for p in mined.values()))
    given = {one.key: Label(one.role, one.category) for one in known}
    return dict(zip(mined, map(Label, *guessed), strict=True)) | given


def refreshed(mined: dict[str, list[Print]]) -> list[LabelledStatement]:
    """The labels, with the buckets that today's classifier gives their messages."""
    return [
        one._replace(buckets=message_buckets(mined[one.key][0])) if one.key in mined else one
        for one in read_statements()
    ]
