"""Lay a checked result out as sections of lines, in text or in LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from .checks.worked import Sheet
from .kernel.axioms import AXIOMS
from .kernel.terms import SCALAR, Term, shape
from .results import Result, name_of
from .writing.page import Page
from .writing.printing import TEXT, Style


@dataclass(frozen=True)
class Line:
    """Mathematics and a remark on it. A line that continues a chain starts with its relation."""

    mathematics: str
    remark: str = ""
    continues: bool = False


def sections(result: Result, style: Style) -> dict[str, list[Line]]:
    """Give "Symbols", "Definitions", "Hypotheses", "Statement" and "Proof"; or "Given" and "Then"."""
    by_shape: dict[tuple[str, str], list[str]] = {}
    for term in result.names:
        if term.operation == "symbol":
            by_shape.setdefault(shape(term), []).append(style.term(term))
    symbols = [Line(", ".join(names), _kind(size)) for size, names in by_shape.items()]
    definitions = {"Definitions": [Line(style.definition(term)) for term in result.names if term.operation == "named"]}
    if result.sheet:
        found = {"Given": _given(result.sheet, style), **definitions, "Then": _findings(result.sheet, style)}
    else:
        found = {"Symbols": symbols, **definitions, **(_page(result.page, style) if result.page else {})}
    return {title: lines for title, lines in found.items() if lines}


def _kind(size: tuple[str, str]) -> str:
    return "scalar" if size == SCALAR else " × ".join(size)


def _page(page: Page, style: Style) -> dict[str, list[Line]]:
    statement = [
        Line(
            f"{style.claim(each.provided.claim)} {style.name('⇒')} {style.claim(each.claim)}",
            f"if {each.provided.name}",
        )
        if each.provided
        else Line(style.claim(each.claim))
        for each in page.conclusions
    ]
    proof = []
    for chain in page.chains:
        proof.append(
            Line(style.term(chain.start), " and ".join(f"suppose {each.name}" for each in page.provisos(chain)))
        )
        proof += [
            Line(f"{style.name(step.relation)} {style.term(step.term)}", step.reason, True) for step in chain.steps
        ]
    hypotheses = [Line(style.claim(each.claim), each.name) for each in page.hypotheses]
    return {"Hypotheses": hypotheses, "Statement": statement, "Proof": proof}


def _number(value: Any, style: Style) -> str:
    if style is not TEXT:
        return str(sympy.latex(value))
    return str(value.tolist() if value.is_Matrix else value).replace("E", "e")


def _given(sheet: Sheet, style: Style) -> list[Line]:
    values = {name: value.item() if value.size == 1 else sympy.Matrix(value) for name, value in sheet.given.items()}
    return [Line(f"{style.name(name)} = {_number(value, style)}") for name, value in values.items()]


def _findings(sheet: Sheet, style: Style) -> list[Line]:
    def printed(part: Any) -> str:
        if isinstance(part, Term):
            return style.term(part)
        if isinstance(part, str):
            return part if len(part) == 1 or style is TEXT else rf"\text{{ {part} }}"
        return _number(part, style) + ("" if part.is_Rational else f" {style.name('≈')} {part.evalf(12)}")

    return [Line(" ".join(map(printed, finding.parts)), finding.remark) for finding in sheet.findings]


def uses(result: Result) -> list[str]:
    """Name the theorems that a proof recalls."""
    return list(dict.fromkeys(map(name_of, result.page.recalled))) if result.page else []


def derivation(result: Result) -> Iterator[str]:
    """Yield the lines of one theorem or example as text."""
    yield from (result.item.title, result.summary, "")
    listed = {
        "Uses": uses(result),
        "Axioms": [f"{name}: {AXIOMS[name].__doc__}" for name in result.axioms],
        "The hypotheses hold together for": result.witnesses,
    }
    for title, lines in (
        sections(result, TEXT) | {t: [Line(text) for text in texts] for t, texts in listed.items() if texts}
    ).items():
        yield title
        for line in lines:
            yield "  " * (1 + line.continues) + line.mathematics + (f"    ({line.remark})" if line.remark else "")
    yield ""
    yield from (f"FAILED {failure}" for failure in result.failures)
    if not result.failures:
        yield f"Proved for {result.scope}{', wherever both sides are defined' * bool(result.page)}."
