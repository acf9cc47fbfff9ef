"""A covariance that is proved usable: choose how it is whitened, or find exactly that it is singular.

Balls are tried first, in the cheapest form that fits. Where they prove nothing, the exact matrix decides.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Self, TypeAlias

import numpy as np

from ...exact.diagonal import Diagonal
from ...exact.elimination import Eliminated, Indefinite
from ...exact.ieee import quietly
from ...exact.number import Array, Number, Undecided
from ...exact.rank import independent_columns
from ...exact.rational import Rational
from ...exact.table import Table
from ...formulas.whitening import mapped_covariance
from ...spec.covariances import PseudoInverse
from ..balls import EXACT, FLOAT, Ball, FloatBall, Precision, enclose, number
from ..memo import memoised
from ..refinement import LONG, SECOND, Values
from . import whitener
from .cholesky import Cholesky, Enclosing
from .estimates import Estimate, is_regularised
from .whitener import Refinement, Whitener, Whitening, accuracy


class Singular(ArithmeticError):
    """A positive semidefinite matrix has no inverse. `independent` marks a basis among its columns."""

    def __init__(self, independent: Array) -> None:
        self.independent = independent


@dataclass(frozen=True, eq=False)
class Given:
    """An exact symmetric matrix, or if `is_diagonal` a column of variances.

    Attributes
    ----------
    rank_at_most
        What is known of the rank, if the matrix is also known to be semidefinite.
    """

    entries: Rational
    is_diagonal: bool = False
    rank_at_most: int | None = None
    stack_size = 1

    def member(self, index: int) -> Self:
        return self

    def variances(self, bits: Precision) -> Number:
        return number(self.entries if self.is_diagonal else self.entries.diagonal(), bits)[None]

    def matrix(self, bits: Precision) -> Number:
        return number(self.entries * self.entries.identity() if self.is_diagonal else self.entries, bits)[None]

    @cached_property
    def idle(self) -> Array:
        """Marks the features with a variance of 0."""
        return np.asarray(self.entries.zeros().all(axis=1, keepdims=True))[None]

    @cached_property
    def isolated(self) -> Array:
        """Marks the features that have no covariance with any other."""
        return np.asarray((~self.entries.zeros()).sum(axis=1, keepdims=True)[None] <= 1)


Source: TypeAlias = Estimate | Given


def entries(source: Source, precisions: Sequence[Precision] = (SECOND, LONG, EXACT)) -> Values:
    """Describe the entries of a stack of covariances, with its matrices side by side."""
    width = source.idle.shape[1]

    def side_by_side(stack: Array) -> Array:
        return stack.reshape(-1, width).T  # each matrix is symmetric

    @cache
    def whole(bits: Precision) -> Number:
        return source.matrix(bits).rearranged(side_by_side)

    is_zero = side_by_side(np.where(np.eye(width, dtype=bool), source.idle, source.isolated | source.isolated.mT))
    shape = width, source.stack_size * width
    return Values(shape, lambda rows, bits: whole(bits)[:, rows], width, precisions, lambda rows: is_zero[:, rows])


@dataclass(frozen=True, eq=False)
class Covariance:
    """A covariance, or a stack of them, with what stands for its inverse at each precision.

    Attributes
    ----------
    exponents
        A stack of columns e for which 2^e·Σ·2^e has a diagonal of about 1. The whitener is that of this matrix.
    find_independent
        Marks a basis among the columns of each matrix.
    balanced
        Encloses 2^e·Σ·2^e, if the whitener is the inverse Cholesky factor of that whole matrix.
    """

    source: Source
    if_singular: str
    exponents: Array
    whitening: Whitening
    find_independent: Callable[[], Array]
    is_on_range: bool = False
    balanced: Enclosing | None = None

    @cached_property
    def independent(self) -> Array:
        return self.find_independent()

    @cached_property
    @quietly
    def balanced_variances(self) -> Array:
        """The diagonals of 2^e·Σ·2^e, roughly."""
        variances = self.source.variances(EXACT if isinstance(self.source, Given) else FLOAT)
        return np.where(self.source.idle, 0, FloatBall.of(variances.scaled(2 * self.exponents)).mid)

    @property
    def is_singular(self) -> bool:
        return self.is_on_range or not self.independent.all()

    @memoised
    @quietly
    def whitener(self, bits: int) -> Whitener:
        """Give the whitener, for vectors that were multiplied by 2^exponents."""
        return self.whitening(bits)

    def solver(self, bits: Precision, exponents: Array) -> Whitener | Refinement:
        """Give what solves for a few vectors, which were multiplied by 2^exponents. Its `bits` are those to work at."""
        further, width = exponents - self.exponents[0], len(exponents)
        if self.balanced is None:
            own = self.whitener(accuracy(bits, width))
            return own.at(max(own.bits, int(bits))).for_vectors_times(further)[0]
        rough = self.whitener(FLOAT)
        # A solve loses bits to the condition number, and its error bound loses more in sums over the features.
        lost = 2 * rough.lost_bits() + 2 * width.bit_length() + 8
        working = rough.bits if bits <= FLOAT else accuracy(bits, width) + lost
        return Refinement(self.balanced(working)[0], rough[0], further, max(working, int(bits)))

    def log_det(self, bits: int) -> Ball:
        balanced = self.whitener(bits).log_det()
        if self.is_on_range:
            return balanced  # a pseudo-determinant does not follow the units in so simple a way
        exponent: Array = (self.exponents * ~self.source.idle).sum(axis=-2, keepdims=True)
        return balanced - balanced.constant(4).log() * exponent

    @quietly
    def exact_matrix(self, index: int = 0) -> Rational:
        return Rational.of(self.source.member(index).matrix(EXACT))[0]

    @memoised
    @quietly
    def exact(self, index: int) -> Diagonal | Eliminated | PseudoInverse:
        """Give one covariance of the stack, as the formulas see it in exact numbers."""
        if self.source.is_diagonal:
            return Diagonal(Rational.of(self.source.member(index).variances(EXACT))[0])
        if self.independent[index].all():
            return Eliminated(self.exact_matrix(index))
        return PseudoInverse(self.exact_matrix(index), self.independent[index], _is_standardised(self.if_singular))


def _is_standardised(if_singular: str) -> bool:
    return if_singular == "standardised-pseudo-inverse"


@quietly
def estimated(estimate: Estimate) -> Covariance:
    """Prepare an estimate, or raise `Singular`. A stack that floats cannot settle raises `Undecided`."""
    if_singular, sample = estimate.estimator.singular, estimate.sample
    with suppress(Undecided):
        if sample.is_dense or estimate.is_diagonal or is_regularised(estimate.estimator):
            return _by_balls(estimate, if_singular)
        return _of_few_rows(estimate, if_singular)
    if estimate.stack_size > 1:
        raise Undecided
    is_diagonal = bool(estimate.isolated.all())
    stack = estimate.variances(EXACT) if is_diagonal else estimate.matrix(EXACT)
    exact = Given(Rational.of(stack)[0], is_diagonal, estimate.rank_at_most)
    return _exactly(exact, if_singular, may_try_floats=False)


@quietly
def given(matrix: Rational, if_singular: str = "raise") -> Covariance:
    """Prepare a symmetric matrix, or raise `Singular` or `Indefinite`."""
    return _exactly(Given(matrix), if_singular, may_try_floats=True)


def identity(width: int) -> Covariance:
    """Give the covariance under which Mahalanobis distance is Euclidean."""
    return _exactly(Given(Rational.of(np.ones((width, 1), dtype=int)), is_diagonal=True), "raise", may_try_floats=True)


def _balancing(estimate: Estimate) -> Array:
    """Give the exponents, if floats show that every variance is positive, or certainly 0."""
    variances = FloatBall.of(estimate.variances(FLOAT)).replaced(estimate.idle, 1)
    if not (variances.radius < 2.0**-20 * variances.mid).all() or not np.isfinite(variances.mid).all():
        raise Undecided
    return np.asarray(-(np.frexp(variances.mid)[1] // 2), dtype=np.int64)


def _scaled(source: Callable[[int], Number], exponents: Array | int) -> Enclosing:
    def enclosing(bits: int) -> Ball:
        values = source(bits)
        return enclose(values, max(bits, values.precedence)).scaled(exponents)

    return enclosing


def _by_balls(estimate: Estimate, if_singular: str) -> Covariance:
    idle, exponents = estimate.idle, _balancing(estimate)
    if idle.any() and if_singular == "raise":
        raise Undecided  # there may be other dependent columns to name
    balanced = None
    if estimate.is_diagonal:
        whitening = whitener.diagonal(_scaled(estimate.variances, 2 * exponents), idle)
    elif estimate.sample.is_dense:
        balanced = _scaled(estimate.matrix, exponents + exponents.mT)
        whitening = whitener.dense(balanced, idle, has_full_rank=False)
    else:
        deviations = _scaled(estimate.sample.all_deviations, exponents)
        whitening = whitener.of_low_rank(
            _scaled(estimate.extra, 2 * exponents), deviations, _scaled(estimate.row_weights, 0)
        )
    return Covariance(estimate, if_singular, exponents, whitening, lambda: ~idle[:, :, 0], balanced=balanced)


def _of_few_rows(estimate: Estimate, if_singular: str) -> Covariance:
    """With no regularisation and too few rows, the covariance is singular, and the deviations D span its range."""
    sample, exponents = estimate.sample, _balancing(estimate)
    deviations = cache(_scaled(sample.all_deviations, exponents))

    def restricted(rows: Ball) -> Ball:
        products = rows @ deviations(rows.bits)
        return (products * estimate.row_weights(rows.bits)) @ products.T

    def spanned_by(chosen: Array, has_full_rank: bool) -> Whitening:
        if not chosen.any() or estimate.idle.all():
            raise Undecided
        basis = partial(_basis, estimate, exponents, if_singular, lambda bits: deviations(bits)[..., chosen])
        return whitener.on_range(basis, restricted, exponents, has_full_rank)

    # The deviations of a class add up to 0, so its last adds nothing. Mostly, all the others are independent.
    chosen = ~np.isin(np.arange(len(sample.rows)), sample.counts.cumsum() - 1)
    try:
        whitening = spanned_by(chosen, has_full_rank=False)
    except Undecided:
        exact = Rational.of(sample.all_deviations(EXACT))
        chosen = independent_columns(exact.T @ exact, int(chosen.sum()), is_semidefinite=True)
        whitening = spanned_by(chosen, has_full_rank=True)
    find_independent = partial(_independent_features, estimate, rank=int(chosen.sum()))
    if if_singular == "raise":
        raise Singular(find_independent()[0])
    return Covariance(estimate, if_singular, exponents, whitening, find_independent, is_on_range=True)


@quietly
def _independent_features(estimate: Estimate, rank: int) -> Array:
    """Mark the earliest basis among the features, from a leading block that is just large enough."""
    sample = estimate.sample
    marks, varying, count = np.zeros(sample.width, dtype=bool), np.flatnonzero(~sample.constant), rank
    while marks.sum() < rank:
        features, source = varying[:count], None if sample.rows.source is None else sample.rows.values()
        rows = Table(sample.rows.floats[:, features], None if source is None else source[:, features])
        leading = Rational.of(replace(sample, rows=rows, is_dense=True).scatter(EXACT))[0]
        marks[features], count = independent_columns(leading, rank, is_semidefinite=True), 2 * count
    return marks[None]


def _basis(source: Source, exponents: Array, if_singular: str, spanning: Enclosing, bits: int) -> Ball:
    """Give a basis for the pseudo-inverse of 2^e·Σ·2^e, from columns R that span the range of that matrix.

    The range of Σ itself is spanned by 2^-e·R, and vectors are multiplied by 2^e, so the basis is any multiple of
    4^-e·R. For the standardised pseudo-inverse it is R divided by the variances.
    """
    if not _is_standardised(if_singular):
        return spanning(bits).scaled(2 * (exponents[~source.idle].min() - exponents) * ~source.idle)
    variances = source.variances(EXACT if isinstance(source, Given) else bits).scaled(2 * exponents)
    return spanning(bits) / enclose(variances, bits).replaced(source.idle, 1)


def _exactly(source: Given, if_singular: str, may_try_floats: bool) -> Covariance:
    """Prepare an exact matrix. Its rank is found only if floats cannot prove it definite."""
    variances, idle = Rational.of(source.variances(EXACT)), source.idle
    exponents = np.where(variances.zeros(), 0, -(variances.exponents() // 2))
    balanced = source.entries.scaled((2 * exponents if source.is_diagonal else exponents + exponents.mT)[0])[None]
    matrix, independent = partial(enclose, balanced), ~idle[0, :, 0]
    prepared = partial(Covariance, source, if_singular, exponents)

    if not source.is_diagonal:
        # The diagonal is now below 4, so a larger entry makes a 2 × 2 minor negative. Past this check, none overflows.
        if abs(balanced.numerators).max() > 4 * balanced.denominator:
            raise Indefinite
        if may_try_floats and (independent.all() or if_singular != "raise"):
            with suppress(Undecided):
                return prepared(
                    whitener.dense(matrix, idle, has_full_rank=False), lambda: ~idle[:, :, 0], balanced=matrix
                )
        is_semidefinite = source.rank_at_most is not None
        independent = independent_columns(source.entries, source.rank_at_most or len(independent), is_semidefinite)
        if not is_semidefinite and independent.any() and not independent.all():
            # The other columns depend on these, so the whole is semidefinite just when these are definite.
            Cholesky(partial(enclose, balanced[0][np.ix_(independent, independent)]), has_full_rank=True)
    if if_singular == "raise" and not independent.all():
        raise Singular(independent)
    if source.is_diagonal:
        return prepared(whitener.diagonal(matrix, idle), lambda: independent[None])
    if (independent | idle[0, :, 0]).all():
        return prepared(whitener.dense(matrix, idle, has_full_rank=True), lambda: independent[None], balanced=matrix)
    enclosed = cache(matrix)
    basis = partial(_basis, source, exponents, if_singular, lambda bits: enclosed(bits)[..., independent])
    whitening = whitener.on_range(basis, lambda rows: mapped_covariance(rows, enclosed(rows.bits)), exponents, True)
    return prepared(whitening, lambda: independent[None], is_on_range=True)
