"""The verified whitener: that its excess is what it claims, and what is allowed for that excess."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

import numpy as np

from exactclass.engine.balls import FLOAT
from exactclass.engine.gaussian import cholesky
from exactclass.engine.gaussian.cholesky import Cholesky, Factor, norm_bits
from exactclass.engine.gaussian.scores import Linear
from exactclass.engine.gaussian.whitener import Refinement, Whitener, dense, of_low_rank, on_range
from exactclass.exact.number import Undecided

from ..kernel.normal_form import normal_form
from ..kernel.terms import ProofError, Term, symbol
from ..rounding.lemmas import use
from ..rounding.reals import ZERO, Real, variable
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

    def __init__(self, term: Term | None = None, is_triangular: bool = False) -> None:
        self.is_triangular = is_triangular
        self.term = symbol(f"M{next(_SERIAL_NUMBERS)}", "p", "p") if term is None else term

    @property
    def T(self) -> "_Matrix":
        return _Matrix(self.term.T)

    def __neg__(self) -> "_Matrix":
        return _Matrix(-self.term)

    def __add__(self, other: "_Matrix") -> "_Matrix":
        return _Matrix(self.term + other.term)

    def __sub__(self, other: "_Matrix") -> "_Matrix":
        return _Matrix(self.term - other.term, self.is_triangular and other.is_triangular)

    def __matmul__(self, other: "_Matrix") -> "_Matrix":
        return _Matrix(self.term @ other.term, self.is_triangular and other.is_triangular)

    def __mul__(self, other: object) -> "_Matrix":
        return _Matrix()

    def __truediv__(self, other: int) -> "_Matrix":
        return _Matrix(self.term / other)

    def dot(self, other: "_Matrix") -> "_Matrix":
        return other.T @ self

    def scaled(self, scales: "_Matrix") -> "_Matrix":
        return scales @ self

    def identity(self) -> "_Matrix":
        return _Matrix(self.term.identity(), is_triangular=True)

    def shortened(self, bits: int) -> "_Matrix":
        return self

    def constant(self, other: "_Matrix") -> "_Matrix":
        return other

    def sizes(self) -> Any:
        """Sizes and accuracy only choose a working precision."""
        return np.zeros(1)

    def accuracy(self) -> float:
        return np.inf

    @cached_property
    def mid(self) -> "_Matrix":
        return _Matrix()

    def midpoint(self) -> "_Matrix":
        return self.mid

    def replaced(self, mask: Any, other: object) -> "_Matrix":
        return _Matrix(is_triangular=other == 0 and np.array_equal(mask, np.triu(np.ones(self.shape), 1)))

    def equals(self, term: Term) -> bool:
        return not normal_form(self.term - term)


def _verifies(argument: Argument, sizes: tuple[int, ...], bits: int) -> None:
    """Find a factor at a precision, while `norm_bits` gives these numbers in turn, and then enough."""
    Σ, measured = _Matrix(), list[tuple[_Matrix, int]]()

    def bits_of(matrix: _Matrix) -> int:
        measured.append((matrix, [*sizes, 200][min(len(measured), len(sizes))]))
        return measured[-1][1]

    guesses = {"_inverse_cholesky": lambda _: _Matrix(is_triangular=True), "_proposal": lambda *_: _Matrix()}
    same = {"FloatBall": SimpleNamespace(of=lambda matrix: matrix), "enclose": lambda ball, bits: ball}
    with standing_in(np=np, norm_bits=bits_of, **guesses, **same), suppress(Undecided):
        enclosing: Any = lambda _: Σ  # noqa: E731
        found: Any = Cholesky(enclosing, has_full_rank=True).at(bits)
        excess = (found.lower @ Σ @ found.lower.T - Σ.identity()).term
        is_measured = any(its_bits == found.bits and E.equals(excess) for E, its_bits in measured)
        words = "the bits that are returned are at least 1, and are those of the excess of the W that is returned"
        argument.claim(words, found.bits >= 1 and is_measured)
        argument.claim("that W is lower triangular", found.lower.is_triangular)


@bound(
    "The verified whitening",
    _EVERY_SIZE,
    *(norm_bits, Cholesky._in_floats, Cholesky._in_rounds, Cholesky._excess, Cholesky.at, cholesky._improved),
)
def verified_whitening(argument: Argument) -> None:
    """For any proposed W, and after any of Newton's steps, the excess E = WΣWᵀ − I is as small as is claimed."""
    argument.suppose(
        "floats propose any lower triangular W, each step is any matrix, and Σ is any in its ball", BALLS_HOLD
    )
    argument.suppose("each of the first four excesses that are measured is large, small or smaller")
    _column_sums(argument)
    for sizes, bits in itertools.product(itertools.product([0, 30, 60], repeat=4), [FLOAT, 100]):
        _verifies(argument, sizes, bits)


