"""Rule out, in float32, the sites that cannot be among a query's k nearest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arithmetic.entries import Array
from ...arithmetic.floats import gamma
from ...arithmetic.table import Table
from .metric import Metric

_UNIT = 2.0**-24
# Coordinates are clamped to this size, which brings no two points further apart.
_LARGEST = 2.0**50
_FLOOR = 2.0**-50
_TILE_ENTRIES = 2**19
_WORKING_ENTRIES = 2**22


@dataclass(frozen=True, eq=False)
class Reach:
    """How far the distances between stored points can be from the true ones, for some queries.

    A stored site z is within α‖z‖ + β of its true point, and a stored query q within e. As
    ‖z‖ ≤ ‖q‖ + D, where D is their distance, the true distance is within `blur` + αD of D, up to a
    factor `stretch`, where `blur` = e + α‖q‖ + β.
    """

    blur: Array
    stretch: float
    slack: Array

    def widened(self, stored: Array) -> Array:
        """Given k sites within these stored distances, bound the stored distance of all k nearest."""
        true = (stored * (1 + 4 * _UNIT) + self.blur) * self.stretch
        bound = ((true + self.slack) * self.stretch + self.blur) * (1 + 8 * _UNIT)
        # Beyond this, one of the k may have been clamped and be further than it seems.
        return np.where(bound < _LARGEST / 4, bound, np.inf)


class Search:
    """Compare each query with all sites, through ‖z‖² − 2qᵀz as one matrix product."""

    def __init__(self, metric: Metric, sites: Table) -> None:
        self._metric, self._count = metric, len(sites)
        # Minima over groups of sites thin the product out before anything slower looks at it.
        self._group = 32 if sites.width <= 32 else 16 if sites.width <= 128 else 8
        padded = -(-len(sites) // self._group) * self._group
        self._matrix = np.zeros((padded, sites.width + 1), dtype=np.float32)
        self._matrix[len(sites) :, -1] = np.finfo(np.float32).max
        self._site_blur = 0.0
        step = max(2**17 // sites.width, 1)
        for start in range(0, len(sites), step):
            points, _, radius = self._stored(sites[start : start + step])
            rows = self._matrix[start : start + len(points)]
            np.multiply(points, -2, out=rows[:, :-1])
            rows[:, -1] = np.einsum("ij,ij->i", points, points)
            self._site_blur = max(self._site_blur, float(radius.max()))

    def _stored(self, rows: Table) -> tuple[Array, Array, Array]:
        """Give float32 points, bounds on their lengths, and on their errors beyond 2u·length."""
        cloud = self._metric.embedded(rows)
        points = cloud.mid.T.astype(np.float32)
        length = np.sqrt(np.einsum("ij,ij->j", cloud.mid, cloud.mid))
        if not (length < _LARGEST).all():
            points = np.clip(np.nan_to_num(points), -_LARGEST, _LARGEST)
        radius = np.nan_to_num(cloud.radius - _UNIT / 2 * length, nan=np.inf, posinf=np.inf)
        return points, length * (1 + 2 * _UNIT) + _FLOOR, np.maximum(radius, 0) + _FLOOR

    def pairs(self, queries: Table, k: int, slack: Array, stretch: float) -> Iterator[tuple[Array, Array]]:
        """Yield pairs of query and site, by query, with all within stretch·(k-th distance + slack)."""
        groups = self._matrix.reshape(-1, self._group, self._matrix.shape[1])
        step = int(np.clip(_WORKING_ENTRIES // len(groups), 32, 512))
        for start in range(0, len(queries), step):
            points, length, radius = self._stored(queries[start : start + step])
            blur = np.where(length < _LARGEST / 4, radius + 5 * _UNIT * length + self._site_blur, np.inf)
            reach = Reach(blur, stretch * (1 + self._metric.distortion), slack[start : start + step])
            extended = np.hstack([points, np.ones((len(points), 1), dtype=np.float32)])
            squares = np.einsum("ij,ij->i", points, points, dtype=np.float64)
            if len(groups) >= 2 * k:
                minima = self._minima(extended)
                cut = self._cut(_kth_of_bundles(minima, k), squares, reach)
                near = ~(minima > cut).T
            else:
                values = extended @ self._matrix[: self._count].T
                kth = min(k, self._count) - 1
                cut = self._cut(np.partition(values, kth, axis=1)[:, kth], squares, reach)
                near = np.ones((len(points), len(groups)), dtype=bool)
            for run in _runs(near.sum(axis=1) * groups[0].size):
                query, group = np.nonzero(near[run])
                query += run.start
                values = np.matmul(groups[group], extended[query][:, :, None])[:, :, 0]
                pair, member = np.nonzero(~(values > cut[query, None]))
                site = group[pair] * self._group + member
                is_real = site < self._count
                yield query[pair][is_real] + start, site[is_real]

    def _minima(self, extended: Array) -> Array:
        minima = np.empty((len(self._matrix) // self._group, len(extended)), dtype=np.float32)
        step = max(_TILE_ENTRIES // len(extended) // self._group, 1)
        for start in range(0, len(minima), step):
            tile = self._matrix[start * self._group : (start + step) * self._group] @ extended.T
            tile.reshape(-1, self._group, len(extended)).min(axis=1, out=minima[start : start + step])
        return minima

    def _cut(self, kth: Array, squares: Array, reach: Reach) -> Array:
        """Given that k sites have computed values up to `kth`, bound the values of the k nearest.

        A computed value is D² − ‖q‖² to within γ(2‖q‖‖z‖ + 2‖z‖²), counting the rounding of ‖z‖². With
        ‖z‖ ≤ ‖q‖ + D that is at most γ(7‖q‖² + 5D²). An eighth ‖q‖² pays for this function's roundings.
        """
        rounding = gamma(self._matrix.shape[1] + 2, _UNIT)
        error = 8 * rounding * squares + _FLOOR**2
        stored = np.sqrt((kth + squares + error) / max(1 - 6 * rounding, 0))
        return np.asarray((reach.widened(stored) ** 2 * (1 + 6 * rounding) - squares + error).astype(np.float32))


def _kth_of_bundles(minima: Array, k: int) -> Array:
    """Give a value that k groups reach. Bundling groups first hardly raises it, and is much quicker."""
    bundles = min(len(minima), 16 * k + 48)
    bundled = minima[: len(minima) // bundles * bundles].reshape(-1, bundles, minima.shape[1]).min(axis=0)
    return np.partition(bundled.T.copy(), k - 1, axis=1)[:, k - 1]


def _runs(costs: Array) -> Iterator[slice]:
    """Cut into runs whose costs fit in working memory."""
    ends = np.flatnonzero(np.diff(np.cumsum(costs) // _WORKING_ENTRIES, append=-1)) + 1
    return map(slice, [0, *ends.tolist()], ends.tolist())
