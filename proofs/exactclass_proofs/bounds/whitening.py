"""The verified whitener: that its excess is what it claims, and what is allowed for that excess."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from exactclass.engine.gaussian import cholesky
from exactclass.engine.gaussian.cholesky import Factor, norm_bits
from exactclass.engine.gaussian.whitener import Refinement, Whitener
from exactclass.exact.number import Undecided

from ..kernel.normal_form import normal_form
from ..kernel.terms import ProofError, Term, symbol
from ..rounding.lemmas import use
from ..rounding.reals import Real, variable
from ..rounding.sizes import Exponent
from ..rounding.stand_ins import standing_in
from ..rounding.unknowns import MEAN
from .bound import Argument, bound
from .members import BALLS_HOLD, Member, absolute
from .symbols import count

_EVERY_SIZE = "every p"
_LEAST_EXCESS = Fraction(1, 2**3999)
_SERIAL_NUMBERS = itertools.count()


class _Bits(Exponent):
    """One of an array of exponents."""

    def max(self) -> Exponent:
        return Exponent(self.power + variable())


class _Entry(Member):
    """An entry of a column of p. Only once it is a size may the column be added up and measured."""

    def __abs__(self) -> Any:
        return _Entry(absolute(self.value), self.guess)

    def total(self) -> Any:
        assert self.guess
        return _Total(self.guess.value * MEAN * self.value)


class _Total(Member):
    def sizes(self) -> _Bits:
        if not self.value.is_never_negative():
            raise ProofError("entries are added up with their signs")
        return _Bits(self.value + variable(2.0**-1074))


def _column_sums(argument: Argument) -> None:
    def larger(bits: Exponent, least: int) -> Exponent:
        if least != 0:
            raise ProofError("a number of bits is raised")
        return bits

    width, entry = count(40), variable()
    for sign in 1, -1:
        matrix: Any = _Entry(sign * entry, Member(width.value))
        with standing_in(max=larger, int=lambda bits: bits):
            found: Any = norm_bits(matrix)
        words = "unless `norm_bits` gives 0, each column of sizes sums to at most 2^-bits"
        argument.at_most(words, width.value * MEAN * entry, (-found).power)


class _Matrix:
    """A matrix in a ball, as a term of the kernel. A midpoint, or a matrix with entries replaced, may be any other."""

    shape, bits = (7, 7), 416

    def __init__(self, term: Term | None = None) -> None:
        self.term = symbol(f"M{next(_SERIAL_NUMBERS)}", "p", "p") if term is None else term

    @property
    def T(self) -> "_Matrix":
        return _Matrix(self.term.T)

    def __neg__(self) -> "_Matrix":
        return _Matrix(-self.term)

    def __add__(self, other: "_Matrix") -> "_Matrix":
        return _Matrix(self.term + other.term)

    def __sub__(self, other: "_Matrix") -> "_Matrix":
        return _Matrix(self.term - other.term)

    def __matmul__(self, other: "_Matrix") -> "_Matrix":
        return _Matrix(self.term @ other.term)

    def __mul__(self, other: object) -> "_Matrix":
        return _Matrix()

    def identity(self) -> "_Matrix":
        return _Matrix(self.term.identity())

    def shortened(self, bits: int) -> "_Matrix":
        return self

    @cached_property
    def mid(self) -> "_Matrix":
        return _Matrix()

    def midpoint(self) -> "_Matrix":
        return self.mid

    def replaced(self, mask: object, other: object) -> "_Matrix":
        return _Matrix()

    def equals(self, term: Term) -> bool:
        return not normal_form(self.term - term)


def _verifies(argument: Argument, method: Any, sizes: list[int]) -> None:
    """Run a way to find a factor, while `norm_bits` gives these numbers in turn."""
    W, Σ, measured = _Matrix(), _Matrix(), list[tuple[_Matrix, int]]()

    def bits_of(matrix: _Matrix) -> int:
        measured.append((matrix, sizes[len(measured)]))
        return measured[-1][1]

    balls = SimpleNamespace(of=lambda matrix: matrix)
    stand_ins = {"_inverse_cholesky": lambda _: W, "FloatBall": balls, "enclose": lambda ball, bits: ball}
    with standing_in(np=np, norm_bits=bits_of, **stand_ins), suppress(Undecided):
        found = method(W, Σ, W @ Σ @ W.T - Σ.identity())
        excess = (found.lower @ Σ @ found.lower.T - Σ.identity()).term
        words = "the bits that are returned are at least 1, and are those of the excess of the W that is returned"
        argument.claim(words, found.bits >= 1 and any(bits == found.bits and E.equals(excess) for E, bits in measured))


@bound("The verified whitening", _EVERY_SIZE, norm_bits, cholesky._in_floats, cholesky._improved)
def verified_whitening(argument: Argument) -> None:
    """For any proposed W, and after any of Newton's steps, the excess E = WΣWᵀ − I is as small as is claimed."""
    argument.suppose("W and each step are any matrices, and Σ is any in its ball", BALLS_HOLD)
    argument.suppose("the steps are followed once and twice, each from a W and its excess to the same")
    _column_sums(argument)
    for bits in 0, 30:
        _verifies(argument, lambda W, Σ, E: cholesky._in_floats(Σ), [bits])
    for sizes in [0], [200], [60, 200], [60, 0], [60, 50], [30, 60, 200]:
        _verifies(argument, lambda W, Σ, E: cholesky._improved(W, E, 100), sizes)


