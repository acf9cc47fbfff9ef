"""The mutants: cosmic-ray's, and those that take one term out of an error bound."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

ROOT = Path(__file__).parents[2]
PACKAGE = "reference/exactclass"
WITH_BOUNDS = f"{PACKAGE}/engine"
KERNEL = "proofs/exactclass_proofs/kernel"
# The functions that take a radius, and its place among their arguments.
_RADIUS_PLACES = {"widened": 0, "around": 1, "_monotonic": 1, "within": 1, "gathered": 1}
_OF_A_BOUND = re.compile(r"radius|rounding|blur\b|error|ERROR|UNIT|FLOOR|\.floor\b|SMALLEST|gamma|reach|distortion")


@dataclass(frozen=True)
class Mutant:
    """`how` is an operator of cosmic-ray and an occurrence, or else new text for a span of one file."""

    path: str
    line: int
    how: tuple

    def source(self):
        original = (ROOT / self.path).read_text("utf-8")
        if len(self.how) == 2:
            return mutate_code(original, plugins.get_operator(self.how[0])(), self.how[1])
        start, end, text = self.how
        return (original.encode()[:start] + text.encode() + original.encode()[end:]).decode()

    def name(self, source):
        """Give the file and the changed line, which outlast edits elsewhere."""
        old, new = (
            [*filter(str.strip, text.splitlines()), ""] for text in ((ROOT / self.path).read_text("utf-8"), source)
        )
        index = next(index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
        before, after = old[index].strip(), new[index].strip()
        is_removal, repeats = before.startswith("@") and not after.startswith("@"), old[:index].count(old[index])
        change = f"without {before}" if is_removal else after
        return f"{short(self.path)}: {change}" + f" ({repeats + 1})" * bool(repeats)


def short(path):
    """Give a file's path inside its package."""
    return path.split("/", 2)[2]


def files(folders, start=""):
    """List the source files in some folders, or only those whose short path starts so."""
    paths = (file.relative_to(ROOT).as_posix() for folder in folders for file in sorted((ROOT / folder).rglob("*.py")))
    return [path for path in paths if short(path).startswith(start)]


def _is_in_annotation(node):
    while node.parent:
        before = node.get_previous_sibling()
        if before == "->" or (before == ":" and node.parent.type in ("tfpdef", "annassign")):
            return True
        node = node.parent
    return False


def of_cosmic_ray(paths):
    operators = {name: plugins.get_operator(name) for name in plugins.operator_names()}
    for path in paths:
        nodes = list(ast_nodes(get_ast((ROOT / path).read_text("utf-8"))))
        for name, operator in ((name, each()) for name, each in sorted(operators.items()) if not each.arguments()):
            places = ((node, start) for node in nodes for start, _ in operator.mutation_positions(node))
            for occurrence, (node, (line, _)) in enumerate(places):
                if not _is_in_annotation(node):
                    yield Mutant(path, line, (name, occurrence))


def _terms(node):
    """Yield each part of a bound that this node holds, and what stands for it when it is left out."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub) and _OF_A_BOUND.search(ast.unparse(node)):
        yield from ((side, "0 * ({})") for side in (node.left, node.right) if not _is_sum(side))
    elif isinstance(node, ast.AugAssign | ast.Assign) and _OF_A_BOUND.search(ast.unparse(node).partition("=")[0]):
        if isinstance(node.value, ast.BinOp) and not _is_sum(node.value):
            yield node.value, "0 * ({})"
    elif isinstance(node, ast.Name) and node.id == "SAFETY" and isinstance(node.ctx, ast.Load):
        yield node, "1.0"
    elif isinstance(node, ast.Call):
        called = ast.unparse(node.func).rpartition(".")[2]
        if called == "gamma":
            yield node, "0 * {}"
        elif called == "raised":
            yield node.func, "abs"
        elif called in _RADIUS_PLACES and len(node.args) > _RADIUS_PLACES[called]:
            yield node.args[_RADIUS_PLACES[called]], "0 * ({})"
        elif called == "blurred":
            yield node.args[0], "{} - 9999"


def _is_sum(node):
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def of_bounds(paths):
    for path in paths:
        text = (ROOT / path).read_bytes()
        starts = [0, *(match.end() for match in re.finditer(b"\n", text))]
        for term, template in (pair for node in ast.walk(ast.parse(text)) for pair in _terms(node)):
            start, end = starts[term.lineno - 1] + term.col_offset, starts[term.end_lineno - 1] + term.end_col_offset
            yield Mutant(path, term.lineno, (start, end, f"({template.format(text[start:end].decode())})"))
