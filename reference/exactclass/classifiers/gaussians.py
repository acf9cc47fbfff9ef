"""The parameters of a model with one mean for each class, ready for any arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arithmetic.covariances import Spherical
from ..arithmetic.entries import Array, stacked
from ..arithmetic.factored import multiplied_out
from ..arithmetic.floats import quietly
from ..arithmetic.ladder import EXACT, FLOATS, Arithmetic, Floats
from ..arithmetic.rational import Rational
from ..arithmetic.table import Frame, Table
from ..formulas.discriminants import lda_coefficients, linear_function
from .estimates import Estimates

# Scaling costs a pass over the queries, which is not worth it for less than this many bits.
_NEGLIGIBLE_EXPONENT = 3


@dataclass(frozen=True, eq=False)
class Stage:
    """Means, covariances and priors in one arithmetic and one frame. One covariance may serve all."""

    arithmetic: Arithmetic
    frame: Frame
    means: Any
    covariances: Sequence[Any]
    priors: Any

    def points(self, queries: Table) -> Any:
        return self.arithmetic.points(queries, self.frame)

    @cached_property
    def classes(self) -> list[tuple[Any, Any, Any]]:
        """List each class's mean, covariance and prior."""
        shared = len(self.covariances) == 1
        return [
            (self.means.column(k), self.covariances[0 if shared else k], self.priors.row(k))
            for k in range(self.means.shape[1])
        ]

    def each_class(self, formula: Any, queries: Table, with_prior: bool = False) -> Any:
        """Stack formula(x, mean, covariance), or formula(x, mean, covariance, prior), over the classes."""
        x = self.points(queries)
        return stacked([formula(x, *parameters[: 2 + with_prior]) for parameters in self.classes])

    @cached_property
    def _coefficients(self) -> tuple[Any, Any]:
        weights, offsets = lda_coefficients(self.means, self.covariances[0], self.priors.T)
        return weights, offsets.T

    def linear_scores(self, queries: Table) -> Any:
        """Give the LDA scores, with x and the means measured from the frame's origin."""
        return linear_function(self.points(queries), *self._coefficients)


class Gaussians:
    """Means that are known or estimated, with their covariances (None for Euclidean) and priors."""

    @quietly
    def __init__(
        self, means: Rational | Estimates, covariances: Sequence[Any] | None, priors: Rational | None = None
    ) -> None:
        self.estimates = means if isinstance(means, Estimates) else None
        self._means = means
        centres = np.nan_to_num(means.centres() if isinstance(means, Estimates) else means.nearest())
        self.width, self.class_count = centres.shape
        origin = np.sort(centres, axis=1)[:, self.class_count // 2, None]
        self.covariances = covariances or [spherical(centres - origin)]
        # Priors that are left out must not count, and log 1 = 0.
        self.priors = priors or Rational.of(np.ones((self.class_count, 1), dtype=np.int64))
        exponents = np.sort([each.exponents for each in self.covariances], axis=0)[len(self.covariances) // 2]
        exponents = exponents * (abs(exponents).max() > _NEGLIGIBLE_EXPONENT)
        self._frames = {
            "centred": Frame(origin, exponents),
            "scaled": Frame(0 * origin, exponents),
            "plain": Frame.plain(self.width),
        }
        self._stages: dict[tuple[Arithmetic, str], Stage] = {}

    @cached_property
    def means(self) -> Rational:
        return self._means if isinstance(self._means, Rational) else self._means.means(EXACT)

    @property
    def row_entries(self) -> int:
        """Say what a row counts for in a block. Wide rows count less, or the products would be thin."""
        return min(self.width + self.class_count, 256)

    @quietly
    def at(self, arithmetic: Arithmetic, frame_name: str = "centred") -> Stage:
        """Convert the parameters. The frame is "centred" and scaled, only "scaled", or "plain"."""
        if (arithmetic, frame_name) not in self._stages:
            frame = self._frames["plain" if arithmetic == EXACT else frame_name]
            if isinstance(arithmetic, Floats) and self.estimates and not self.estimates.are_exact:
                means = self.estimates.means(FLOATS, frame.origin).scaled(frame.exponents)
            else:
                means = arithmetic.number(frame.of(self.means))
            covariances = [covariance.at(arithmetic, frame.exponents) for covariance in self.covariances]
            stage = Stage(arithmetic, frame, means, covariances, arithmetic.number(self.priors))
            self._stages[arithmetic, frame_name] = stage
        return self._stages[arithmetic, frame_name]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_stages": {}}


def spherical(deviations: Array) -> Spherical:
    """Make the Euclidean metric, with a scale that suits these columns."""
    sizes = np.sort(abs(deviations).max(axis=0))
    typical = sizes[sizes > 0][np.count_nonzero(sizes) // 2] if sizes.any() else 1.0
    return Spherical(np.full((len(deviations), 1), -np.frexp(typical)[1], dtype=np.int32))


def log_odds(scores: Any) -> tuple[Any, Any]:
    """Subtract a leading class's score from each column. Give all the differences, and its rivals'."""
    scores = multiplied_out(scores)
    leader = scores.contenders().argmax(axis=0)[None]
    classes = np.arange(scores.shape[0])[:, None]
    differences = (scores - scores.picked(leader)).replaced(classes == leader, 0)
    return differences, differences.picked(classes[:-1] + (classes[:-1] >= leader))
