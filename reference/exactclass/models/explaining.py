"""Work out why a model decided as it did."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..engine.gaussian.decisions import GaussianRule
from ..engine.gaussian.scores import Euclidean, Mahalanobis, Quadratic, log_priors
from ..engine.gaussian.whitenings import precise_whitening
from ..engine.neighbours.voting import NeighbourRule
from ..exact.number import Array
from ..exact.rational import Rational
from ..exact.table import Table
from ..formulas import whitening
from .explanation import Explanation, listed, verdict
from .fit import Fit

_DIRECTIONS_SHOWN = 3
_FEATURES_SHOWN = 3
_NEIGHBOURS_SHOWN = 25
# Past this, finding the covariance's axes would take far longer than the decision.
_MOST_FEATURES_FOR_DIRECTIONS = 128


def _decision(rule: GaussianRule | NeighbourRule, query: Table) -> tuple[int, Array]:
    """Give the predicted class, and mark the admissible ones."""
    predicted, marks = rule.decide(query)
    return int(predicted[0]), marks[:, 0]


def _runner_up(shortfalls: Array, winner: int, marks: Array) -> tuple[int, float | None]:
    others = [k for k in range(len(shortfalls)) if k != winner]
    rival = min(others, key=lambda k: (not marks[k], shortfalls[k]), default=winner)
    return rival, float(shortfalls[rival]) if others else None


def of_centroids(fit: Fit[GaussianRule], query: Table, first_row: int) -> Explanation:
    """Explain the decision on a table of one row. Features without names are numbered from `first_row`."""
    rule, classes, (winner, marks) = fit.rule, fit.classes.tolist(), _decision(fit.rule, query)
    scorer, has_costs = rule.scorer, rule.costs is not None
    names = [str(name) for name in fit.names or (f"x{j + first_row}" for j in range(query.width))]
    columns: dict[str, Any] = {
        "class": classes,
        "squared distance": rule.squared_distances(query).rounded()[:, 0].tolist(),
    }
    shortfalls = rule.leads(query, np.array([winner])).rounded()[:, 0]
    if not isinstance(scorer, Mahalanobis):
        priors = rule.values(query, lambda _, bits, each: log_priors(rule.gaussians, bits, each))
        columns["log prior"] = priors.rounded()[:, 0].tolist()
        if isinstance(scorer, Quadratic):
            halves = rule.values(query, lambda _, bits, each: -scorer.log_dets(bits, each) / 2)
            columns["−½ log det"] = halves.rounded()[:, 0].tolist()
        columns["score less the winner's"] = (0 - shortfalls).tolist()
        columns["posterior"] = rule.probabilities(query).rounded()[:, 0].tolist()
        if has_costs:
            columns["expected cost"] = (costs := rule.expected_costs(query).rounded()[:, 0]).tolist()
            shortfalls = costs - costs[winner]
    rival, margin = _runner_up(shortfalls, winner, marks)
    admissible = fit.classes[marks].tolist()
    sentences = [
        verdict(classes[winner], admissible, classes[rival], margin, "expected cost" if has_costs else "score")
    ]
    sentences.append(_about_the_nearest(fit, query, marks))

    tables = {"Classes": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]}
    if directions := _directions(rule, winner, rival, names):
        tables[f"Directions that separate {listed([classes[winner], classes[rival]])}"] = directions
    return Explanation(classes[winner], admissible, margin, sentences, tables)


def _about_the_nearest(fit: Fit[GaussianRule], query: Table, marks: Array) -> str:
    rule = fit.rule
    if isinstance(rule.scorer, Mahalanobis):
        return "The score is minus half the squared distance, so the nearest mean wins."
    nearest = rule.highest(query, Mahalanobis(rule.gaussians))[:, 0]
    named = listed(fit.classes[nearest].tolist())
    if (nearest & marks).any():
        return f"The nearest mean is that of {named}."
    likeliest = rule.highest(query, rule.scorer)[:, 0]
    by_score = "its prior and determinant" if isinstance(rule.scorer, Quadratic) else "its lower prior"
    cause = "the costs" if (nearest & likeliest).any() else by_score
    return f"The nearest mean is that of {named}, but it loses through {cause}."


def _directions(rule: GaussianRule, winner: int, rival: int, names: Sequence[str]) -> list[dict[str, Any]]:
    """Split the squared distance between two means over the features, or the axes of the winner's covariance."""
    gaussians = rule.gaussians
    covariance, place = gaussians.covariance_of(winner)
    mean, rival_mean = gaussians.means.column(winner), gaussians.means.column(rival)
    if isinstance(rule.scorer, Euclidean):
        parts, axes = (mean - rival_mean) * (mean - rival_mean), None
    elif gaussians.width <= _MOST_FEATURES_FOR_DIRECTIONS and covariance.independent[place].all():
        axes = precise_whitening(covariance.exact_matrix(place), "pca")
        parts = whitening.separation(axes, mean, rival_mean)
    else:
        return []
    if not parts.numerators.any():
        return []
    shares = (parts / parts.total()).nearest()[:, 0]
    return [
        {
            "direction": names[j] if axes is None else _in_words(axes[j : j + 1], names),
            "share of d² between the means": shares[j].item(),
        }
        for j in np.argsort(-shares, kind="stable")[:_DIRECTIONS_SHOWN].tolist()
    ]


