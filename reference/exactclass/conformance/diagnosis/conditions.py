"""What a failure depends on: the difficulties that it needs, and its sizes. These are facts, and name no cause."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...exact.number import Array
from ..cases import Case
from ..outcomes import Outcome
from ..suite.boundaries import around_its_boundaries

# Rows count as far from 0 at this many times their range.
_FAR = 20
# Labels say little, so they are asked for this many rounds close to the implementation's own boundaries.
_ROUNDS = 4
_MOST_SIZES_LISTED = 6
# With fewer passes than this, sizes would set them apart from the failures by chance.
_LEAST_PASSES = 12
_STATES = {"after-another-fit": "after an earlier fit", "asked-again": "after an earlier call"}
_SWEPT = {"width": "features", "batch": "queries"}


@dataclass(frozen=True)
class Condition:
    """A difficulty. `removed` gives a case without it, or None if the case does not have it."""

    text: str
    removed: Callable[[Case], Case | None]


def _in_plain_form(form: str, case: Case) -> Case | None:
    return replace(case, form="") if case.form == form else None


def _as_float64(kinds: str, case: Case) -> Case | None:
    is_of_the_kind = case.X.dtype != float and case.X.dtype.kind in kinds
    return case.mapped(lambda rows: rows.astype(float)) if is_of_the_kind else None


def _without(name: str, value: object, case: Case) -> Case | None:
    own = case.options.get(name)
    if own is None or (own if isinstance(own, str) else None) != (value if isinstance(value, str) else None):
        return None
    return replace(case, options={key: each for key, each in case.options.items() if key != name})


def _centred(case: Case) -> Case | None:
    middle, spread = np.median(case.X.astype(float), axis=0), np.ptp(case.X.astype(float), axis=0)
    is_far = ((abs(middle) > _FAR * spread) & (spread > 0)).any()
    return case.mapped(lambda rows: (rows - middle).astype(rows.dtype)) if is_far and case.X.dtype.kind != "u" else None


def _scaled(case: Case) -> Case | None:
    spread = np.ptp(case.X.astype(float), axis=0)
    if case.X.dtype.kind != "f" or spread.min() == 0 or 0.1 < spread.min() <= spread.max() < 1000:
        return None
    return case.mapped(lambda rows: (rows / spread * 10).astype(rows.dtype))


def _numbered(case: Case) -> Case | None:
    if case.y is None or case.y.tolist() == (places := np.unique(case.y, return_inverse=True)[1]).tolist():
        return None
    return replace(case, y=places)


def _nudged(rows: Array, spread: Array) -> Array:
    """Move each number by up to a twentieth of its column's range, the same way in every run."""
    return np.asarray(rows + spread * np.sin(np.arange(1, rows.size + 1) ** 2).reshape(rows.shape) / 20, rows.dtype)


def _off_the_rows(case: Case) -> Case | None:
    if case.queries is None or case.X.dtype.kind != "f" or set(map(bytes, case.queries)).isdisjoint(map(bytes, case.X)):
        return None
    return replace(case, queries=_nudged(case.queries, np.ptp(case.X, axis=0)))


def _distinct(case: Case) -> Case | None:
    if case.X.dtype.kind != "f" or len(set(map(bytes, case.X))) == len(case.X):
        return None
    # The first of each row's copies stays, so that a query that equals it still does.
    moved, firsts = _nudged(case.X, np.ptp(case.X, axis=0)), np.unique(case.X, axis=0, return_index=True)[1]
    moved[firsts] = case.X[firsts]
    return replace(case, X=moved)


def _nearer(case: Case) -> Case | None:
    low, high = case.X.min(axis=0), case.X.max(axis=0)
    if case.queries is None or case.X.dtype != float or not (abs(case.queries - low) > 4 * (high - low)).any():
        return None
    return replace(case, queries=case.queries.clip(low, high))


def _singly(rows: Sequence[int], case: Case) -> Case | None:
    if case.queries is None or case.sizes["queries"] < 2 or not rows:
        return None
    return replace(case, queries=case.queries.take(rows[:10], axis=0, mode="clip"), batch=1)


