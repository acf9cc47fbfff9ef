"""Hold simulated mistakes against an implementation's answers.

A mistake is named for a case only if it gives that case's answers, and the right code does not. It is not named at all
if it would have failed a case that passed, if it misses more of the failures that it bears on than it gives, or if
another gives the same failures and more.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...exact.ieee import quietly
from ...exact.number import Array
from ...engine.gaussian.whitenings import KINDS
from ...inputs.labels import indices_among
from ...judging.conventions import CONVENTIONS
from ...judging.quantities.whitenings import fitted_map
from ...judging.summary import listed, title
from ..cases import Case
from ..outcomes import Outcome, Terms, judged
from .facts import sharpened
from .hypotheses import HYPOTHESES, Hypothesis
from .simulation import Slip, simulated

# The most work, in about a nanosecond each, for a case on which parameters are fitted, on which every other hypothesis
# is tried, and on which one that is already found is confirmed.
_MOST_WORK_TO_FIT, _MOST_WORK_TO_TRY, _MOST_WORK = 10**6, 10**7, 3 * 10**8
# How many failures may suggest hypotheses without success, and how many causes are looked for.
_MOST_BARREN_SEEDS = 6
_MOST_CAUSES = 6
# Two float programs for the same formula agree to about this many roundings.
_ROUNDINGS = 300


@dataclass(frozen=True, eq=False)
class Finding:
    kind: str
    explanation: str
    mistakes: tuple[str, ...]
    outcomes: list[Outcome]


@dataclass(frozen=True, eq=False)
class _Model:
    """A hypothesis with all its parts chosen. `changes` replaces options, and None drops one."""

    hypothesis: Hypothesis
    terms: Terms
    value: float = 0
    variant: int = 0
    changes: Mapping[str, Any] | None = None


class _Evidence:
    """One case's answers, and how far simulations are from them."""

    def __init__(self, outcome: Outcome, terms: Terms) -> None:
        self.outcome, self.case, self._terms = outcome, outcome.case, terms
        self._precision, self._null = terms.precision_for(self.case), dict[str, dict[str, float]]()

    @cached_property
    def _theirs(self) -> dict[str, Array]:
        answers, case = dict(self.outcome.answers), self.case
        if case.method == "whitening" and np.isfinite(matrix := answers.pop("values")).all():
            if len(matrix) != case.X.shape[1]:
                matrix = fitted_map(case.X, matrix, False)[0].nearest()
            return {"gram": matrix.T @ matrix, "transposed gram": matrix @ matrix.T}
        if case.y is not None and "labels" in answers:
            answers["merits"] = indices_among(np.unique(case.y), answers.pop("labels"))
        return answers

    @quietly
    def gaps(self, model: _Model, without_ties: bool = False) -> dict[str, float]:
        """Give for each quantity that is simulated how far it is from theirs, relatively."""
        options = {**model.terms.settings, **self.case.options}
        options |= {name: value for name, value in (model.changes or {}).items() if name in self.case.options}
        options = {name: value for name, value in options.items() if value is not None}
        loses_digits = model.hypothesis.kind == "lost digits"
        dtype = np.float32 if loses_digits and self._precision.bits < 53 else np.float64
        try:
            ours = simulated(self.case, Slip(model.hypothesis.key, options, dtype, model.value, model.variant))
        except (np.linalg.LinAlgError, NotImplementedError, ValueError, ZeroDivisionError):
            return {}
        rows = ~ours["tied"] if without_ties and "tied" in ours else slice(None)
        return {
            name.removeprefix("transposed "): float(self._gaps(name, ours[name], loses_digits)[rows].max(initial=0))
            for name in ours.keys() & self._theirs.keys()
            if ours[name].shape[0] == len(self._theirs[name])
        }

    def _gaps(self, name: str, ours: Array, loses_digits: bool) -> Array:
        theirs = self._theirs[name]
        if name == "merits" and ours.shape[1] == self.case.sizes["classes"]:
            # Where digits are lost, merits are noise, and a small difference is no sign of a match.
            behind = ours.max(axis=1) - np.where(theirs >= 0, ours[np.arange(len(ours)), theirs], -np.inf)
            scale = 0 if loses_digits else np.median(np.ptp(ours, axis=1))
            # Code that loses so many digits that most merits tie would match any labels, if any tied one did.
            # Votes are another matter: they tie in right code too.
            ties = (ours == ours.max(axis=1, keepdims=True)).sum(axis=1) > 1
            is_flat = loses_digits and self.case.method != "knn" and ties.mean() > 1 / 2
            is_match = (theirs == ours.argmax(axis=1)) | ((behind == 0) & (not is_flat))
            return np.where(is_match, 0, np.nan_to_num(behind / scale, nan=1, posinf=1))
        ours = ours[:, -theirs.shape[1] :] if "probabilities" in name else ours
        if ours.shape != theirs.shape:
            return np.ones(len(ours))
        if name == "indices":
            # Rows that are equally far may come in any order.
            X, queries = self.case.X.astype(float), self.case.inputs["queries"].astype(float)
            far = [np.square(X[each.clip(0, len(X) - 1)] - queries[:, None]).sum(axis=2) for each in (ours, theirs)]
            return np.asarray(((ours != theirs) & (far[0] != far[1])) * 1.0)
        if ours.ndim == 2 and len(ours) == ours.shape[1] and self.case.queries is None:
            scale = np.sqrt(abs(np.outer(np.diagonal(theirs), np.diagonal(theirs))))
        elif "probabilities" in name:
            scale = np.maximum(abs(theirs), 1)
        else:
            scale = abs(theirs).max(axis=-1, keepdims=True)
        are_same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
        return np.where(are_same, 0, np.nan_to_num(abs(ours - theirs) / scale, nan=1, posinf=1))

    def null_gaps(self, terms: Terms) -> dict[str, float]:
        """Give the gaps of code that makes no mistake."""
        if (key := repr(terms.convention)) not in self._null:
            self._null[key] = self.gaps(_Model(Hypothesis("", ""), terms))
        return self._null[key]

    @cached_property
    def floor(self) -> float:
        digits = min((each.digits for each in self._terms.standard.printing.values() if each), default=17)
        return _ROUNDINGS * self._precision.unit + 10.0 ** (1 - digits)

    def _is_same(self, name: str, gap: float, null_gap: float) -> bool:
        """Tell whether a gap is only rounding, or a tiny part of the right code's gap."""
        if name in ("merits", "indices"):
            return gap <= self.floor
        part = min(max(1e-5, 1e5 * self._precision.unit), 1e-2)
        if gap <= self.floor + part * min(null_gap, 1):
            return True
        # On ill-conditioned data two programs differ by more, but by no more than sound code is allowed.
        trial, own = self.outcome.trial, "values" if name == "gram" else name
        is_small = gap <= null_gap / 30 or name not in self._wrong
        return is_small and trial is not None and gap <= trial.comparison(own).resolution()

    @cached_property
    def _wrong(self) -> set[str]:
        """The quantities that are wrong, under the names of `gaps`."""
        names = {"labels": "merits"} | ({"values": "gram"} if self.case.method == "whitening" else {})
        return {names.get(name, name) for name in self.outcome.wrong_quantities}

    def not_simulated(self, terms: Terms) -> list[str]:
        """Name the quantities that are wrong, and of which no simulation says anything."""
        return sorted(self._wrong - self.null_gaps(terms).keys() - {"agreement"})

    def needs_a_mistake(self, terms: Terms) -> bool:
        """Tell whether something that is wrong is simulated, and differs from what right float code gives."""
        return any(gap > 3 * self.floor for name, gap in self.null_gaps(terms).items() if name in self._wrong)

    def is_reproduced_by(self, model: _Model) -> bool:
        if not self.needs_a_mistake(model.terms) or not (gaps := self.gaps(model)):
            return False
        null = self.null_gaps(model.terms)
        is_nearer = any(gaps[name] < null[name] / 3 for name in self._wrong & gaps.keys() & null.keys())
        return is_nearer and all(self._is_same(name, gap, null.get(name, 0)) for name, gap in gaps.items())

    def contradicts(self, model: _Model) -> bool:
        """Tell whether right code gives these answers, and the mistake clearly does not."""
        gaps, null = self.gaps(model, without_ties=True), self.null_gaps(self._terms)
        return bool(null) and max(null.values()) <= self.floor and max(gaps.values(), default=0) > 1000 * self.floor

    def is_borne_on_by(self, model: _Model) -> bool:
        return self.gaps(model) not in ({}, self.null_gaps(model.terms))


