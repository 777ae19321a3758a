"""The messages that a Python file raises."""

import ast
import re
import warnings
from collections.abc import Iterator

from mining.prints import GAP, Print, with_gaps

_MOST_CONTEXT = 240


def prints_in_python(source: str) -> Iterator[Print]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # a template, or Python 2
        return
    yield from _prints(tree, "", None)


def _prints(node: ast.AST, function: str, guard: ast.AST | None) -> Iterator[Print]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        function, guard = node.name, None
    elif isinstance(node, ast.If | ast.Assert):
        guard = node.test
    elif isinstance(node, ast.ExceptHandler):
        guard = ast.Name("except")
    if (said := _said(node)) and (text := with_gaps(GAP.join(map(_text, said[1])))).strip(GAP):
        yield Print(
            text, said[0], ast.unparse(guard)[:_MOST_CONTEXT] if guard else "", "", function
        )
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _prints(child, function, guard)


def _said(node: ast.AST) -> tuple[str, list[ast.expr]] | None:
    if isinstance(node, ast.Assert) and node.msg:
        return "assert", [node.msg]
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        return ast.unparse(node.exc.func), node.exc.args
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        if re.search("raise|error", name):
            return name, [argument for argument in call.args if " " in _text(argument)][:1]
    return None


def _text(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(values):
            return "".join(map(_text, values))
        case ast.BinOp(left, ast.Add(), right):
            return _text(left) + _text(right)
        case ast.BinOp(text, ast.Mod()) | ast.Call(ast.Attribute(text, "format")):
            return _text(text)
    return GAP
