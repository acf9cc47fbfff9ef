"""All that can be judged. A new quantity is a class of its own, and an entry here."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from ...models.methods import MODELS
from ..questions import Question, model_question
from . import (
    agreement,
    coefficients,
    fisher,
    functions,
    labels,
    neighbours,
    parameters,
    probabilities,
    scores,
    votes,
    whitenings,
)
from .base import Quantity

QUANTITIES: list[Quantity[Any]] = [
    labels.HighestScores(),
    labels.LeastCosts(),
    votes.MostVotes(),
    probabilities.Probabilities(),
    probabilities.LogProbabilities(),
    votes.VoteShares(),
    votes.LogVoteShares(),
    agreement.Agreement(),
    scores.Scores(),
    neighbours.Indices(),
    neighbours.NeighbourDistances(),
    parameters.Means(),
    parameters.Priors(),
    parameters.Covariances(),
    coefficients.Coefficients(),
    coefficients.Intercepts(),
    fisher.Coordinates(),
    fisher.SpreadShares(),
    functions.MeanValues(),
    functions.CovarianceValues(),
    functions.InverseValues(),
    functions.DistanceValues(),
    functions.DensityValues(),
    functions.DistanceMatrix(),
    functions.MappedRows(),
    whitenings.WhiteningValues(),
    whitenings.HalfLengths(),
    whitenings.Axes(),
]


def names(with_relations: bool = False) -> list[str]:
    return list(dict.fromkeys(each.name for each in QUANTITIES if with_relations or not each.follows))


def quantities_of(question: Question) -> dict[str, Quantity[Any]]:
    """Give by name those that a question has."""
    return {each.name: each for each in QUANTITIES if each.applies(question)}


@cache
def of_model(method: str) -> list[Quantity[Any]]:
    """List those that a kind of model can have, by asking a small one."""
    model: Any = MODELS[method](metric="mahalanobis") if method == "minimum-distance" else MODELS[method]()
    rows = [[0, 0], [1, 2], [2, 1], [5, 5], [7, 4], [4, 6]]
    return list(quantities_of(model_question(model.fit(rows, [0, 0, 0, 1, 1, 1]), rows)).values())


def judged_among(question: Question, answered: Collection[str]) -> list[Quantity[Any]]:
    """List the quantities that were answered, and the relations among them."""
    return [
        each
        for name, each in quantities_of(question).items()
        if name in answered or ("labels" in answered and any(other in answered for other in each.follows))
    ]


def convention_of(question: Question, quantities: Iterable[Quantity[Any]]) -> dict[str, Any]:
    """Give the question's own value of each convention that these quantities depend on."""
    return {name: question.choice(name) for each in quantities for name in each.conventions(question)}