def reproduced(
    failures: Sequence[Outcome], outcomes: Sequence[Outcome], terms: Terms, run: Callable[[Case], Outcome]
) -> Iterator[Finding]:
    """Yield causes, each with the failures that it gives. No failure is in two."""
    yield from _other_kinds(failures, terms)
    usable = [
        each for each in outcomes if each.trial and each.case.tier != "extreme" and _work(each.case) <= _MOST_WORK
    ]
    failing = [_Evidence(each, terms) for each in usable if each in failures and each.kind != "invalid input"]
    passing = [
        _Evidence(each, terms)
        for each in usable
        if each.passed and not each.case.is_one_of_many and _work(each.case) <= _MOST_WORK_TO_TRY
    ]
    left = [each for each in failing if each.needs_a_mistake(terms)]
    seeds = sorted(
        (each for each in left if _work(each.case) <= _MOST_WORK_TO_TRY), key=lambda each: _plainness(each.case)
    )
    barren = 0
    for _ in range(_MOST_CAUSES + _MOST_BARREN_SEEDS):
        seeds = [each for each in seeds if each in left]
        if not seeds or barren >= _MOST_BARREN_SEEDS:
            return
        # After a seed that suggests nothing, one from elsewhere in the list is more likely to be of another kind.
        seed = seeds.pop(barren * len(seeds) // _MOST_BARREN_SEEDS)
        is_small = _work(seed.case) <= _MOST_WORK_TO_FIT
        models = _suggested(_sharpened(seed, run, terms) if is_small else seed, terms, is_small)
        given = [(model, [each for each in left if each.is_reproduced_by(model)]) for model in models]
        rivals = [
            (model, found)
            for model, found in given
            if not any(set(found) < set(more) for _, more in given) and _stands(model, found, left, passing)
        ]
        widest = max((len(found) for _, found in rivals), default=0)
        if not widest:
            barren += 1 if is_small else _MOST_BARREN_SEEDS // 2
            continue
        found = next(each for _, each in rivals if len(each) == widest)
        yield _finding([model for model, each in rivals if each == found], found)
        left = [each for each in left if each not in found]


def _work(case: Case) -> int:
    """Estimate the work of one simulation."""
    queries, classes, width = len(case.inputs.get("queries", ())), case.sizes["classes"], case.sizes["features"]
    if case.method in ("knn", "neighbours", "distances"):
        return len(case.X) * queries * (10 * width + 100 + classes)
    return (len(case.X) + (queries + width) * max(classes, 1)) * (width + 30) * width + 50_000 * classes


def _plainness(case: Case) -> tuple[bool, bool, bool, bool, int]:
    is_special = case.X.shape[1] < 3 or case.sizes["classes"] == 2
    return _work(case) > _MOST_WORK_TO_FIT, case.tier != "core", bool(case.sweep), is_special, len(case.options)


def _sharpened(seed: _Evidence, run: Callable[[Case], Outcome], terms: Terms) -> _Evidence:
    if {*seed.outcome.wrong_quantities} & {"probabilities", "distances", "values"} or seed.case.batch:
        return seed
    outcome = run(sharpened(seed.case, run))
    return _Evidence(outcome, terms) if outcome.trial else seed


def _suggested(seed: _Evidence, terms: Terms, is_small: bool) -> Iterator[_Model]:
    """Yield the models that reproduce one case. Parameters are fitted only on a small one."""
    hypotheses, variants = HYPOTHESES[seed.case.method], terms.variants()
    variants = list({repr(seed.null_gaps(each)) if index else "": each for index, each in enumerate(variants)}.values())
    plain = [
        _Model(each, under, variant=n)
        for each in hypotheses
        if not each.decades
        for under in variants
        for n in range(each.variants)
    ]
    for name in seed.case.options.keys() - {"k"}:
        ignoring = Hypothesis(f"ignored-{name}", f"those without the option {name}")
        plain += [_Model(ignoring, under, changes={name: under.convention.get(name)}) for under in variants]
    yield from (found := [model for model in plain if seed.is_reproduced_by(model)])
    for hypothesis in (each for each in hypotheses if each.decades and is_small):
        for model in (
            _Model(hypothesis, under, variant=n)
            for under in variants[: 1 if found else 4]
            for n in range(hypothesis.variants)
        ):
            if seed.is_reproduced_by(fitted := _fitted(model, seed)):
                yield fitted
                break


def _fitted(model: _Model, seed: _Evidence) -> _Model:
    """Find the parameter with the least gap, on ever finer grids. Then take the roundest that does as well."""
    assert model.hypothesis.decades
    low, high = map(float, model.hypothesis.decades)

    def gap(value: float) -> float:
        return sum(seed.gaps(replace(model, value=value)).values()) or 0.0

    first = None
    for level in range(26):
        grid = np.linspace(low, high, int(2 * (high - low)) + 1 if level == 0 else 7)
        gaps = [gap(10.0**exponent) for exponent in grid]
        best, first = int(np.argmin(gaps)), first or min(gaps)
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
        # An amount that does nothing at the low end has to help somewhere.
        if level == 0 and model.hypothesis.key != "scaled" and gaps[best] >= 0.95 * gaps[0]:
            break
        # The gap of the right model falls with the grid's step. That of a wrong one levels off.
        if gaps[best] <= seed.floor / 100 or (level >= 4 and gaps[best] > first * 2.0 ** (3 - level)):
            break
    value = float(10.0 ** grid[best])
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 13))
    return replace(
        model, value=next((each for each in rounded if gap(each) <= max(2 * gaps[best], seed.floor / 10)), value)
    )


