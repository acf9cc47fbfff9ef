"""Worked examples: SymPy runs the formulas on given numbers, and checks each value and comparison."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from ..entry import Entry
from ..kernel.terms import ProofError, Term
from ..writing.printing import TEXT
from .evaluation import Space


@dataclass(frozen=True, eq=False)
class Finding:
    """A line of terms, SymPy numbers and the words or signs between them, with what it means."""

    parts: tuple[Any, ...]
    remark: str


def coordinates(p: int) -> Any:
    """Give x_1 to x_p."""
    return sympy.symbols(f"x_1:{p + 1}", real=True)


class Sheet(Space):
    """Symbols with given values, and what was found about them."""

    def __init__(self, p: int, class_size: int = 1, **values: Any) -> None:
        super().__init__({"1": 1, "p": p, "N_k": class_size})
        self.given = {name: sympy.Matrix(rows) for name, rows in values.items()}
        self.symbols = {name: sympy.matrix2numpy(value) for name, value in self.given.items()}
        self.findings: list[Finding] = []
        self.unknowns: set[Term] = set()

    def terms(self) -> list[Term]:
        """List all that the findings show."""
        return [part for finding in self.findings for part in finding.parts if isinstance(part, Term)]

    def fresh(self) -> Any:
        raise ProofError("a symbol of the example has no value")

    def number(self, value: Fraction) -> Any:
        return sympy.Rational(value.numerator, value.denominator)

    def function(self, name: str, argument: Any) -> Any:
        return sympy.pi if name == "pi" else getattr(sympy, name)(argument)

    def is_zero(self, scalar: Any) -> bool:
        return bool(scalar == 0 or sympy.expand(sympy.expand_log(sympy.simplify(scalar), factor=True)) == 0)

    def _value(self, term: Term, value: Any) -> Any:
        if not self.is_zero(self[term].item() - value):
            raise ProofError(f"{TEXT.term(term)} is {self[term].item()}, not {value}")
        return sympy.sympify(value)

    def _as_function(self, term: Term, unknown: Term, variables: Sequence[Any]) -> Any:
        """Evaluate a scalar with variables for the entries of one symbol, which need not have a given value."""
        self.unknowns.add(unknown)
        given = dict(self.symbols)
        self[unknown] = sympy.matrix2numpy(sympy.Matrix(variables))
        function = self[term].item()
        self.symbols = given
        self._values.clear()
        return function

    def works_out(self, term: Term, rows: Any, remark: str) -> None:
        """Check that a term is this matrix. A flat list is a column."""
        value, expected = sympy.Matrix(self[term]), sympy.Matrix(rows)
        if value.shape != expected.shape or not all(map(self.is_zero, value - expected)):
            raise ProofError(f"{TEXT.term(term)} is {value.tolist()}, not {expected.tolist()}")
        self.findings.append(Finding((term, "=", expected[0] if len(expected) == 1 else expected), remark))

    def vanishes_on(self, gap: Term, point: Term, expression: Any, remark: str) -> None:
        """Check that at every point the gap is this expression in its `coordinates`, and give the equation."""
        function = self._as_function(gap, point, coordinates(self.sizes["p"]))
        if not self.is_zero(function - expression):
            raise ProofError(f"{TEXT.term(gap)} is {function}, not {expression}")
        self.findings.append(Finding((gap, "=", sympy.S.Zero, "exactly when", expression, "=", sympy.S.Zero), remark))

    def integrates_to(self, term: Term, point: Term, value: Any, remark: str) -> None:
        """Check the integral of a term over the whole line."""
        (variable,) = coordinates(1)
        integral = sympy.integrate(self._as_function(term, point, [variable]), (variable, -sympy.oo, sympy.oo))
        if not self.is_zero(integral - value):
            raise ProofError(f"the integral of {TEXT.term(term)} is {integral}, not {value}")
        self.findings.append(Finding(("∫", term, f"d{point.label}", "=", sympy.sympify(value)), remark))

    def compares(self, left: tuple[Term, Any], relation: str, right: tuple[Term, Any] | None, remark: str) -> None:
        """Check that two terms have these values, and that the first is "<", "=" or ">" the second, or 0."""
        first, second = self._value(*left), self._value(*right) if right else sympy.S.Zero
        if sympy.sign(first - second) != "<=>".index(relation) - 1:
            raise ProofError(f"{first} {relation} {second} is false")
        if right and relation == "=":
            self.findings.append(Finding((left[0], "=", right[0], "=", first), remark))
        else:
            ending = ("=", right[0]) if right else ()
            self.findings.append(Finding((left[0], "=", first, relation, second, *ending), remark))

    def is_positive_when(self, gap: Term, unknown: Term, relation: str, threshold: Any, remark: str) -> None:
        """Check that among positive values of the unknown, the gap is above 0 just on one side of a threshold."""
        variable = sympy.Symbol("unknown", positive=True)
        function = self._as_function(gap, unknown, [variable])
        roots = sympy.solve(function, variable)
        if len(roots) != 1 or not threshold.is_positive or not self.is_zero(roots[0] ** 2 - threshold**2):
            raise ProofError(f"{TEXT.term(gap)} is 0 at {roots}, not at {threshold}")
        below, above = (sympy.sign(function.subs(variable, threshold * n / 10).evalf(30)) for n in (9, 11))
        if (below, above) != ((1, -1) if relation == "<" else (-1, 1)):
            raise ProofError(f"{TEXT.term(gap)} is not positive on that side of {threshold}")
        parts = (gap, ">", sympy.S.Zero, "exactly when", unknown, relation, threshold)
        self.findings.append(Finding(parts, f"for positive {TEXT.term(unknown)}: {remark}"))


@dataclass(frozen=True, eq=False)
class Example(Entry):
    """An entry whose function works an example."""

    write: Callable[[], Sheet]

    def sheet(self) -> Sheet:
        sheet = self.write()
        if not sheet.findings:
            raise ProofError("nothing is found")
        return sheet


def example(title: str) -> Callable[[Callable[[], Sheet]], Example]:
    """Mark a function as an example."""
    return lambda write: Example(title, write)