def _in_words(axis: Rational, names: Sequence[str]) -> str:
    loadings = axis.scaled(
        -axis.exponents().max(keepdims=True, where=axis.numerators != 0, initial=-(10**6))
    ).nearest()[0]
    loadings /= np.sqrt((loadings * loadings).sum())
    main = [j for j in np.argsort(-abs(loadings), kind="stable") if abs(loadings[j]) >= 0.005]
    terms = (
        f"{'+' if loadings[j] * loadings[main[0]] > 0 else '−'} {abs(loadings[j]):.2f} {names[j]}"
        for j in main[:_FEATURES_SHOWN]
    )
    return " ".join(terms).removeprefix("+ ") + " …" * (len(main) > _FEATURES_SHOWN)


def of_neighbours(fit: Fit[NeighbourRule], query: Table, first_row: int) -> Explanation:
    """Explain the decision on a table of one row. Training rows are numbered from `first_row`."""
    rule, classes, (winner, marks) = fit.rule, fit.classes.tolist(), _decision(fit.rule, query)
    (near,) = rule.neighbourhoods(query)
    distinct, measure = rule.index.distinct, rule.index.measure
    rows, copies, is_tied = near.pairs.row, near.inside + near.tied, near.tied > 0
    positions, compared = distinct.first_positions(rows), measure.values(near.pairs, is_root=False).rounded()[0]
    neighbours = [
        {
            "training row": int(positions[j]) + first_row,
            "class": classes[distinct.classes[rows[j]]],
            "squared distance" if measure.metric.is_squared else "distance": float(compared[j]),
            "note": ", ".join([f"{copies[j]} copies"] * int(copies[j] > 1) + ["tied"] * int(is_tied[j])),
        }
        for j in np.lexsort((positions, is_tied, compared))[:_NEIGHBOURS_SHOWN]
    ]
    shares = rule.shares(query, as_logs=False)[:, 0]
    rival, margin = _runner_up(shares[winner] - shares, winner, marks)
    sentences = [verdict(classes[winner], fit.classes[marks].tolist(), classes[rival], margin, "vote share")]
    if vacancies := int(near.vacancies[0]):
        sentences.append(
            f"{near.tied.sum()} rows tie for the last {vacancies} of the {rule.k} places, and any may be chosen."
        )
    elif copies.sum() > rule.k:
        sentences.append(f"{copies.sum()} rows vote, as all that tie at the k-th distance do.")
    if rule.weights != "uniform":
        weight = "1/d" if rule.weights == "distance" else "1/d²"
        has_zero = rule.at_zero(near).any()
        sentences.append(
            "The neighbours at distance 0 share the whole vote." if has_zero else f"Each vote weighs {weight}."
        )
    votes = [{"class": label, "share": float(share)} for label, share in zip(classes, shares, strict=True) if share]
    title = "Neighbours" if len(rows) <= _NEIGHBOURS_SHOWN else f"The nearest {_NEIGHBOURS_SHOWN} neighbours"
    return Explanation(
        classes[winner], fit.classes[marks].tolist(), margin, sentences, {title: neighbours, "Votes": votes}
    )
