"""How far sound float code can be off in Mahalanobis distances and in scores.

Write u for the unit roundoff, m for the size of the data, σ for its deviations, P for Σ⁻¹, v = x − μ, y = Pv,
d² = vᵀy, and ∘ for the product entry by entry. Each line of the table is a typical error.

| What is rounded | By about | Which moves ½d² by about |
|---|---|---|
| A mean | e = u·m, and what its sum loses | ‖e∘y‖ |
| The query | u·x | u‖x∘y‖ |
| Entry (i, j) of Σ, as it is summed and factored | s·σ_iσ_j, with s from its sum | s‖σ∘y‖²/2 |
| The rows, or a running mean beside them | u·m | u·d‖m∘y‖/2 |
| A triangular solve, or an explicit inverse | u | u·d‖σ∘y‖, and u times the root of Σ v_i²v_j²P_ij² |
| The last sum | u | u·d² |

Where classes share Σ, what they have in common cancels, and scores may be taken about the overall mean c. Then y is
split into g = P(x − c) and w = P(μ − c). Scores about 0 and one-pass covariances err by u·m², and are not covered.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...exact.number import Array
from ..precision import Precision
from ..truth import Covariance, Gaussians, Rows
from . import SAFETY, lengths
from .sums import SumErrors, pooled_scatter_error, walk

# Up to this width P is formed. Past it, it is applied, and a few random probes stand for its columns.
_WIDEST_FORMED = 1024
_PROBES = 32
# An eigendecomposition of unscaled features counts as sound while their variances are within this factor.
_LIKE_VARIANCES = 64


class Inverse:
    """P in floats. Calling it multiplies each row of a matrix by P.

    Attributes
    ----------
    per_deviation
        1/σ, or 0 for a constant feature.
    row_lengths
        The length of each row of σPσ, the inverse of the correlation matrix. Each is at least 1.
    condition
        ‖σPσ‖, in the Frobenius norm.
    """

    def __init__(self, covariance: Covariance) -> None:
        self._solve, self._matrix = covariance.solve, None
        self.deviations, self.is_singular = covariance.deviations, covariance.is_singular
        width = len(self.deviations)
        if width <= _WIDEST_FORMED:
            self._matrix = self._solve(np.eye(width))
            probed = self.deviations[:, None] * self._matrix
        else:
            signs = np.random.RandomState(0).choice([-1.0, 1.0], (_PROBES, width))
            probed = self._solve(self.deviations * signs) / np.sqrt(_PROBES)
        self.row_lengths = self.deviations * lengths(probed.T)
        self.condition = float(lengths(self.row_lengths))
        self.per_deviation = np.divide(1, self.deviations, np.zeros(width), where=self.deviations > 0)

    def __call__(self, rows: Array) -> Array:
        return self._solve(rows) if self._matrix is None else np.asarray(rows @ self._matrix)

    def whitened_size(self, errors: Array) -> Array:
        """Estimate the Mahalanobis length of independent errors of these sizes. P_ii is at most a row's length."""
        return lengths(errors * (self.per_deviation * np.sqrt(self.row_lengths)))

    def sensitivities(self) -> Array:
        """Give how far an error in Σ carries into each row of σPσ. In a pseudo-inverse it can reach any row."""
        return np.full_like(self.row_lengths, self.condition) if self.is_singular else self.row_lengths


@dataclass(frozen=True, eq=False)
class Norms:
    """The norms in the table, with one entry for each of some vectors v.

    Attributes
    ----------
    distance, by_deviation, by_size
        d, ‖σ∘y‖ and ‖m∘y‖.
    by_inverse
        The fourth root of a bound on Σ v_i²v_j²P_ij².
    twice_solved, unsolved
        ‖σ∘Py‖ and ‖σ∘v‖ if Σ is singular, and else 0. A change ΔΣ turns its null space, which moves ½d² by up to
        (Py)ᵀ·ΔΣ·v.
    """

    y: Array
    distance: Array
    by_deviation: Array
    by_size: Array
    by_inverse: Array
    twice_solved: Array
    unsolved: Array

    @classmethod
    def of(cls, v: Array, inverse: Inverse | None, sizes: Array) -> "Norms":
        zeros = np.zeros(len(v))
        if inverse is None:
            return cls(v, lengths(v), zeros, zeros, zeros, zeros, zeros)
        y, deviations = inverse(v), inverse.deviations
        by_deviation, by_size = np.sqrt(np.array([deviations, sizes]) ** 2 @ (y * y).T)
        # With t = v/σ and R = σPσ, Σ t_i²t_j²R_ij² ≤ Σ t_i⁴‖R_i‖².
        by_inverse = np.sqrt(lengths(v * v * (inverse.per_deviation**2 * inverse.row_lengths)))
        distance = np.sqrt(abs(np.einsum("ij,ij->i", v, y)))
        if not inverse.is_singular:
            return cls(y, distance, by_deviation, by_size, by_inverse, zeros, zeros)
        twice_solved, unsolved = lengths(deviations * inverse(y)), lengths(deviations * v)
        return cls(y, distance, by_deviation, by_size, by_inverse, twice_solved, unsolved)


