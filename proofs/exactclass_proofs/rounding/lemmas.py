"""What the proofs of bounds assume about floats, and a record of which of it each one used."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..kernel.terms import ProofError
from .reals import Real


@dataclass(frozen=True)
class Lemma:
    """A fact in words, and the theorems in `coq/floats` that prove it. One that has none is taken from its source."""

    words: str
    in_coq: str = ""


LEMMAS = {
    "rounding": Lemma(
        "Nothing overflows. The result of + − × / or a root is off by at most u times the exact result, and by at most "
        "u times the rounded one. A product, quotient or conversion that may underflow is off by up to η more. A "
        "product with a power of two has no other error. In float64 u = 2^-53 and η = 2^-1075, and in float32 "
        "u = 2^-24 and η = 2^-150.",
        "rounding_error rounding_error_of_result normal_error sum_error subnormal_sum scaling_error",
    ),
    "scaling": Lemma("`times_power_of_two` gives the product, rounded once to float64.", "scaling_error"),
    "higham-gamma": Lemma(
        "A dot product in which each term meets at most n roundings, in any order and with or without fused "
        "multiply-add, is off by at most γ_n·Σ|a_i·b_i|, where γ_n = nu/(1 − nu), and by 2η more for each term.",
        "any_order",
    ),
    "norms": Lemma(
        "The triangle inequality, |x|ᵀ|y| ≤ ‖x‖‖y‖ and ‖x‖∞ ≤ ‖x‖ ≤ ‖x‖₁ ≤ √p‖x‖. If ‖A‖ is the length of all the "
        "entries of A, then ‖Ax‖ ≤ ‖A‖‖x‖.",
        "cauchy_schwarz triangle matrix_times_vector norms_in_order",
    ),
    "two-sum": Lemma("`two_sum` splits a sum into its rounding and the exact rest.", "two_sum_is_exact"),
    "two-product": Lemma(
        "`two_product` splits a product into its rounding and a rest that is off by at most 7η.", "two_product_is_close"
    ),
    "near-identity": Lemma(
        "Let E be symmetric, and let each row of |E| sum to at most ε < 1. If ζ = (I + E)⁻¹z, then no entry of ζ − z "
        "exceeds ε/(1 − ε) times the largest of z, and zᵀζ is within ε/(1 − ε) times zᵀz of zᵀz.",
        "solve_near_identity form_near_identity",
    ),
    "log-det": Lemma(
        "For such an E with p rows, |log det(I + E)| ≤ pε/(1 − ε), as no eigenvalue exceeds ε in size (Gershgorin)."
    ),
    "series": Lemma(
        "For |r| ≤ 1, the terms of the series of exp r past the m-th power add up to at most 2|r|^(m+1)/(m + 1)!. For "
        "|t| ≤ 1/2, log(1 + t) is within t² of t.",
        "exp_remainder log_remainder",
    ),
}
_used: ContextVar[set[str]] = ContextVar("lemmas")


def use(lemma: str) -> None:
    _used.get(set()).add(lemma)


@contextmanager
def recorded() -> Iterator[set[str]]:
    """Collect the names of the lemmas that are used inside."""
    token = _used.set(set())
    try:
        yield _used.get()
    finally:
        _used.reset(token)


@dataclass(frozen=True)
class Precision:
    """A float type as IEEE 754 defines it. These numbers are not read from the code that is being checked."""

    dtype: type
    unit: Fraction
    least_normal: Fraction

    @property
    def underflow(self) -> Fraction:
        return self.unit * self.least_normal

    def gamma(self, terms: Real) -> Real:
        use("higham-gamma")
        if not (1 - terms * self.unit).is_positive():
            raise ProofError("a sum may have too many terms for γ")
        return terms * self.unit / (1 - terms * self.unit)


FLOAT32 = Precision(np.float32, Fraction(1, 2**24), Fraction(1, 2**126))
FLOAT64 = Precision(np.float64, Fraction(1, 2**53), Fraction(1, 2**1022))
PRECISIONS = {each.dtype: each for each in (FLOAT32, FLOAT64)}