def _stands(
    model: _Model, found: Sequence[_Evidence], failing: Sequence[_Evidence], passing: Sequence[_Evidence]
) -> bool:
    """Hold a model that gives the failures `found` against all the other cases."""
    is_structural = model.hypothesis.kind != "lost digits"
    missed = [
        each
        for each in failing
        if each not in found and each.case.tier == "core" and is_structural and each.is_borne_on_by(model)
    ]
    return len(found) > len(missed) and not any(each.contradicts(model) for each in passing)


def _finding(models: Sequence[_Model], found: Sequence[_Evidence]) -> Finding:
    """Where several mistakes give the very same answers, name them all."""
    texts = {model.hypothesis.key: model.hypothesis.text.format(model.value) for model in models}
    first, *others = texts.values()
    explanation = f"its answers match {first}" + "".join(f"; or, just as well, {text}" for text in others)
    if rest := dict.fromkeys(title(name) for each in found for name in each.not_simulated(models[0].terms)):
        explanation += f" (its {listed(list(rest))} are wrong too, and were not compared with that)"
    return Finding(models[0].hypothesis.kind, explanation, tuple(texts), [each.outcome for each in found])


def _other_kinds(failures: Sequence[Outcome], terms: Terms) -> Iterator[Finding]:
    """Find whitenings that are right, but of another kind or order than was asked for."""
    asked = [each for each in failures if "kind" in each.case.options]
    ascending = replace(terms, convention={**terms.convention, "axes": "ascending"})
    if found := [each for each in asked if judged(each.case, each.reply, ascending).passed]:
        text = f"its answers match {CONVENTIONS['axes'].values['ascending']}; if that is meant, declare axes as fixed"
        yield Finding("wrong formula", text, ("ascending",), found)
    for kind in KINDS:
        if others := [
            each
            for each in asked
            if each not in found and judged(replace(each.case, options={"kind": kind}), each.reply, terms).passed
        ]:
            wanted = listed([repr(each.case.options["kind"]) for each in others])
            yield Finding(
                "wrong formula",
                f"its answers match the whitening {kind!r}, where it was asked for {wanted}",
                ("other-kind",),
                others,
            )
