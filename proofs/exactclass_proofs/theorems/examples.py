"""Worked examples. SymPy derives each value by running the shipped formulas on the given numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import sympy
from sympy import E, Rational, log, sqrt

from exactclass.formulas import bayes, discriminants, distances

from ..checks.evaluation import Space
from ..kernel.terms import ProofError, Term, named, symbol
from ..writing.printing import TEXT
from .notation import Σ, d2, x, δ


class Sheet(Space):
    """Symbols with given values, and the results that follow, each with its reason."""

    def __init__(self, p: int, **values: Any) -> None:
        super().__init__({"1": 1, "p": p})
        self.symbols = {name: sympy.matrix2numpy(sympy.Matrix(rows)) for name, rows in values.items()}
        self.given = dict(self.symbols)
        self.results: list[tuple[Term, Any, str]] = []

    def fresh(self) -> Any:
        raise ProofError("a symbol of the example has no value")

    def number(self, value: Fraction) -> Any:
        return Rational(value.numerator, value.denominator)

    def function(self, name: str, argument: Any) -> Any:
        return sympy.pi if name == "pi" else getattr(sympy, name)(argument)

    def is_zero(self, scalar: Any) -> bool:
        return bool(sympy.expand(sympy.expand_log(sympy.simplify(scalar), factor=True)) == 0)

    def finds(self, term: Term, value: Any, remark: str = "") -> None:
        """Check that a term has this value."""
        if not self.is_zero(self[term].item() - value):
            raise ProofError(f"{TEXT.term(term)} is {self[term].item()}, not {value}")
        self.results.append((term, sympy.sympify(value), remark))

    def solves(self, gap: Term, unknown: Term, value: Any, remark: str) -> None:
        """Check that this is the only positive value of the unknown for which the gap is 0."""
        given, variable = self[unknown], sympy.Symbol("unknown", positive=True)
        self[unknown] = sympy.matrix2numpy(sympy.Matrix([variable]))
        roots = sympy.solve(self[gap].item(), variable)
        self[unknown] = given
        if len(roots) != 1 or not self.is_zero(roots[0] ** 2 - value**2):
            raise ProofError(f"{TEXT.term(gap)} is 0 at {roots}, not at {value}")
        self.results.append((named(f"{unknown.label}*", gap), value, f"here {TEXT.term(gap)} = 0. {remark}"))


@dataclass(frozen=True, eq=False)
class Example:
    """A title, and the function that works the example. Its docstring says what it shows."""

    title: str
    write: Callable[[], Sheet] = field(repr=False)


EXAMPLES: list[Example] = []


def example(title: str) -> Callable[[Callable[[], Sheet]], None]:
    return lambda write: EXAMPLES.append(Example(title, write))


μ_1, μ_2, π_1, π_2 = symbol("μ_1", "p"), symbol("μ_2", "p"), symbol("π_1"), symbol("π_2")
Σ_1, Σ_2 = symbol("Σ_1", "p", "p"), symbol("Σ_2", "p", "p")
NARROW, WIDE, CORRELATED = [Rational(36, 25)], [9], [[2, 1], [1, 2]]


def log_odds(point: Term) -> Term:
    first, second = (
        named(f"ℓ_{m.label[-1]}({point.label})", bayes.log_density(point, m, s)) for m, s in ((μ_1, Σ_1), (μ_2, Σ_2))
    )
    return first - second


@example("Why variance matters")
def variance_matters() -> Sheet:
    """The mean that is nearer by the ruler can be further in standard deviations, and less likely."""
    sheet = Sheet(1, x=[1], μ_1=[5], Σ_1=NARROW, μ_2=[-5], Σ_2=WIDE)
    sheet.finds(distances.distance(distances.squared_euclidean(x, μ_1)), 4)
    sheet.finds(distances.distance(distances.squared_euclidean(x, μ_2)), 6, "Euclidean distance picks class 1")
    sheet.finds(d2(x, μ_1, Σ_1), Rational(100, 9))
    sheet.finds(d2(x, μ_2, Σ_2), 4, "standardised distance picks class 2")
    sheet.finds(log_odds(x), log(Rational(5, 2)) - Rational(32, 9), "below 0, so the log densities ℓ pick class 2 too")
    return sheet


@example("Where minimum distance fails")
def distance_alone_fails() -> Sheet:
    """With equal means the wider class is always nearer, though the narrower is likelier near the mean."""
    y = symbol("y", "p")
    sheet = Sheet(1, x=[1], y=[3], μ_1=[0], Σ_1=NARROW, μ_2=[0], Σ_2=WIDE, π_1=[Rational(1, 2)])
    sheet.finds(d2(x, μ_1, Σ_1), Rational(25, 36))
    sheet.finds(d2(x, μ_2, Σ_2), Rational(1, 9), "x goes to class 2")
    sheet.finds(d2(y, μ_1, Σ_1), Rational(25, 4))
    sheet.finds(d2(y, μ_2, Σ_2), 1, "and so does y")
    sheet.finds(log_odds(x), log(Rational(5, 2)) - Rational(7, 24), "above 0: the log densities ℓ put x in class 1")
    first, second = (
        named(f"q_{m.label[-1]}(x)", discriminants.qda_score(x, m, s, π_1)) for m, s in ((μ_1, Σ_1), (μ_2, Σ_2))
    )
    sheet.solves(
        first - second,
        x,
        sqrt(Rational(24, 7) * log(Rational(5, 2))),
        "QDA picks class 1 nearer the mean than this",
    )
    return sheet


@example("What correlation and priors do")
def priors_move_the_boundary() -> Sheet:
    """A counterexample: with unequal priors, LDA need not pick the mean that is nearest in any distance."""
    sheet = Sheet(2, x=[2, 2], μ_1=[0, 0], μ_2=[3, 0], Σ=CORRELATED, π_2=[Rational(3, 4)])
    gap = δ(μ_2, π_2) - δ(μ_1, 1 - π_2)
    sheet.finds(distances.squared_euclidean(x, μ_1), 8)
    sheet.finds(distances.squared_euclidean(x, μ_2), 5, "Euclidean distance picks class 2")
    sheet.finds(d2(x, μ_1), Rational(8, 3))
    sheet.finds(d2(x, μ_2), Rational(14, 3), "Mahalanobis distance picks class 1")
    sheet.finds(gap, log(3) - 1, "above 0, so with this prior LDA picks class 2, the further one")
    sheet.solves(gap, π_2, E / (1 + E), "Class 2 wins with any larger prior")
    return sheet


@example("Why scaling each feature is not enough")
def correlation_matters() -> Sheet:
    """Two steps of equal length, and equal in each feature's own deviations, differ in Mahalanobis distance."""
    u, v, μ, V = symbol("u", "p"), symbol("v", "p"), symbol("μ", "p"), symbol("V", "p", "p")
    sheet = Sheet(2, u=[1, 1], v=[1, -1], μ=[0, 0], Σ=CORRELATED, V=[[2, 0], [0, 2]])
    sheet.finds(distances.squared_mahalanobis(u, μ, V), 1)
    sheet.finds(distances.squared_mahalanobis(v, μ, V), 1, "scaled by the variances V alone, the steps are alike")
    sheet.finds(d2(u, μ, Σ), Rational(2, 3), "along the correlation")
    sheet.finds(d2(v, μ, Σ), 2, "against it")
    return sheet
