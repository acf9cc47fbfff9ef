"""Deterministic data, and the ways in which real data is awkward."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from ...exact.number import Array

# The title of the case that shows an implementation's precision.
PROBE = "precision"


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows, their labels, and queries drawn like the rows."""

    X: Array
    y: Array
    queries: Array

    def mapped(self, change: Callable[[Array], Array]) -> "Sample":
        return Sample(change(self.X), self.y, change(self.queries))


def blobs(seed: str, sizes: Sequence[int], width: int, queries: int = 24, apart: float = 1.5) -> Sample:
    """Draw overlapping classes, each with its own spread and correlations, in a shuffled order.

    Every number is a multiple of 2^-10, so it is exact in float32 and stays exact when shifted.
    """
    # NumPy promises never to change this generator's stream.
    random = np.random.RandomState(crc32(seed.encode()))
    y = np.concatenate([random.permutation(np.repeat(np.arange(len(sizes)), sizes)), np.arange(queries) % len(sizes)])
    noise = random.randint(-128, 129, (3, len(y), width)).sum(axis=0)
    own, lean = random.randint(4, 13, (2, len(sizes), width))
    # Each feature leans on the one before it, which correlates them but keeps the condition mild.
    rows = noise * own[y] + np.roll(noise, 1, axis=1) * (lean[y] // 3) * (np.arange(width) > 0)
    rows += random.randint(-int(1024 * apart), int(1024 * apart) + 1, (len(sizes), width))[y]
    return Sample(rows[: sum(sizes)] / 1024, y[: sum(sizes)], rows[sum(sizes) :] / 1024)


def _collinear(rows: Array, gap: float) -> Array:
    return np.column_stack([rows[:, 0], rows[:, 0] + gap * rows[:, 1], rows[:, 2:]])


_CANCELS = "one-pass sums and expanded squares, which cancel"
_WEAK = "thresholds that drop a weak direction"

# By name: what it catches, the number of features, and the change to ordinary data. The tier is numerical unless given.
_AWKWARD: dict[str, tuple[str, int, Callable[[Array], Array]]] = {
    "timestamps": (_CANCELS, 3, lambda rows: 10 * rows + 1.7e9),
    "timestamps-in-twenty-columns": (f"{_CANCELS}, on a code path for wider data", 20, lambda rows: rows + 1.7e9),
    "one-timestamp-column": (f"{_CANCELS}, in one column only", 3, lambda rows: rows + np.array([0, 1.7e9, 0])),
    "map-coordinates": (_CANCELS, 2, lambda rows: 128 * rows + np.array([450_000, 5_400_000])),
    "degrees-of-latitude": (f"{_CANCELS}, and epsilons", 2, lambda rows: rows * 1e-5 + np.array([48.8584, 2.2945])),
    "large-offset-for-float32": (f"{_CANCELS} in float32", 2, lambda rows: rows + 4096),
    "small-units": ("absolute thresholds and epsilons", 3, lambda rows: rows * 1e-3),
    "tiny-units": ("absolute thresholds and epsilons", 2, lambda rows: rows * 1e-9),
    "large-units": ("a large number used for infinity, and absolute thresholds", 2, lambda rows: rows * 1e9),
    "mixed-units": ("steps that change with a column's unit", 3, lambda rows: rows * np.array([300, 1, 0.1])),
    "badly-scaled-columns": ("rank thresholds on unscaled columns", 3, lambda rows: rows * np.array([1e5, 1, 1e-4])),
    "correlated-columns": (_WEAK, 3, lambda rows: _collinear(rows, 2.0**-5)),
    "nearly-collinear-columns": (_WEAK, 3, lambda rows: _collinear(rows, 2.0**-15)),
    "bytes": ("uint8 arithmetic, which wraps", 3, lambda rows: (24 * rows + 128).clip(0, 255).astype(np.uint8)),
    "integers": ("integer arithmetic, which truncates", 3, lambda rows: (4 * rows).astype(np.int64)),
    "scales-in-no-order": ("eigenvectors of unscaled columns", 3, lambda rows: rows * np.array([1, 1e-4, 1e5])),
    "extreme/overflow": ("squares past the largest float", 2, lambda rows: rows * 1e160),
    "extreme/underflow": ("squares below the smallest float", 2, lambda rows: rows * 1e-170),
}
AWKWARD = [(name.rpartition("/")[0] or "numerical", name.rpartition("/")[2], *each) for name, each in _AWKWARD.items()]

SINGULAR: list[tuple[str, Callable[[Array], Array]]] = [
    ("constant-column", lambda rows: np.column_stack([rows, np.full(len(rows), 0.1)])),
    ("dependent-column", lambda rows: np.column_stack([rows, rows[:, 0] + rows[:, 1]])),
]
