"""Class means and covariances from data: in balls at once, and exactly on demand."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..arithmetic.covariances import Definite, Pseudo
from ..arithmetic.entries import Array, stacked
from ..arithmetic.floats import quietly
from ..arithmetic.ladder import EXACT, FLOATS, Arithmetic
from ..arithmetic.moments import Moments, exact_moments, float_moments
from ..arithmetic.rational import Rational
from ..arithmetic.table import Table
from ..errors import InputError
from ..formulas import estimation
from ..inputs.covariance import Treatment


class Estimates:
    """Estimates from one table for each class.

    `scatters` says which scatter matrices are needed: "none", one "pooled", or one for "each" class.
    """

    def __init__(self, groups: Sequence[Table], scatters: str) -> None:
        self.groups = groups
        self.counts = np.array([len(group) for group in groups])
        self._scatters = scatters
        self._moments: dict[Arithmetic, list[Moments]] = {}

    @quietly
    def moments(self, arithmetic: Arithmetic) -> list[Moments]:
        if arithmetic not in self._moments:
            measure = exact_moments if arithmetic == EXACT else float_moments
            batches = [[group] for group in self.groups] if self._scatters == "each" else [self.groups]
            self._moments[arithmetic] = [measure(batch, self._scatters != "none") for batch in batches]
        return self._moments[arithmetic]

    @property
    def are_exact(self) -> bool:
        """Tell whether the exact moments have been paid for."""
        return EXACT in self._moments

    def frequencies(self) -> Rational:
        """Give the default priors."""
        return Rational.of(estimation.shares(Rational.of(self.counts).T))

    def centres(self) -> Array:
        """Give floats near the class means."""
        return np.hstack([moments.centres.mid for moments in self.moments(FLOATS)])

    def means(self, arithmetic: Arithmetic, origin: Any = 0) -> Any:
        """Give the class means, less the origin, as columns."""
        means = [estimation.mean(moments - origin, moments.counts) for moments in self.moments(arithmetic)]
        return stacked([mean.T for mean in means]).T

    @quietly
    def covariance(self, arithmetic: Arithmetic, unbiased: bool, index: int = 0) -> Any:
        """Give the pooled covariance, or that of the class with this index."""
        moments = self.moments(arithmetic)[index]
        counts = self._counts_of(index)
        # Measuring from the centres keeps a large offset out of the balls' radii.
        shifted = moments - moments.centres
        scatter = estimation.scatter(shifted, estimation.mean(shifted, moments.counts))
        if not unbiased:
            return estimation.covariance(scatter, int(counts.sum()))
        if counts.sum() == len(counts):
            where = f"class number {index} has" if len(counts) < len(self.counts) else "there is"
            per_class = " in each class" if len(counts) > 1 else ""
            raise InputError(f"unbiased=True would divide by 0: {where} only one row{per_class}")
        return estimation.unbiased_covariance(scatter, int(counts.sum()), len(counts))

    @quietly
    def prior_pooled(self, arithmetic: Arithmetic, unbiased: bool, priors: Rational) -> Any:
        """Average the classes' own covariances by their priors."""
        classes = range(len(self.groups))
        return estimation.prior_pooled_covariance(
            [self.covariance(arithmetic, unbiased, k) for k in classes],
            [arithmetic.number(priors.row(k)) for k in classes],
        )

    def _counts_of(self, index: int) -> Array:
        return self.counts[index : index + 1] if self._scatters == "each" else self.counts

    def prepared(self, treatment: Treatment, name: str, unbiased: bool, index: int = 0) -> Definite | Pseudo:
        """Prove that the pooled covariance, or that of one class, can be used."""
        exact, estimate = (partial(self.covariance, EXACT, unbiased, index), self.covariance(FLOATS, unbiased, index))
        return treatment.estimated(exact, estimate, int((self._counts_of(index) - 1).sum()), name)

    def prepared_by_priors(
        self, treatment: Treatment, name: str, unbiased: bool, priors: Rational
    ) -> Definite | Pseudo:
        """Prove that the covariance pooled by priors can be used."""
        exact, estimate = (
            partial(self.prior_pooled, EXACT, unbiased, priors),
            self.prior_pooled(FLOATS, unbiased, priors),
        )
        return treatment.estimated(exact, estimate, int((self.counts - 1).sum()), name)
