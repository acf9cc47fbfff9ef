"""The cases of layouts, types and side effects, and those that are scaled to a precision."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..cases import FORMS, Case
from .crossings import scaled_as
from .data import Sample, blobs
from .making import Maker
from .search_cases import with_metric

_CATCHES = {
    "fortran-order": "a buffer read as if it were in C order",
    "strided": "strides that are ignored",
    "read-only": "writing into the input, and buffers that must be writable",
    "data-frame": "row labels taken for positions",
    "after-another-fit": "state left from an earlier fit",
    "asked-again": "state left from an earlier call",
}
# For each precision, an offset at which squares lose most of the digits and differences keep most.
_OFFSETS = {"float32": 512, "float16": 12, "bfloat16": 5}
# Near the ends of a type's range. Where squares leave the range, plain code in that type fails, so it is only advice.
_ENDS = {
    "numerical/tiny-float32": (np.float32, 2.0**-45),
    "numerical/large-float32": (np.float32, 2.0**45),
    "extreme/underflow-of-float32": (np.float32, 1e-30),
    "extreme/overflow-of-float32": (np.float32, 1e20),
    "extreme/underflow-of-float16": (np.float16, 2.0**-13),
    "extreme/overflow-of-float16": (np.float16, 2.0**10),
}


def form_cases(make: Maker) -> Iterator[Case]:
    sample = blobs("forms", [14, 22, 18], 4)
    for form in FORMS:
        if form != "data-frame" or make.has_data_frames:
            yield replace(make.close(f"core/{form}", _CATCHES[form], sample), form=form)

    # Enough rows and columns for sums to pass 16 bits, and float16's largest number.
    wide = blobs("types", [330, 320], 3 if make.inverts else 300, 12 if make.searches else 40, apart=0.8)
    wide = replace(wide, X=wide.X[:60], y=wide.y[:60]) if make.searches else wide
    ranges = {
        "int8": (-128, 127, 50),
        "uint8": (0, 255, 50),
        "int16": (-32768, 32767, 12_000),
        "int32": (-(2**31), 2**31 - 1, 2**29),
    }
    for dtype, (low, high, scale) in ranges.items():
        integers = wide.mapped(lambda rows: (scale * rows + (low + high) // 2).clip(low, high).astype(dtype))  # noqa: B023
        yield make.plain(f"numerical/full-range-of-{dtype}", "sums and differences that wrap", integers)
    large = sample.mapped(lambda rows: (16 * rows).astype(np.int64) + 1_700_000_000)
    yield make.plain("numerical/large-integers", "integers that are turned into float32", large)
    yield make.plain(
        "numerical/float32-data", "a buffer read as float64", sample.mapped(lambda rows: rows.astype(np.float32))
    )
    halves = wide.mapped(
        lambda rows: (rows * (1 if make.searches else 16) + (0 if make.searches else 64)).astype(np.float16)
    )
    yield make.plain("numerical/float16-data", "sums in float16, which stall or overflow", halves)

    for title, factor in ("above", 2.0**70), ("below", 2.0**-80):
        case = make.plain(
            f"numerical/squares-{title}-float32", "a step in float32", sample.mapped(partial(np.multiply, factor))
        )
        yield from [case, with_metric("cosine", replace(case, title=f"cosine-of-{case.title}"))][: 1 + make.searches]
    if make.searches:
        long = blobs("long", [3, 3], 70_001, 2).mapped(lambda rows: np.where(rows > 0, 255, 1).astype(np.uint8))
        case = make.plain("numerical/long-rows-of-bytes", "sums that wrap in 32 bits", long)
        yield from (case, with_metric("inner-product", replace(case, title=f"inner-product-of-{case.title}")))
        batch = blobs("batch", [3, 4], 3, 2100).mapped(lambda rows: rows.astype(np.float32))
        yield make.plain("numerical/many-float32-queries", "blocks that are converted apart", batch)

    for precision, offset in _OFFSETS.items():
        for width in (2,) if make.inverts else (2, 20):
            moved = blobs(precision, [24, 40, 30], width, apart=min(1.5, 8 / width)).mapped(lambda rows: rows + offset)  # noqa: B023
            case = make.close(f"numerical/offset-in-{width}-columns-for-{precision}", "squares that cancel", moved)
            yield replace(case, precision=precision)

    for name, (short, factor) in _ENDS.items():
        case = make.plain(name, "products that leave the range", sample.mapped(partial(scaled_as, short, factor)))
        yield from [case, with_metric("cosine", replace(case, title=f"cosine-in-{case.title}"))][: 1 + make.searches]
    yield from _long_sums(make)


def _long_sums(make: Maker) -> Iterator[Case]:
    """Two million terms near 255 take a float32 sum past 2^28, where it can no longer add them correctly."""
    name, catches = "numerical/millions-of-terms", "a float32 accumulator that stalls, and counts that wrap"
    if make.method in ("mean", "covariance", "minimum-distance"):
        rows = 255 - np.tile(np.array([[0, 1], [2, 0], [0, 6], [4, 1]], np.float32), (2**19, 1))
        rows[-4:] -= 3
        queries = 253 + np.linspace(-4, 2, 49, dtype=np.float32)[:, None] * np.ones(2, np.float32)
        labels = np.repeat([0, 1], [len(rows) - 4, 4])
        yield replace(make.plain(name, catches, Sample(rows, labels, queries)), is_one_of_many=True)
    if make.method == "distances":
        rows = np.tile(np.array([[255, 253], [1, 0]], np.float32), 2**20)
        yield make.plain(name, catches, Sample(rows[:1], rows, rows[1:]))
