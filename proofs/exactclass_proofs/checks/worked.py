"""Worked examples: SymPy runs the formulas on given numbers, and checks each value and comparison."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from ..kernel.terms import ProofError, Term
from ..writing.printing import TEXT
from .evaluation import Space


@dataclass(frozen=True, eq=False)
class Finding:
    """A line of terms, SymPy numbers and the words or signs between them, with what it means."""

    parts: tuple[Any, ...]
    remark: str


class Sheet(Space):
    """Symbols with given values, and what was found about them."""

    def __init__(self, p: int, **values: Any) -> None:
        super().__init__({"1": 1, "p": p})
        self.symbols = {name: sympy.matrix2numpy(sympy.Matrix(rows)) for name, rows in values.items()}
        self.given = dict(self.symbols)
        self.findings: list[Finding] = []

    def fresh(self) -> Any:
        raise ProofError("a symbol of the example has no value")

    def number(self, value: Fraction) -> Any:
        return sympy.Rational(value.numerator, value.denominator)

    def function(self, name: str, argument: Any) -> Any:
        return sympy.pi if name == "pi" else getattr(sympy, name)(argument)

    def is_zero(self, scalar: Any) -> bool:
        return bool(sympy.expand(sympy.expand_log(sympy.simplify(scalar), factor=True)) == 0)

    def _value(self, term: Term, value: Any) -> Any:
        if not self.is_zero(self[term].item() - value):
            raise ProofError(f"{TEXT.term(term)} is {self[term].item()}, not {value}")
        return sympy.sympify(value)

    def compares(self, left: tuple[Term, Any], relation: str, right: tuple[Term, Any] | None, remark: str) -> None:
        """Check that two terms have these values, and that the first is "<", "=" or ">" the second, or 0."""
        first, second = self._value(*left), self._value(*right) if right else sympy.S.Zero
        if sympy.sign(first - second) != "<=>".index(relation) - 1:
            raise ProofError(f"{first} {relation} {second} is false")
        self.findings.append(
            Finding((left[0], "=", first, relation, second, *(("=", right[0]) if right else ())), remark)
        )

    def is_positive_when(self, gap: Term, unknown: Term, relation: str, threshold: Any, remark: str) -> None:
        """Check that among positive values of the unknown, the gap is above 0 just on one side of a threshold."""
        given, variable = self[unknown], sympy.Symbol("unknown", positive=True)
        self[unknown] = sympy.matrix2numpy(sympy.Matrix([variable]))
        function = self[gap].item()
        self[unknown] = given
        roots = sympy.solve(function, variable)
        if len(roots) != 1 or not threshold.is_positive or not self.is_zero(roots[0] ** 2 - threshold**2):
            raise ProofError(f"{TEXT.term(gap)} is 0 at {roots}, not at {threshold}")
        below, above = (sympy.sign(function.subs(variable, threshold * n / 10).evalf(30)) for n in (9, 11))
        if (below, above) != ((1, -1) if relation == "<" else (-1, 1)):
            raise ProofError(f"{TEXT.term(gap)} is not positive on that side of {threshold}")
        parts = (gap, ">", sympy.S.Zero, "exactly when", unknown, relation, threshold)
        self.findings.append(Finding(parts, f"for positive {TEXT.term(unknown)}: {remark}"))


@dataclass(frozen=True, eq=False)
class Example:
    """A title, and the function that works the example. Its docstring says what it shows."""

    title: str
    write: Callable[[], Sheet]

    def sheet(self) -> Sheet:
        sheet = self.write()
        if not sheet.findings:
            raise ProofError("nothing is found")
        return sheet


def example(title: str) -> Callable[[Callable[[], Sheet]], Example]:
    """Mark a function as an example."""
    return lambda write: Example(title, write)