@dataclass(frozen=True, eq=False)
class _Map:
    """A matrix that is only ever applied to columns, so that a number can stand for it, and one for its transpose."""

    value: Real
    transposed: Real | None = None

    @property
    def T(self) -> "_Map":
        assert self.transposed
        return _Map(self.transposed, self.value)

    def __matmul__(self, column: Member) -> Member:
        return replace(column, value=self.value * column.value)

    def constant(self, value: Member | int) -> Member:
        return _Column(ZERO).constant(value)  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class _Exact(Member):
    """A number in code where `excess_of` is to become itself times 1 + θ, with |θ| ≤ `share`. Blurring lets it.

    Only that value may be blurred. The error of a vector z need not point along z, so a matrix may shrink z far more
    than it shrinks the error.
    """

    share: Real | None = None
    θ: Real | None = None
    excess_of: Real | None = None

    def blurred(self, exponent: Exponent) -> Any:
        assert self.share and self.θ and self.excess_of
        if (self.value - self.excess_of).numerator:
            raise ProofError("cannot show that what is blurred is what the excess acts on")
        if not (exponent.power - self.share).is_never_negative():
            raise ProofError("cannot show that a blur is at least ε/(1 − ε)")
        return self._made(self.value * (1 + self.θ))


def _keeps_the_bits(argument: Argument) -> None:
    """Make each kind of whitener from a verified factor. Only the bits of its excess are followed, not its matrices."""
    ball, verified = MagicMock(), MagicMock()
    ball.return_value.bounds.return_value = np.ones(1), np.ones(1)
    verified.rough.lower.midpoint.return_value.shape = (2, 2)
    with standing_in(np=np, Cholesky=lambda *_, **__: verified, enclose=lambda ball, bits: ball):
        kinds = [dense(ball, np.array([[False], [is_idle]]), True) for is_idle in (False, True)]
        for whitener in *kinds, of_low_rank(ball, ball, ball), on_range(ball, ball, np.zeros((2, 1)), True):
            is_kept = whitener(100).excess_bits is verified.at.return_value.bits
            argument.claim("a whitener's ε is the one that was verified for its factor", is_kept)


