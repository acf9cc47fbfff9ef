"""The exact order of numbers that seem to be equal: the distances of pairs, and weighted votes."""

import numpy as np

from ...exact.number import Array, Number
from ..balls import EXACT, Ball, Precision
from ..groups import Groups, run_starts
from ..refinement import Rows, settle
from .measures import Measure, entries_of_a_pair
from .pairs import Pairs


def in_order(measure: Measure, pairs: Pairs, queries: Groups, floats: Array) -> tuple[Array, Array]:
    """Sort each query's pairs exactly, given the nearest floats of their distances.

    Give that order, and then their `ranks`. Rounding keeps order, so only pairs whose floats are equal
    have to be compared exactly.
    """
    order = queries.ascending(floats)
    found = ranks(measure, pairs[order], Groups.of_runs(run_starts(floats[order]) | run_starts(queries.of_each)))
    exact_order = np.argsort(found, kind="stable")
    return order[exact_order], found[exact_order]


def ranks(measure: Measure, pairs: Pairs, groups: Groups) -> Array:
    """Rank pairs by distance within their groups, in each of which they have one query.

    A rank is the place in the list that a pair would take if its group were sorted. Pairs that tie share the first
    of their places. Those that seem to tie are split again and again, at a rising precision.
    """
    found, is_open = groups.spread(groups.starts), groups.spread(groups.sizes > 1)

    def attempt(rows: Rows, bits: Precision) -> Array:
        numbers = np.arange(groups.count)[rows]
        group, place = Groups.repeated(groups.sizes[numbers])
        chosen = groups.starts[numbers].take(group) + place
        chosen = chosen[is_open[chosen]]
        chosen = chosen[np.argsort(found[chosen], kind="stable")]
        tying = Groups.of_runs(run_starts(found[chosen]))
        values = measure.keys(pairs[chosen], bits)
        if isinstance(
            values, Ball
        ):  # its bounds may be plain floats, which tell close values apart by differences only
            values -= values[:, tying.spread(tying.starts)]
        order, is_apart = _sorted(tying, *(end[0] for end in values.bounds()))
        chosen, still_tying = chosen[order], Groups.of_runs(is_apart)
        first = still_tying.spread(still_tying.starts)
        found[chosen] += first - tying.spread(tying.starts)
        if bits == EXACT:
            return np.array(True)
        # No ball could show that equal rows tie.
        later = np.flatnonzero(~is_apart)
        differs = ~Pairs(pairs.rows, pairs.rows, pairs.row[chosen[first[later]]], pairs.row[chosen[later]]).are_equal()
        is_open[chosen] = still_tying.spread(still_tying[later].sums(differs) > 0)
        return np.asarray(np.bincount(groups.of_each[chosen], is_open[chosen], groups.count)[numbers] == 0)

    if is_open.any():
        average_size = int(is_open.sum()) // int((groups.sizes > 1).sum())
        settle(groups.sizes > 1, attempt, measure.to_order, average_size * entries_of_a_pair(pairs) // 8 + 1)
    return found


def rank_bounds(groups: Groups, values: Number, names: Array) -> tuple[Array, Array]:
    """Give a lower and an upper rank for each of a row of values, by which those of one group can be compared.

    Each value has a column of `names`, and those with the same name are known to be equal. Values whose bounds overlap
    form a run. If all in run r have one name, both their ranks are 2r. If not, their order is unknown, so their lower
    rank is 2r and their upper rank is 2r + 1.
    """
    order, is_apart = _sorted(groups, *(end[0] for end in values.bounds()))
    runs, names = Groups.of_runs(is_apart), names[:, order]
    is_mixed = runs.sums((names != names[:, runs.spread(runs.starts)]).any(axis=0)) > 0
    lower, upper = np.empty((2, len(order)), dtype=np.intp)
    lower[order], upper[order] = 2 * runs.of_each, 2 * runs.of_each + runs.spread(is_mixed)
    return lower, upper


def _sorted(groups: Groups, lower: Array, upper: Array) -> tuple[Array, Array]:
    """Sort each group by its lower ends. Mark each entry that starts a group, or is certainly above all before it."""
    ends = np.unique(np.concatenate([lower, upper]), return_inverse=True)[1]
    lower, upper = ends.reshape(2, -1) + groups.of_each * len(ends)
    order = np.argsort(lower)
    return order, np.append(True, np.maximum.accumulate(upper[order])[:-1] < lower[order][1:])
