"""Print a checked result as text. The documentation prints the same objects in LaTeX."""

from collections.abc import Iterator

from .kernel.axioms import AXIOMS
from .results import Result, name_of
from .theorems.examples import Sheet
from .writing.page import Page
from .writing.printing import TEXT


def derivation(result: Result) -> Iterator[str]:
    """Yield the lines of one theorem or example."""
    yield from (result.item.title, result.summary, "")
    if result.page:
        yield from _page(result, result.page)
    if result.sheet:
        yield from _sheet(result.sheet)
    yield ""
    yield from (f"FAILED {failure}" for failure in result.failures)
    if not result.failures:
        yield f"Proved for {result.scope}."


def _page(result: Result, page: Page) -> Iterator[str]:
    yield from _section("Definitions", [TEXT.definition(term) for term in result.definitions])
    yield from _section("Hypotheses", [f"{TEXT.claim(each.claim)}    ({each.name})" for each in page.hypotheses])
    provisos = (f"if {TEXT.claim(c.provided.claim)}, then " if c.provided else "" for c in page.conclusions)
    yield from _section(
        "Statement", [proviso + TEXT.claim(c.claim) for proviso, c in zip(provisos, page.conclusions, strict=True)]
    )
    yield "Proof"
    for chain in page.chains:
        yield f"  {TEXT.term(chain.start)}"
        yield from (f"    {step.relation} {TEXT.term(step.term)}    ({step.reason})" for step in chain.steps)
    yield from _section("Uses", list(dict.fromkeys(map(name_of, page.recalled))))
    yield from _section("Axioms", [f"{name}: {AXIOMS[name].__doc__}" for name in result.axioms])
    yield from _section("The hypotheses hold together for", result.witnesses)


def _sheet(sheet: Sheet) -> Iterator[str]:
    yield from _section("Given", [f"{name} = {value.squeeze().tolist()}" for name, value in sheet.given.items()])
    lines = []
    for term, value, remark in sheet.results:
        rounded = "" if value.is_Integer else f" ≈ {value.evalf(12)}"
        lines.append(f"{TEXT.term(term)} = {value}{rounded}" + (f"    ({remark})" if remark else ""))
    yield from _section("Then", lines)


def _section(title: str, lines: list[str]) -> list[str]:
    return [title, *(f"  {line}" for line in lines)] if lines else []
