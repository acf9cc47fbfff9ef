"""Fresh cases, drawn from a seed for as long as they are wanted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ..cases import Case
from .crossings import on_sample
from .data import blobs
from .making import Maker, closely


def drawn_cases(patterns: Sequence[Case], seed: int) -> Iterator[Case]:
    """Yield cases of any size and kind of data, each with the options and the form of one of some patterns."""
    make = Maker(patterns[0].method)
    for number in count():
        random = np.random.RandomState([seed % 2**32, number])
        pattern = patterns[random.randint(len(patterns))]
        options = dict(pattern.options)

        def up_to(limit: int) -> int:
            return int(np.exp(random.uniform(0, np.log(limit + 1))))  # noqa: B023

        width, classes = up_to(40 if make.inverts else 300), 1 + up_to(12)
        needs_rows = make.inverts or options.get("metric") == "mahalanobis"
        sizes = [up_to(300) + (2 * width + 4 if needs_rows else 1) for _ in range(classes)]
        if "k" in options:
            options["k"] = up_to(min(sum(sizes), 200))
        queries = up_to(40 if make.method == "distances" else 400)
        sample = blobs(f"{seed}-{number}", sizes, width, queries, random.uniform(0.2, 3))
        sample = sample.mapped(_distortion(random, width))
        case = on_sample(sample, make.plain(f"numerical/drawn-{seed}-{number}", "anything", sample, **options))
        yield closely(replace(case, form=pattern.form), lines=3, rounds=random.randint(1, 6))


def _distortion(random: np.random.RandomState, width: int) -> Any:
    """Draw a map of the features: most often none."""
    is_on_a_grid, is_sparse, is_moved, is_scaled, has_units = random.uniform(size=5) < (0.15, 0.1, 0.25, 0.25, 0.15)
    offsets = is_moved * np.rint(random.uniform(-1, 1, width) * 10.0 ** random.uniform(0, 9))
    scales = 10.0 ** (is_scaled * random.randint(-8, 9) + has_units * random.randint(-3, 4, width))

    def distort(rows: Any) -> Any:
        rows = np.rint(3 * rows) if is_on_a_grid else rows
        return ((rows * (abs(rows) > 0.7) if is_sparse else rows) + offsets) * scales

    return distort
