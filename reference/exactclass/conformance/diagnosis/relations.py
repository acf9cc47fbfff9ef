"""Simple maps from the right answers to theirs. Each is undone, and the mended answers are judged again."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...judging.answers import Answer
from ...judging.quantities.base import UpToAnOffset
from ...judging.summary import title
from ...judging.trial import Trial
from ...judging.values import nearest_floats
from ..cases import Case
from ..outcomes import Outcome
from .explanations import Explanation, matches

# An amount that is fitted to fewer different numbers would fit any answers.
_LEAST_NUMBERS = 3
# Two amounts are the same if they differ by this share of their distance from having no effect.
_SAME = 2e-3

# Takes their values and the true ones. Gives theirs with the relation undone, or None if they cannot tell, and
# any amount that was fitted.
_Undo = Callable[..., tuple[Any, Any]]


def _middle(values: Array, axis: int | None) -> Array:
    with warnings.catch_warnings(action="ignore"):  # of a line that has no finite number
        return np.asarray(np.nanmedian(np.where(np.isfinite(values), values, np.nan), axis=axis, keepdims=True))


def _factor(theirs: Array, true: Array, axis: int | None = None) -> tuple[Array, Array]:
    return theirs / (factor := _middle(theirs / true, axis)), factor


def _offset(theirs: Array, true: Array, axis: int | None = None) -> tuple[Array, Array]:
    return theirs - (offset := _middle(theirs - true, axis)), offset


def _on_the_diagonal(undo: _Undo, theirs: Array, true: Array) -> tuple[Array, Any]:
    is_diagonal, mended = np.broadcast_to(np.eye(theirs.shape[-1], dtype=bool), theirs.shape), theirs.copy()
    mended[is_diagonal], amount = undo(theirs[is_diagonal], true[is_diagonal])
    return mended, amount


def _line(theirs: Array, true: Array) -> tuple[Array, Array]:
    factor = _middle(np.diff(theirs.ravel()) / np.diff(true.ravel()), None)
    return _offset(theirs / factor, true)[0], factor


def _in_our_order(theirs: Array, true: Array) -> tuple[Array, None]:
    return np.sort(theirs, axis=None)[true.argsort(axis=None).argsort()].reshape(true.shape), None


def _by(inverse: Callable[[Array], Array]) -> _Undo:
    return lambda theirs, _: (inverse(theirs), None)


def _of_squares(undo: _Undo, theirs: Array, true: Array) -> tuple[Array, Any]:
    mended, amount = undo(theirs**2, true**2)
    return np.sqrt(mended.clip(min=0)), amount


def _of_log_odds(undo: _Undo, theirs: Array, true: Array, **axis: int) -> tuple[Array | None, Any]:
    """Undo a relation among the logs of the odds against the first class, in the rows where those are finite."""
    theirs, true = (each if each.shape[1] > 1 else np.hstack([1 - each, each]) for each in (theirs, true))
    odds, true_odds = (np.log(each[:, 1:] / each[:, :1]) for each in (theirs, true))
    # A probability near 0 or 1 may have lost the digits of its odds.
    is_clear = (np.minimum(theirs, true) > 1e-4).all(axis=1, keepdims=True)
    mended, amount = undo(np.where(is_clear, odds, np.nan), true_odds, **axis)
    shares = np.exp(np.pad(mended, ((0, 0), (1, 0))))
    gaps = abs(theirs - true).max(axis=1, keepdims=True)
    if is_clear.sum() < 2 * _LEAST_NUMBERS or not gaps[is_clear].max() > gaps.max() / 10:
        return None, amount
    return np.where(is_clear, shares * (theirs.sum(axis=1) / shares.sum(axis=1))[:, None], true), amount


def _stuck(theirs: Array, true: Array) -> tuple[Array | None, Array]:
    """Mend the answers that have the same value as the worst, as after underflow or clipping."""
    value = theirs.flat[np.nan_to_num(abs(theirs - true), nan=np.inf, posinf=np.inf).argmax()]
    is_stuck = (theirs == value) | (np.isnan(theirs) & np.isnan(value))
    is_telling = not np.isfinite(value) or len(np.unique(true[is_stuck])) >= _LEAST_NUMBERS
    return np.where(is_stuck, true, theirs) if is_telling else None, value


def _of_classes(theirs: Array, true: Array) -> tuple[Array, None]:
    """Map each of their labels to the class that it most often stands for, if no two stand for the same."""
    kinds, places = np.unique(theirs.astype(str), return_inverse=True)
    meant = [max(own := true[places == each].tolist(), key=own.count) for each in range(len(kinds))]
    return np.array(meant)[places] if len(set(meant)) == len(kinds) else theirs, None


@dataclass(frozen=True)
class _Form:
    """A relation in words, with {} for its amount. `neutral` has no effect. Along an `axis`, one amount is fitted."""

    text: str
    undo: _Undo
    quantities: tuple[str, ...] = ()
    neutral: float = 0
    axis: int | None = None


_ODDS, _DISTANCES, _SQUARE = ("probabilities",), ("distances", "values"), ("covariances", "values")
_FORMS = [
    _Form("are the squares of the right ones", _by(np.sqrt)),
    _Form("are the square roots of the right ones", _by(np.square)),
    _Form("are the logs of the right ones", _by(np.exp)),
    _Form("are the exponentials of the right ones", _by(np.log)),
    _Form("are the reciprocals of the right ones", _by(np.reciprocal)),
    _Form("are 1 less the right ones", _by(lambda theirs: 1 - theirs)),
    _Form("are the transpose of the right ones", _by(lambda theirs: theirs.mT)),
    _Form("are the inverse of the right matrix", _by(np.linalg.inv), _SQUARE),
    _Form("are the right ones in reverse order", _by(lambda theirs: theirs[..., ::-1])),
    _Form("are the right ones times {}", _factor, neutral=1),
    _Form("are the right ones plus {}", _offset),
    _Form("have the right log-odds times {}", partial(_of_log_odds, _factor), _ODDS, 1),
    _Form("have the right squares plus {}", partial(_of_squares, _offset), _DISTANCES),
    _Form("are right, but the diagonal has added to it {}", partial(_on_the_diagonal, _offset), _SQUARE),
    _Form("are right, but the diagonal is multiplied by {}", partial(_on_the_diagonal, _factor), _SQUARE, 1),
    _Form("are, but for a constant in each case, the right ones times {}", _line, neutral=1),
    _Form("are the right numbers in other places", _in_our_order),
    _Form("are {} wherever they fail", _stuck),
    _Form("have log-odds that are off by a constant for each class", partial(_of_log_odds, _offset), _ODDS, axis=0),
    _Form("are the right ones times a factor for each row", _factor, axis=-1),
    _Form("are the right ones times a factor for each column", _factor, axis=0),
    _Form("are the right ones plus a constant for each row", _offset, axis=-1),
    _Form("are the right ones plus a constant for each column", _offset, axis=0),
]
_FORMS_OF_DECISIONS = {
    "labels": [_Form("are the right classes under other names", _of_classes)],
    "indices": [
        _Form("are the right ones counted from 1", _by(lambda theirs: theirs - 1)),
        _Form("are the right ones in reverse order", _by(lambda theirs: theirs[:, ::-1])),
    ],
}


def _formulas(case: Case) -> dict[str, float]:
    """Give the amounts that a wrong divisor or a missing constant brings."""
    N, p, K, k = (np.float64(case.sizes[name]) for name in ("rows", "features", "classes", "k"))
    counts = {"1": 1, "N": N, "(N − 1)": N - 1, "(N − 2)": N - 2, "(N − K)": N - K, "p": p, "K": K, "k": k}
    ratios = {f"{top}/{low}".removesuffix("/1"): counts[top] / counts[low] for top, low in permutations(counts, 2)}
    logs = {"p/2·log 2π": p / 2 * np.log(2 * np.pi), "(p − 1)/2·log 2π": (p - 1) / 2 * np.log(2 * np.pi)}
    logs |= {f"−{name}": -each for name, each in logs.items()} | {"log k": np.log(k)}
    return ratios | logs | {f"√({name})": each**0.5 for name, each in ratios.items()}


def _beside(outcome: Outcome, trial: Trial, name: str) -> tuple[Array, Array, Array | float]:
    """Give their values, the true ones in the same form, and any free offset that was taken from theirs."""
    question: Any = trial.question
    theirs = trial.answers[name].values
    quantity: Any = trial.quantities[name]
    if name == "labels":
        return theirs, question.classes[question.truth.admissible.argmax(axis=1)], 0
    if name == "indices":
        return theirs, question.truth.nearest, 0
    if outcome.case.method == "whitening":  # any whitening is right, so only its scale can be compared
        output = theirs if len(theirs) != theirs.shape[1] else outcome.case.X @ theirs.T
        return theirs, theirs / np.sqrt(output.var(axis=0, ddof=question.choice("unbiased")).mean()), 0
    if isinstance(quantity, UpToAnOffset):
        true, offset = quantity.differences(question, theirs)
        return theirs - (own := 0 if offset is None else offset), nearest_floats(true), own
    return theirs, nearest_floats(quantity.in_their_form(question, trial.answers, trial.standard.precision)), 0


class Relation(Explanation):
    kind = "relation"

    def __init__(self, form: _Form, quantity: str) -> None:
        self._form, self.quantity, self.name = form, quantity, ""
        self._amounts: dict[Outcome, float] = {}

    @quietly
    def holds(self, outcome: Outcome) -> bool | None:
        trial, name, form = outcome.trial, self.quantity, self._form
        if not trial or name not in trial.answers or name not in outcome.wrong_quantities:
            return None
        theirs, true, offset = _beside(outcome, trial, name)
        axis = {} if form.axis is None else {"axis": form.axis}
        counts = [len(np.unique(true)), *(true.shape[each] for each in axis.values())]
        if name != "labels" and min(counts) < _LEAST_NUMBERS:
            return None
        try:
            mended, amount = form.undo(theirs, true, **axis)
        except (ValueError, IndexError, np.linalg.LinAlgError):  # the relation is not one of arrays of this shape
            return False
        if mended is None:
            return None
        mended = mended[:, -theirs.shape[1] :] if name == "probabilities" else mended
        if mended.shape != theirs.shape:
            return False
        if amount is not None and form.axis is None:
            self._amounts[outcome] = amount.item()
        own = trial.answers[name]
        answer = Answer(mended) if name in _FORMS_OF_DECISIONS else replace(own, values=mended + offset, written=None)
        return matches(replace(trial, answers={**trial.answers, name: answer}), trial, name)

    @quietly
    def text(self, outcomes: Sequence[Outcome]) -> str:
        outcomes = [each for each in outcomes if each in self._amounts] or [*self._amounts]
        # On hard data, rounding blurs an amount.
        core = [each for each in outcomes if each.case.tier == "core"]
        amount = self._amount(core if len(core) >= _LEAST_NUMBERS else outcomes) if outcomes else ""
        return f"its {title(self.quantity)} {self._form.text.format(amount)}"

    def _amount(self, outcomes: Sequence[Outcome]) -> str:
        neutral, formulas = self._form.neutral, [_formulas(each.case) for each in outcomes]
        effects = np.array([self._amounts[each] for each in outcomes]) - neutral
        shown = f"(1 {effects[0]:+.3g})" if neutral and abs(effects[0]) < 1e-3 else f"{effects[0] + neutral:.5g}"
        if not np.isfinite(effects).any():
            return " or ".join(dict.fromkeys(map(str, effects)))
        if np.allclose(effects, effects[0], _SAME, 0):
            return shown
        for name in formulas[0]:
            if np.allclose(effects, [each[name] - neutral for each in formulas], _SAME, 0):
                return f"{name}, for N rows, p features and K classes"
        return f"a number that differs between cases, and is {shown} in {outcomes[0].case.title}"


def relations(outcome: Outcome, name: str) -> Iterator[Relation]:
    """Yield those that could hold in one quantity, the simplest first."""
    if outcome.trial and name in outcome.trial.answers:
        for form in _FORMS_OF_DECISIONS.get(name, _FORMS):
            if name in (form.quantities or [name]):
                yield Relation(form, name)
