"""Run every check on a theorem or an example, and keep what was checked for printing."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .checks.numeric import counterexample, witnesses
from .checks.symbolic import SIZES, check_symbolically
from .checks.worked import Example, Sheet
from .kernel.terms import ProofError, Term, shape
from .theorems import THEOREMS
from .theorems.examples import EXAMPLES
from .writing.page import Page, Statement, Theorem, names_in
from .writing.search import subterms

_DIMENSIONS = {"p": "p", "r": "r", "N": "N", "K": "K", "J": "K"}


def name_of(item: Theorem | Example) -> str:
    return item.write.__name__.replace("_", "-")


_ITEMS: list[Theorem | Example] = [*THEOREMS, *EXAMPLES]
CATALOGUE = {name_of(item): item for item in _ITEMS}


@dataclass(eq=False)
class Result:
    """What came of checking one item. It is proved only if `failures` is empty."""

    item: Theorem | Example
    scope: str = ""
    failures: list[str] = field(default_factory=list)
    axioms: list[str] = field(default_factory=list)
    witnesses: list[str] = field(default_factory=list)
    names: list[Term] = field(default_factory=list)
    page: Page | None = None
    sheet: Sheet | None = None

    @property
    def name(self) -> str:
        return name_of(self.item)

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.item.write) or "").split())

    def attempt(self, check: str, run: Callable[[], Any]) -> Any:
        # A changed formula can fail in any way, and each way means "not proved".
        try:
            return run()
        except Exception as error:
            self.failures.append(f"{check}: {error if isinstance(error, ProofError) else repr(error)}")
            return None


def checked(item: Theorem | Example, statement: Statement | None = None) -> Result:
    """Check an example in SymPy. Check a theorem, or another statement with its proof, in both ways."""
    result = Result(item)
    if isinstance(item, Example):
        result.sheet, result.scope = result.attempt("SymPy", item.sheet), "these numbers (SymPy)"
        parts = [part for finding in result.sheet.findings for part in finding.parts] if result.sheet else []
        result.names = (
            result.attempt("names", lambda: names_in([part for part in parts if isinstance(part, Term)])) or []
        )
        return result
    stated = statement or result.attempt("statement", item.statement)
    if stated is None:
        return result
    result.scope = _scope(stated)
    result.page = page = result.attempt("kernel", item.page)
    if page:
        result.axioms = sorted(result.attempt("kernel", lambda: page.axioms_behind(statement or page.statement)) or ())
        result.names = result.attempt("names", lambda: names_in(page.terms())) or []
    result.attempt("SymPy", lambda: check_symbolically(stated))
    result.witnesses = result.attempt("witness", lambda: witnesses(stated)) or []
    tries = 30 if result.failures else 3
    if refutation := result.attempt("counterexample", lambda: counterexample(stated, tries)):
        result.failures.append(f"counterexample: {refutation}")
    return result


def _scope(statement: Statement) -> str:
    sizes = {size for claim in statement.claims() for term in subterms(claim.difference) for size in shape(term)}
    names = list(dict.fromkeys(name for size, name in _DIMENSIONS.items() if size in sizes))
    if not names:
        return "scalars (kernel, SymPy)"
    fixed = {"p": f"p = {', '.join(map(str, SIZES))}", "r": "r = max(p − 1, 1)", "N": "N = 5", "K": "K = 3"}
    return f"every {', '.join(names)} (kernel); {'; '.join(fixed[name] for name in names)} (SymPy)"
