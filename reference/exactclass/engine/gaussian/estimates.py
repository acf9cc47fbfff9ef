"""A covariance as `spec.covariances` estimates it. Every estimate is a diagonal plus multiples of scatters.

So the options come down to that diagonal and those weights, and no p × p matrix is made unless it is asked for.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import add
from typing import Self

import numpy as np

from ...exact.number import Array, Number, joined
from ...exact.rational import Rational
from ...exact.table import blocks
from ...formulas import singular
from ...formulas.protocol import dot
from ...spec.covariances import Estimator
from ..balls import EXACT, FLOAT, Precision, number
from ..groups import Groups
from .moments import Sample

# A stack of scatters has at most about this many entries.
_STACK_ENTRIES = 2**17
# With more features than this, a scatter of few rows is better kept by its rows than as a whole matrix.
_WIDE = 128


def stacks(sample: Sample, estimator: Estimator) -> list[Sample]:
    """Split the classes into stacks, in which each has a scatter of its own."""
    entries = sample.width * (1 if estimator.diagonal and not isinstance(estimator.shrinkage, str) else sample.width)
    found = []
    for classes in blocks(len(sample.counts), _STACK_ENTRIES // entries):
        if all(is_dense(sample.width, count, 1, estimator) for count in sample.counts[classes]):
            found.append(sample.of_classes(classes, is_pooled=False, is_dense=True))
        elif estimator.diagonal:
            found.append(sample.of_classes(classes, is_pooled=False, is_dense=False))
        else:
            for k in range(classes.start, classes.stop):
                is_whole = is_dense(sample.width, sample.counts[k], 1, estimator)
                found.append(sample.of_classes(slice(k, k + 1), is_pooled=False, is_dense=is_whole))
    return found


def pooled(sample: Sample, estimator: Estimator) -> Sample:
    """Give the sample in the form that suits the one covariance of all its classes."""
    return replace(sample, is_dense=is_dense(sample.width, len(sample.rows), len(sample.counts), estimator))


def is_regularised(estimator: Estimator) -> bool:
    return bool(estimator.shrinkage or estimator.ridge or estimator.epsilon)


def is_dense(width: int, rows: int, classes: int, estimator: Estimator) -> bool:
    """Tell whether a covariance is best kept as a whole matrix. If not, it is diagonal or has few rows."""
    if estimator.diagonal:
        return False
    return width <= _WIDE or 4 * rows > 3 * width if is_regularised(estimator) else rows - classes >= width


@dataclass(frozen=True, eq=False)
class _Weights:
    """The diagonal, as a stack of columns, and for each part of the sample a stack with the weight of each scatter."""

    extra: Number
    of_parts: list[Number]


@dataclass(frozen=True, eq=False)
class Estimate:
    """The covariance of a pooled sample, or a stack with that of each class. The priors are a column."""

    sample: Sample
    estimator: Estimator
    priors: Rational | None = None
    _made: dict[Precision, _Weights] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.estimator.unbiased:
            for part in self._parts:
                self.estimator.require_rows(part.sizes.fractions().min(), len(part.counts) if part.is_pooled else 1)

    @property
    def stack_size(self) -> int:
        return self.sample.stack_size

    @property
    def is_diagonal(self) -> bool:
        return self.estimator.diagonal

    @property
    def rank_at_most(self) -> int:
        sample = self.sample
        return (
            sample.width
            if is_regularised(self.estimator) or self.is_diagonal
            else len(sample.rows) - len(sample.counts)
        )

    @property
    def isolated(self) -> Array:
        """Marks features that are certain to have no covariance with any other."""
        return self.sample.constant | self.is_diagonal

    @property
    def idle(self) -> Array:
        """Marks features that are certain to have a variance of 0."""
        return self.sample.constant & (not is_regularised(self.estimator))

    def member(self, index: int) -> Self:
        """Give one covariance of the stack."""
        if self.stack_size == 1:
            return self
        return type(self)(self.sample.of_classes(slice(index, index + 1), False, self.sample.is_dense), self.estimator)

    @cached_property
    def _parts(self) -> list[Sample]:
        """Samples whose scatters each get one weight. Pooled classes are kept apart only if theirs may differ."""
        options = self.estimator
        if self.sample.is_pooled and (options.pooling == "priors" or options.shrinkage == "auto"):
            return stacks(self.sample, options)
        return [self.sample]

    def _pooled(self, stack: Number) -> Number:
        """Add up a stack of matrices, if the covariance is pooled."""
        if stack.shape[0] == self.stack_size:
            return stack
        flat = stack.rearranged(lambda part: part.reshape(len(part), -1)).total()
        return flat.rearranged(lambda part: part.reshape(1, *stack.shape[1:]))

    def _divisors(self) -> list[Rational]:
        """Give what each scatter is divided by, before any shrinkage."""
        sample, means = self.sample, int(self.estimator.unbiased)
        if not sample.is_pooled:
            return [sample.sizes - means]
        if self.estimator.pooling == "counts":
            return [sample.sizes - means * len(sample.counts)] * len(self._parts)
        assert self.priors
        divisors = ((sample.class_sizes.T - means) / self.priors)[:, :, None]
        ends = np.cumsum([0, *(part.stack_size for part in self._parts)])
        return [divisors[ends[index] : ends[index + 1]] for index in range(len(self._parts))]

    def _weights(self, bits: Precision) -> _Weights:
        """Apply the options in their order. Blending with a diagonal target scales the weights, and blends the rest."""
        if finer := [each for each in self._made if each == bits or FLOAT < bits < each < EXACT]:
            return self._made[min(finer)]
        options = self.estimator
        extra = number(np.zeros((self.stack_size, self.sample.width, 1)), bits)
        weights = [number(divisor.reciprocal(), bits) for divisor in self._divisors()]
        if options.shrinkage == "auto":
            for index, part in enumerate(self._parts):
                squares = part.squares(bits)
                scales = (squares / part.sizes).replaced(part.constant, 1)
                amount = _ledoit_wolf(part, scales, bits)
                target = scales * (squares / scales).total() / part.width
                extra += self._pooled(weights[index] * amount * target)
                weights[index] = weights[index] * (1 - amount)
        elif options.shrinkage:
            if isinstance(options.shrinkage, str):
                amount = _ledoit_wolf(self.sample, extra.constant(1)[None], bits)
            else:
                amount = extra.constant(options.shrinkage)
            average_variance = self._variances(_Weights(extra, weights), bits).total() / self.sample.width
            extra, weights = _blended(extra, weights, average_variance, amount)
        if options.ridge:
            extra, weights = _blended(extra, weights, extra.constant(1), extra.constant(options.ridge))
        self._made[bits] = _Weights(extra + options.epsilon if options.epsilon else extra, weights)
        return self._made[bits]

    def _variances(self, weights: _Weights, bits: Precision) -> Number:
        terms = (
            self._pooled(part.squares(bits) * each) for part, each in zip(self._parts, weights.of_parts, strict=True)
        )
        return reduce(add, terms, weights.extra)

    def variances(self, bits: Precision) -> Number:
        return self._variances(self._weights(bits), bits)

    def matrix(self, bits: Precision) -> Number:
        weights = self._weights(bits)
        is_diagonal = np.eye(self.sample.width, dtype=bool)
        if self.is_diagonal:
            return self.variances(bits).replaced(~is_diagonal, 0)
        terms = (
            self._pooled(part.scatter(bits) * each) for part, each in zip(self._parts, weights.of_parts, strict=True)
        )
        whole = reduce(add, terms)
        return (
            whole.replaced(is_diagonal, whole.diagonal() + weights.extra) if is_regularised(self.estimator) else whole
        )

    def extra(self, bits: Precision) -> Number:
        """Give the diagonal that is added to the scatters."""
        return self._weights(bits).extra

    def row_weights(self, bits: Precision) -> Number:
        """Give a row of weights w_i. With the deviations d_i, the covariance is the diagonal plus Σw_i d_i d_iᵀ."""
        rows = [
            weights[_scatter_of_row(part) % weights.shape[0], 0].T
            for part, weights in zip(self._parts, self._weights(bits).of_parts, strict=True)
        ]
        return joined(rows, axis=-1)


def _blended(extra: Number, weights: list[Number], target: Number, amount: Number) -> tuple[Number, list[Number]]:
    return singular.blended(extra, target, amount), [(1 - amount) * weight for weight in weights]


def _scatter_of_row(sample: Sample) -> Array:
    return sample.class_of_row * (not sample.is_pooled)


def _ledoit_wolf(sample: Sample, scales: Number, bits: Precision) -> Number:
    """Estimate the shrinkage of each scatter, for features that are divided by the roots of a stack of `scales`."""
    inverses, sizes, scatters = scales.reciprocal(), number(sample.sizes, bits), _scatter_of_row(sample)
    if sample.stack_size == 1 and len(sample.rows) < sample.width and sample.weights is None:
        # With few deviations D, the small matrix DᵀD has the same traces of powers as DDᵀ.
        deviations = sample.all_deviations(bits)[None]
        scaled = deviations.T @ (deviations * inverses)
    else:
        scaled = sample.scatter(bits) * inverses
    lengths = []
    for rows, deviations in sample.deviations(bits):
        lengths.append(dot(deviations, deviations * inverses[scatters[rows] % inverses.shape[0], :, 0].T))
    squared = joined(lengths, axis=-1)
    fourth_powers = squared * squared if sample.weights is None else squared * squared * sample.weights
    noise, dispersion = singular.ledoit_wolf_terms(
        singular.trace_of_square(scaled) / (sizes * sizes),
        scaled.trace() / sizes,
        Groups(scatters, sample.stack_size).totals(fourth_powers).T[:, :, None],
        sizes,
        sizes.constant(sample.width),
    )
    # No ball can show that a dispersion is 0, but it is so with one feature or with no scatter.
    is_zero = np.asarray(sample.constant.all(axis=-2, keepdims=True) | (sample.width == 1))
    is_zero = dispersion.zeros() if isinstance(dispersion, Rational) else is_zero
    return singular.ledoit_wolf_shrinkage(noise, dispersion.replaced(is_zero, 1)).replaced(is_zero, 0)
