"""Every size up to a point, and those around the powers of two beyond: a fault hides at the size that is left out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..cases import WITH_QUERIES, Case
from .data import Sample, blobs
from .making import Maker, closely
from .search_cases import OTHER_METRICS, with_metric


def _sizes(every_up_to: int, powers_up_to: int, start: int = 1, also: tuple[int, ...] = ()) -> list[int]:
    around = (2**power + step for power in range(3, powers_up_to.bit_length()) for step in (-1, 0, 1))
    return sorted(size for size in {*range(1, every_up_to + 1), *around, *also} if size >= start)


def sweeps(make: Maker) -> Iterator[Case]:
    def case(what: str, size: int, sample: Sample, **options: int) -> Case:
        name, catches = f"numerical/sweep-{what}-{size}", f"a fault at some {what.rpartition('-')[2]}"
        return replace(make.plain(name, catches, sample, **options), is_one_of_many=True)

    is_square = make.inverts or make.method == "covariance"
    for width in _sizes(70, 128 if is_square else 1024):
        yield closely(case("width", width, _of_width(make, width)), lines=3, rounds=2)
    for metric in OTHER_METRICS if make.searches and not make.is_classifier else ():
        for width in _sizes(35, 128, start=2):
            yield with_metric(metric, case(f"{metric}-width", width, _of_width(make, width)))

    for rows in _sizes(
        9, 4096, start=8 if make.inverts else 1 if make.searches else 2, also=(20, 21, 100, 101, 1000, 1001)
    ):
        sample = blobs(f"rows-{rows}", [rows - rows // 2, rows // 2] if rows > 1 else [1], 2, 8)
        # The first and the last rows are the ones that get lost.
        ends = np.vstack([sample.X[-3:], sample.X[:2]]) + 2.0**-11
        queries = ends[:3] if make.method == "distances" else np.vstack([ends, sample.queries])
        yield closely(
            case(
                "rows",
                rows,
                replace(sample, queries=queries),
                **{"k": min(rows, 1 if make.is_classifier else 3)} if make.has_k else {},
            ),
            2,
            3,
        )
    for count in _sizes(9, 4096, also=(19, 20, 21, 100, 101, 1000, 1001)) if make.method in WITH_QUERIES else ():
        # The last query is of class 1, as the label of a lost tail is often left at 0.
        sample = blobs("batch", [7, 7], 2, count, apart=3)
        sample.queries[-1] = np.median(sample.X[sample.y == 1], axis=0)
        yield case("batch", count, sample)
    for k in _sizes(21, 1024, also=(99, 100, 101)) if make.has_k else ():
        yield closely(case("k", k, blobs(f"k-{k}", [k + 6, k + 6], 2, 8, apart=0.5), k=k), lines=2, rounds=2)
    for classes in _sizes(12, 32 if make.method == "qda" else 256, start=2) if make.is_classifier else ():
        sample = blobs(f"classes-{classes}", [6] * classes, 2, classes, apart=3 * classes**0.5)
        yield case("classes", classes, replace(sample, queries=sample.queries[::-1][:12]))


def _of_width(make: Maker, width: int) -> Sample:
    """Classes of one size keep the boundaries where they are under every divisor."""
    size = {"qda": 2 * width + 8}.get(make.method, width + 6 if make.inverts else 8)
    return blobs(f"width-{width}", [size, size], width, 8, apart=min(1.5, 3 / width**0.5))
