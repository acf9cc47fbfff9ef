"""Lay a theorem, a proposition, an example or a bound out as sections of lines, in text or in LaTeX."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy

from .bounds.bound import Argument, Bound
from .checks.worked import Sheet
from .glossary import SIGNS, meaning
from .kernel.terms import SCALAR, Term, shape
from .rounding.lemmas import LEMMAS
from .solver.paths import Record
from .solver.proposition import Proposition
from .writing.page import Page, dimensions_in, names_in
from .writing.printing import TEXT, Style


@dataclass(frozen=True)
class Line:
    """Mathematics and a remark on it. A line that continues a chain starts with its relation."""

    mathematics: str
    remark: str = ""
    continues: bool = False


Sections: TypeAlias = dict[str, list[Line]]
# SymPy's spellings in text, and ours.
_SPELLINGS = {"E": "e", "pi": "π", "sqrt": "√", "**2": "²", "**": "^", "*": "·", "-": "−"}


def page_sections(page: Page, style: Style) -> Sections:
    """Give "Symbols", "Definitions", "Hypotheses", "Statement" and "Proof". No name is used before its meaning."""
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
    return {
        "Symbols": [*_symbols(page.terms(), style), *_signs(page.terms(), style)],
        "Definitions": _definitions(page.terms(), style),
        "Hypotheses": [Line(style.claim(each.claim), each.name) for each in page.hypotheses],
        "Statement": statement,
        "Proof": proof,
    }


def _symbols(terms: Sequence[Term], style: Style) -> Iterator[Line]:
    yield from (Line(style.name(size), meaning(size)) for size in sorted(dimensions_in(terms) - {"1"}))
    for term in names_in(terms):
        if term.operation == "symbol":
            size = "" if shape(term) == SCALAR else f"; {' × '.join(shape(term))}"
            yield Line(style.term(term), meaning(term.label) + size)


def _definitions(terms: Sequence[Term], style: Style) -> list[Line]:
    abbreviations = [term for term in names_in(terms) if term.operation == "named" and not _is_size(term)]
    return [Line(style.definition(term), meaning(term.label)) for term in abbreviations]


def _is_size(term: Term) -> bool:
    """The kernel has p as tr(I). A reader has it among the symbols."""
    if term.operation != "named" or term.operands[0].operation != "trace":
        return False
    (matrix,) = term.operands[0].operands
    return matrix.operation == "identity" and shape(matrix)[0] == term.label


def _operations(terms: Sequence[Term]) -> set[str]:
    shown = [term for term in terms if not _is_size(term)]
    return {term.operation for term in shown}.union(*(_operations(term.operands) for term in shown))


def _signs(terms: Sequence[Term], style: Style) -> list[Line]:
    used = _operations(terms)
    return [Line(style.sign(operation), words) for operation, words in SIGNS.items() if operation in used]


def proposition_sections(proposition: Proposition, record: Record, style: Style) -> Sections:
    """Give "Symbols" and "Runs", and then in words alone "Cases", "Hypotheses" and "Statement"."""
    cases = [f"{name}: {', '.join(options)}" for name, options in record.options.items()]
    worded = {"Cases": cases, "Hypotheses": record.hypotheses, "Statement": record.claims}
    symbols = [Line(style.name(name), meaning(name)) for name in (*record.sizes, *record.symbols)]
    claimed = {title: [Line("", words) for words in each] for title, each in worded.items()}
    return {"Symbols": symbols, "Runs": _runs(proposition.about, style)} | claimed


def bound_sections(bound: Bound, argument: Argument, style: Style) -> Sections:
    """Give "Given", "Runs", "Lemmas" and "Claims"."""
    return {
        "Given": [Line("", words) for words in argument.given],
        "Runs": _runs(bound.about, style),
        "Lemmas, proved in Coq": [Line("", f"{name}: {LEMMAS[name].words}") for name in argument.lemmas],
        "Claims": [Line("", words) for words in argument.claims],
    }


def _runs(functions: Sequence[Callable[..., Any]], style: Style) -> list[Line]:
    names = [f"{each.__module__.removeprefix('exactclass.')}.{each.__qualname__}" for each in functions]
    return [Line(name if style is TEXT else r"\texttt{" + name.replace("_", r"\_") + "}") for name in names]


def sheet_sections(sheet: Sheet, style: Style) -> Sections:
    """Give "Symbols", "Given", "Definitions" and "Then"."""

    def printed(part: Any) -> str:
        if isinstance(part, Term):
            return style.term(part)
        if isinstance(part, str):
            return style.name(part) if len(part) == 1 or style is TEXT else rf"\text{{ {part} }}"
        is_irrational = not part.is_Matrix and part.is_number and not part.is_Rational
        return _value(part, style) + (f" {style.name('≈')} {_value(part.evalf(12), style)}" if is_irrational else "")

    given = [Line(f"{style.name(name)} = {_value(value, style)}", meaning(name)) for name, value in sheet.given.items()]
    values = [part for finding in sheet.findings for part in finding.parts if isinstance(part, sympy.Basic)]
    letters = [term.label for term in names_in(sheet.terms()) if _is_size(term)]
    letters += sorted({term.label for term in sheet.unknowns} - sheet.given.keys())
    letters += sorted({str(coordinate) for value in values for coordinate in value.free_symbols})
    return {
        "Symbols": [*(Line(style.name(name), meaning(name)) for name in letters), *_signs(sheet.terms(), style)],
        "Given": given,
        "Definitions": _definitions(sheet.terms(), style),
        "Then": [Line(" ".join(map(printed, finding.parts)), finding.remark) for finding in sheet.findings],
    }


def _value(value: Any, style: Style) -> str:
    if value.is_Matrix and value.shape == (1, 1):
        value = value[0]
    if style is not TEXT:
        return str(sympy.latex(value))
    text = f"[{'; '.join(' '.join(map(str, row)) for row in value.tolist())}]" if value.is_Matrix else str(value)
    for spelling, sign in _SPELLINGS.items():
        text = text.replace(spelling, sign)
    return text
