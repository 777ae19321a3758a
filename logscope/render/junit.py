"""A report as JUnit XML: an error is a <failure>, and an unread input an <error>."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from logscope.findings import Report
from logscope.messages import Language, say
from logscope.render.diagnostic import Diagnostic
from logscope.render.layout import printable
from logscope.render.prose import scoped_title, verdict
from logscope.render.terminal import WIDEST, as_text


def to_junit(report: Report, language: Language, verbose: bool) -> str:
    diagnostic = Diagnostic(language, WIDEST, verbose)
    root = Element("testsuites", name="logscope")
    suite = SubElement(root, "testsuite", name="logscope")
    names: Counter[str] = Counter()

    def case(group: str, name: str) -> Element:
        names[name] += 1  # GitLab drops a case whose name it has seen
        name = f"{name} ({names[name]})" if names[name] > 1 else name
        return _child(suite, "testcase", classname=f"logscope.{group}", name=name, time="0")

    for finding in report.errors:
        failed = case(finding.category, scoped_title(finding))
        place = finding.source or finding.location
        failed.set("file", printable(place.file))
        if place.line:
            failed.set("line", str(place.line))
        failure = _child(failed, "failure", type=finding.id, message=finding.title)
        failure.text = as_text(diagnostic.in_full(finding))
    for entry in report.inputs:
        if entry.unread:
            unread = case("input", say("reports.read", language, file=entry.file))
            error = _child(unread, "error", type="unread", message=entry.skipped or "")
            error.text = as_text(diagnostic.notices([entry], []))
    if report.status == "ok":
        case("run", say("reports.passed", language))
    elif len(suite) == 0:  # there was no text at all
        unread = case("input", say("reports.read-logs", language))
        error = _child(unread, "error", type="unread", message=verdict(report, language))
        error.text = as_text(diagnostic.notices(report.inputs, report.notices))

    for counted in (root, suite):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            counted.set(name, str(len(list(suite.iter(tag)))))
        counted.set("time", "0")
    warnings = (finding for finding in report.findings if finding.severity == "warning")
    rows = [row for finding in warnings for row in (*diagnostic.in_full(finding), [])]
    rows += diagnostic.notices(report.inputs, report.notices)
    SubElement(suite, "system-out").text = as_text([*rows, [(verdict(report, language), "")]])
    indent(root)
    # Jenkins and GitLab attach the file that such a tag names.
    text = tostring(root, "unicode").replace("[[ATTACHMENT|", "[ [ATTACHMENT|")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _child(parent: Element, tag: str, **attributes: str) -> Element:
    # ElementTree writes control characters as they are, and XML forbids them.
    return SubElement(parent, tag, {name: printable(text) for name, text in attributes.items()})