def _candidates(outcome: Outcome) -> Iterator[Condition]:
    case, numbers = outcome.case, "it passes once the data are converted to float64"
    if case.form:
        yield Condition(f"only {_STATES.get(case.form, f'on {case.form} input')}", partial(_in_plain_form, case.form))
    yield Condition(f"only on integer data: {numbers}", partial(_as_float64, "iu"))
    yield Condition(f"only on data of a short float type: {numbers}", partial(_as_float64, "f"))
    for name, value in case.options.items():
        if name != "k":
            shown = f" set to {value}" if isinstance(value, str) else ""
            yield Condition(f"only with the option {name}{shown}", partial(_without, name, value))
    yield Condition("unless the labels are 0, 1, 2, …", _numbered)
    yield Condition("far from 0: it passes once the data are centred", _centred)
    yield Condition("in some units: it passes once the features are scaled to a similar size", _scaled)
    yield Condition("where a query equals a training row: it passes once the query is moved a little", _off_the_rows)
    yield Condition("where rows are repeated: it passes once they are moved apart a little", _distinct)
    yield Condition("for queries far from the data: it passes once they are moved closer", _nearer)
    yield Condition(
        "in a batch: it passes if the same queries are sent one at a time", partial(_singly, outcome.wrong_rows)
    )


def conditions_of(outcome: Outcome, run: Callable[[Case], Outcome]) -> list[Condition]:
    """Give the difficulties of a case without any one of which it passes, if it fails again as it is."""

    def mends(condition: Condition) -> bool:
        if not (easier := condition.removed(outcome.case)):
            return False
        # Labels show a small error only close to a boundary, and the experiment may have moved those.
        result = run(sharpened(easier, run) if has_only_wrong_decisions(outcome) and not easier.batch else easier)
        # Another fault may remain, in a quantity that comes later.
        return (result.passed and not result.reply.trouble) or passes_in(result, outcome.kind)

    found = [] if outcome.case.tier == "invalid" else list(filter(mends, _candidates(outcome)))
    return found if found and run(outcome.case).failed else []


def passes_in(outcome: Outcome, name: str) -> bool:
    return bool(outcome.trial and name in outcome.quantities and outcome.trial.comparison(name).worst.passes)


def has_only_wrong_decisions(outcome: Outcome) -> bool:
    return bool(outcome.wrong_quantities) and set(outcome.wrong_quantities) <= {"labels", "indices", "agreement"}


def sharpened(case: Case, run: Callable[[Case], Outcome]) -> Case:
    """Add queries close to the implementation's own boundaries."""
    return around_its_boundaries(case, lambda each: run(each).answers, _ROUNDS)


def path_of(case: Case) -> tuple[object, ...]:
    """Give what may send a case down a path of its own in the implementation, but for its size."""
    options = {name: value if isinstance(value, str | bool) else "" for name, value in case.options.items()}
    return options, case.X.dtype, case.form


def size_facts(failures: Sequence[Outcome], outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Say what sizes set some failures apart from like cases that pass. The shrunk example must be among them."""
    paths = [path_of(each.case) for each in failures if not each.case.is_one_of_many] or [path_of(failures[0].case)]
    passing = [each.case.sizes for each in outcomes if each.passed and each.trial and path_of(each.case) in paths]
    sweeps = [sweep[0].rpartition("-")[2] for each in failures if (sweep := each.case.sweep)]
    swept = {_SWEPT.get(each, each) for each in sweeps}
    for name in failures[0].case.sizes if len(passing) >= _LEAST_PASSES else ():
        failed = sorted({each.case.sizes[name] for each in failures})
        passed = np.array([each[name] for each in passing])
        what = "k" if name == "k" else f"the number of {name}"
        if failed[0] > passed.max():
            is_refusal = all(each.verdict == "refused" for each in failures)
            hint = f" If it has a limit, declare that, as in --limit {name}={passed.max()}." * is_refusal
            yield f"Similar cases pass where {what} is up to {passed.max()}. In these, it is {failed[0]} or more.{hint}"
        elif name in swept and not np.isin(passed, failed).any():
            shown = ", ".join(map(str, failed[:_MOST_SIZES_LISTED])) + ", …" * (len(failed) > _MOST_SIZES_LISTED)
            yield f"It fails only where {what} is {shown}, and passes at {len(set(passed))} other sizes."
        elif name in swept and failed[0] > np.quantile(passed, 3 / 4):
            yield f"In every case that fails in this way, {what} is {failed[0]} or more."