@dataclass(frozen=True, eq=False)
class _Exact(Member):
    """A number that is to become itself times 1 + θ, where |θ| ≤ `share`. Blurring by enough lets it."""

    share: Real | None = None
    θ: Real | None = None

    @property
    def T(self) -> Member:
        assert self.guess
        return self.guess

    def __matmul__(self, other: Any) -> Any:
        return replace(other, value=self.value * other.value)

    def blurred(self, exponent: Exponent) -> Any:
        assert self.share and self.θ
        if not (exponent.power - self.share).is_never_negative():
            raise ProofError("cannot show that a blur is at least ε/(1 − ε)")
        return self._made(self.value * (1 + self.θ))


@bound("Solving with a whitener", _EVERY_SIZE, Whitener.squared_distances, Whitener.solve, Whitener.images)
def whitener_solves(argument: Argument) -> None:
    """A squared distance and a solution allow for the excess: they hold what (I + E)⁻¹ in place of I gives."""
    argument.suppose("each row of |E| sums to at most ε = 2^-bits ≤ 1/2", BALLS_HOLD)
    use("near-identity")
    ε, θ, S, M, Mt, v, first, second = variable(_LEAST_EXCESS, 0.5), *(variable() for _ in range(7))
    made = partial(_Exact, share=ε / (1 - ε), θ=θ)
    for has_scales, has_matrix in (True, False), (False, True), (True, True):
        parts: Any = made(S) if has_scales else None, made(M, made(Mt)) if has_matrix else None, Exponent(1 / ε), None
        whitener: Any = Whitener(*parts)
        sign = (-1 if has_scales else 1) * has_matrix
        squares = [made(first)] * has_scales + [made(second)] * has_matrix
        truth = first * has_scales + sign * second * (1 + θ)
        argument.equal("vᵀΣ⁻¹v is held", whitener.squared_distances(squares).value, truth)
        with standing_in(Ball=Member):
            solved = whitener.solve(made(v))
        argument.equal("Σ⁻¹v is held", solved.value, S * S * v * has_scales + sign * Mt * M * v * (1 + θ))


@bound("The determinant of a covariance", _EVERY_SIZE, Factor.log_det)
def whitener_determinant(argument: Argument) -> None:
    """The log of the determinant is minus twice the logs of W's diagonal, and allows for that of I + E."""
    argument.suppose("W is triangular, and each row of |E| sums to at most ε = 2^-bits ≤ 1/2", BALLS_HOLD)
    use("log-det")
    ε, θ, p, logs = variable(_LEAST_EXCESS, 0.5), variable(), variable(1), variable()
    diagonal = SimpleNamespace(
        dimension=lambda: _Exact(p, share=ε / (1 - ε), θ=θ), log=lambda: SimpleNamespace(total=lambda: Member(logs))
    )
    parts: Any = SimpleNamespace(diagonal=lambda: diagonal), Exponent(1 / ε)
    found: Any = Factor(*parts).log_det()
    argument.equal("the result holds pθ − 2Σ log W_ii for every |θ| ≤ ε/(1 − ε)", found.value, p * θ - 2 * logs)


class _Column(Member):
    """A column, in a ball whose midpoint may be any other."""

    @cached_property
    def _midpoint(self) -> Member:
        return _Column(variable())

    def midpoint(self) -> Member:
        return self._midpoint

    def __matmul__(self, other: Member) -> Any:
        return self * other

    def scaled(self, exponent: Exponent) -> Any:
        return self * exponent.power


@bound("Iterative refinement", _EVERY_SIZE, Refinement.solve)
def refined_solves(argument: Argument) -> None:
    """However the guess is mended, the result is the guess plus the solution for its residual, so it holds Σ⁻¹v."""
    argument.suppose("a guess is any column, and the rounds are followed up to three times", BALLS_HOLD)
    for rounds in range(4):
        _refines(argument, rounds)


def _refines(argument: Argument, rounds: int) -> None:
    Σ, v, scale, sizes = variable(1), variable(), variable(1), iter([*range(0, -10 * rounds, -10), np.inf])

    class Step(_Column):
        def sizes(self) -> Any:
            return np.array(next(sizes))

        def accuracy(self) -> float:
            return np.inf

    rough = SimpleNamespace(solve=lambda residual: Step(residual.value / Σ), bits=53)
    parts: Any = _Column(Σ), rough, Exponent(scale), _Column(v)
    with standing_in(enclose=lambda ball, bits: ball):
        found: Any = Refinement(*parts[:3]).solve(parts[3])
    argument.equal("the result holds 2^-e·Σ⁻¹·2^-e·v", found.value, v / scale / Σ / scale)