@bound(
    "Solving with a whitener",
    _EVERY_SIZE,
    *(Whitener.squared_distances, Whitener.solve, Whitener.images, dense, of_low_rank, on_range),
)
def whitener_solves(argument: Argument) -> None:
    """A squared distance and a solution allow for the excess: they hold what (I + E)⁻¹ in place of I gives."""
    argument.suppose("each row of |E| sums to at most ε = 2^-bits ≤ 1/2", BALLS_HOLD)
    use("near-identity")
    _keeps_the_bits(argument)
    ε, θ, S, M, Mt, v, first, second = variable(_LEAST_EXCESS, 0.5), *(variable() for _ in range(7))
    made = partial(_Exact, share=ε / (1 - ε), θ=θ)
    for has_scales, has_matrix in (True, False), (False, True), (True, True):
        parts: Any = made(S) if has_scales else None, _Map(M, Mt) if has_matrix else None, Exponent(1 / ε), None
        whitener: Any = Whitener(*parts)
        sign = (-1 if has_scales else 1) * has_matrix
        squares = [made(first)] * has_scales + [made(second, excess_of=second)] * has_matrix
        truth = first * has_scales + sign * second * (1 + θ)
        argument.equal("vᵀΣ⁻¹v is held", whitener.squared_distances(squares).value, truth)
        with standing_in(Ball=Member):
            solved = whitener.solve(made(v, excess_of=M * v))
        argument.equal("Σ⁻¹v is held", solved.value, S * S * v * has_scales + sign * Mt * M * v * (1 + θ))


@bound("The determinant of a covariance", _EVERY_SIZE, Factor.log_det)
def whitener_determinant(argument: Argument) -> None:
    """The log of the determinant is minus twice the logs of W's diagonal, and allows for that of I + E."""
    argument.suppose("W is triangular, and each row of |E| sums to at most ε = 2^-bits ≤ 1/2", BALLS_HOLD)
    use("log-det")
    ε, θ, p, logs = variable(_LEAST_EXCESS, 0.5), variable(), variable(1), variable()
    diagonal = SimpleNamespace(
        dimension=lambda: _Exact(p, share=ε / (1 - ε), θ=θ, excess_of=p),
        log=lambda: SimpleNamespace(total=lambda: Member(logs)),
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
    parts: Any = _Map(Σ), rough, Exponent(scale), FLOAT, _Column(v)
    with standing_in(enclose=lambda ball, bits: ball):
        found: Any = Refinement(*parts[:4]).solve(parts[4])
    argument.equal("the result holds 2^-e·Σ⁻¹·2^-e·v", found.value, v / scale / Σ / scale)


@bound("LDA's scores from residuals", _EVERY_SIZE, Linear._by_residuals, Refinement.residual)
def scores_by_residuals(argument: Argument) -> None:
    """From any guess at the weights, LDA's second filter holds the score."""
    argument.suppose("Σ is symmetric, and the solver and the weights hold Σ⁻¹x and Σ⁻¹μ", BALLS_HOLD)
    # Each vector is Σ times another, so that no inverse is needed. The scales are a diagonal matrix.
    half, scales, w, solution = (symbol(name, "p", columns) for name, columns in zip("ADwy", "pp11", strict=True))
    balanced, scales, log_prior = half + half.T, scales + scales.T, symbol("log π")
    Σ = scales @ balanced @ scales

    class Vector(_Matrix):
        @cached_property
        def mid(self) -> _Matrix:
            return _Matrix(symbol("guess", "p"))

    class Solver(Refinement):
        def solve(self, columns: Any) -> Any:
            argument.claim("what is solved for is the query", columns.equals(Σ @ solution))
            return _Matrix(solution)

    parts: Any = _Matrix(balanced), None, _Matrix(scales), FLOAT
    gaussians = SimpleNamespace(
        covariances=[SimpleNamespace(solver=lambda *_: Solver(*parts))],
        means_in=lambda *_: _Matrix(Σ @ w),
        log_priors=lambda _: _Matrix(log_prior),
    )
    scorer: Any = SimpleNamespace(gaussians=gaussians, _coefficients=lambda *_: (Vector(w), None))
    frame: Any = SimpleNamespace(exponents=None, columns=lambda *_: _Matrix(Σ @ solution))
    with standing_in(enclose=lambda ball, bits: ball):
        found: Any = Linear._by_residuals(scorer, frame, frame)
    score = (Σ @ solution).T @ w - (Σ @ w).T @ w / 2 + log_prior
    argument.claim("the result holds xᵀΣ⁻¹μ − ½μᵀΣ⁻¹μ + log π", found.equals(score))