class GaussianErrors:
    """The typical errors of a model's parameters and scores, in the coordinates of its `Gaussians`.

    Attributes
    ----------
    score_exponent
        Under Euclidean distance those coordinates scale the scores too: they are 2^score_exponent times the true ones.
    sizes, mean_errors
        m and e, with one row for each class.
    """

    def __init__(self, gaussians: Gaussians, precision: Precision) -> None:
        self._gaussians, self._precision, self.means = gaussians, precision, gaussians.means
        self.exponents, self.origin = gaussians.exponents, np.ldexp(gaussians.origin, gaussians.exponents)
        self.centre = gaussians.priors @ self.means
        self.is_shared = len(gaussians.covariances) < len(self.means)
        self.score_exponent = 0 if gaussians.covariances else 2 * int(self.exponents[0])
        if gaussians.groups:
            sums = [SumErrors.of(group, self.exponents, precision) for group in gaussians.groups]
            self.sizes = np.array([each.sizes for each in sums])
            self.mean_errors = np.array([each.of_mean for each in sums])
            self._of_sums = [pooled_scatter_error(sums)] if self.is_shared else [each.of_scatter for each in sums]
        else:
            self.sizes, self.mean_errors = 0 * self.means, precision.data_unit * abs(self.means + self.origin)
            self._of_sums = [2 * precision.data_unit] * len(self.means)

    @cached_property
    def inverses(self) -> list[Inverse]:
        return list(map(Inverse, self._gaussians.covariances))

    def _inverse(self, k: int) -> Inverse | None:
        return self.inverses[k % len(self.inverses)] if self.inverses else None

    def _own_sizes(self, k: int) -> Array:
        return np.asarray(self.sizes.max(axis=0) if self.is_shared else self.sizes[k])

    def points(self, queries: Rows) -> Array:
        return np.asarray(np.ldexp(queries.floats, self.exponents, dtype=np.float64) - self.origin)

    @cached_property
    def scatter_errors(self) -> list[float]:
        """s, for each covariance. Factoring takes sums of p terms too, and an eigendecomposition errs by u‖Σ‖."""
        errors, precision = [], self._precision
        for of_sum, inverse in zip(self._of_sums, self.inverses, strict=False):
            variances = np.ldexp(inverse.deviations, self.exponents.min() - self.exponents) ** 2
            spread = variances.max() / variances[inverse.deviations > 0].min(initial=np.inf)
            of_norm = precision.unit * spread / 2 if spread <= _LIKE_VARIANCES else 0
            errors.append(float(of_sum + precision.sum_unit * walk(len(variances)) / 2 + of_norm))
        return errors or [0.0] * len(self.means)

    def whitened_error(self, k: int = 0) -> float:
        """Estimate by how much WΣWᵀ is off I, for a W from the computed covariance."""
        inverse = self.inverses[k]
        of_rows = self._precision.data_unit * inverse.whitened_size(self._own_sizes(k))
        error = self.scatter_errors[k] * inverse.condition + of_rows
        if self._gaussians.groups:  # a scatter about a mean that is off by e is off by eeᵀ
            error += (
                SAFETY * inverse.whitened_size(self.mean_errors if self.is_shared else self.mean_errors[k]).max() ** 2
            )
        return float(error)

    @cached_property
    def _growths(self) -> list[float]:
        """The table holds only while rounding is far from making the covariance singular."""
        margins = [1 - self.whitened_error(k) for k in range(len(self.inverses))] or [1.0] * len(self.means)
        return [1 / margin if margin > 0.5 else np.inf for margin in margins]

    def _of_arithmetic(self, distance: Array, by_deviation: Array, by_inverse: Array) -> Array:
        """Give the last two lines of the table."""
        unit = self._precision.unit
        of_last_sum = unit + self._precision.sum_unit * walk(len(self.origin))
        return np.asarray(of_last_sum * distance**2 + unit * (distance * by_deviation + by_inverse**2) / 2)

    def of_half_distances(self, k: int, points: Array, errors: Array) -> tuple[Array, Array]:
        """Give the error of ½d² from some points to one class, and d² itself, from the errors of x − μ."""
        inverse = self._inverse(k)
        v = Norms.of(points - self.means[k], inverse, self._own_sizes(k))
        total = lengths(errors * v.y) + self._precision.data_unit * v.distance * v.by_size / 2
        total += self._of_arithmetic(v.distance, v.by_deviation, v.by_inverse)
        total += self.scatter_errors[k] * (v.by_deviation**2 / 2 + v.twice_solved * v.unsolved)
        total += (inverse.whitened_size(errors) if inverse else lengths(errors)) ** 2
        return total * self._growths[k], v.distance**2

    def of_half_log_determinant(self, k: int) -> tuple[float, float]:
        """Give the error of ½ log det Σ, which tr(PΔΣ) moves, and the size of the logs that it adds up."""
        inverse = self.inverses[k]
        logs = np.log(inverse.deviations) - np.log(2) * self.exponents
        size = float(abs(logs[inverse.deviations > 0]).sum() + np.log(inverse.row_lengths.clip(min=1)).sum() / 2)
        return (self.whitened_error(k) + self._precision.unit * size) * self._growths[k], size

    @cached_property
    def _of_constants(self) -> tuple[Array, Array]:
        """The error and the size of the terms of each class's score that are the same for all queries."""
        if not self.inverses:
            return np.zeros(1), np.zeros(1)
        log_priors = abs(np.log(self._gaussians.priors)) + 1
        if self.is_shared:
            return self._precision.unit * log_priors, log_priors
        errors, sizes = np.array([self.of_half_log_determinant(k) for k in range(len(self.means))]).T
        return errors + self._precision.unit * log_priors, sizes + log_priors

    def of_scores(self, points: Array, is_linear: bool = False) -> tuple[Array, Array]:
        """Give the error of each class's score, but for what all share; and the size of the score in distance form.

        If `is_linear`, that is only for code that takes wᵀx + b.
        """
        if self.is_shared:
            errors, sizes = self._of_shared_scores(points, is_linear)
        else:
            of_points = self._precision.data_unit * abs(points + self.origin)
            by_class = [self.of_half_distances(k, points, of_points + own) for k, own in enumerate(self.mean_errors)]
            errors, sizes = np.stack(by_class, axis=2)
        return errors + self._of_constants[0], sizes + self._of_constants[1]

    @cached_property
    def weights(self) -> Norms:
        """The norms of each μ − c, whose y is w."""
        return Norms.of(self.means - self.centre, self._inverse(0), self._own_sizes(0))

    def _of_shared_scores(self, points: Array, is_linear: bool) -> tuple[Array, Array]:
        inverse, w, e, unit = self._inverse(0), self.weights, self.mean_errors, self._precision.data_unit
        g = Norms.of(points - self.centre, inverse, self._own_sizes(0))
        plus = np.add.outer
        reach = plus(g.distance, w.distance)

        of_means = (
            np.sqrt(g.y**2 @ e.T**2) + lengths(e * w.y) + (inverse.whitened_size(e) if inverse else lengths(e)) ** 2
        )
        of_queries = unit * np.sqrt((points + self.origin) ** 2 @ w.y.T**2)
        of_scatter = w.by_deviation * plus(g.by_deviation, w.by_deviation / 2)
        if inverse and inverse.is_singular:
            of_scatter += plus(g.twice_solved, w.twice_solved) * plus(g.unsolved, w.unsolved)
        of_rows = unit * (w.by_size * reach + np.outer(g.by_size, w.distance)) / 2
        of_arithmetic = self._of_arithmetic(
            reach, plus(g.by_deviation, w.by_deviation), plus(g.by_inverse, w.by_inverse)
        )
        if is_linear:  # it never forms the query's own square
            of_arithmetic *= np.nan_to_num(w.distance.max() / reach).clip(max=1)
        total = of_means + of_queries + self.scatter_errors[0] * of_scatter + of_rows + of_arithmetic
        return total * self._growths[0], reach**2 / 2

    def half_squared_distances(self, points: Array) -> Array:
        """Give ½d² to each class, but at least that to the second nearest. Errors in distances are measured by this.

        The sizes of `of_scores` will not do. They go by way of the overall mean, which one far class drags away.
        """
        is_one = len(self.inverses) == 1  # a shared inverse is applied once, and not once for each class
        solved_points, solved_means = (self.inverses[0](each) if is_one else each for each in (points, self.means))
        halves = np.empty((len(points), len(self.means)))
        for k, mean in enumerate(self.means):
            y = self.inverses[k](points - mean) if len(self.inverses) > 1 else solved_points - solved_means[k]
            halves[:, k] = abs(np.einsum("ij,ij->i", points - mean, y)) / 2
        return np.asarray(np.maximum(halves, np.sort(halves, axis=1)[:, :2][:, -1:]))
