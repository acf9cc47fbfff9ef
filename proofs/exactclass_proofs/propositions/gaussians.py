"""`spec.minimum_distance`, `spec.lda` and `spec.qda`, whole, on symbolic samples, priors, costs and queries."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from exactclass.exact.number import Array
from exactclass.spec import gaussians, rules

from ..solver.matrices import AnyInverse, Symbolic, on_symbols
from ..solver.paths import Run
from ..solver.proposition import proposition
from ..solver.scalars import Scalar, iff, unknown
from .definitions import agree, are_least

# The first K of these, so the classes differ in size and their samples are not in order.
_LABELS = [1, 0, 3, 2, 1, 0, 2, 1, 3, 2]
# What the classes are called. A set of these is not in sorted order.
_NAMES = np.array([1, 8, 16, 24])


class _Problem:
    """Symbolic samples and a query, with the textbook's estimates."""

    def __init__(self, run: Run, K: int, p: int) -> None:
        self.classes, self.y = range(K), np.array([label for label in _LABELS if label < K])
        self.X, self.x = np.asarray(run.reals("X", len(self.y), p)), np.asarray(run.reals("x", p))
        groups = [self.X[self.y == k] for k in self.classes]
        self.sizes = [len(group) for group in groups]
        self.means = [group.sum(axis=0) / len(group) for group in groups]
        self.scatters: list[Array] = [(X - μ).T @ (X - μ) for X, μ in zip(groups, self.means, strict=True)]

    def own(self, unbiased: bool = False) -> list[Array]:
        return [S / (N - unbiased) for S, N in zip(self.scatters, self.sizes, strict=True)]

    def pooled(self) -> Array:
        return np.asarray(sum(self.scatters) / sum(self.sizes))

    def squared(self, k: int, Σ: AnyInverse) -> Any:
        return (self.x - self.means[k]) @ Σ.inverse @ (self.x - self.means[k])

    def penalised(self, Σ: AnyInverse, priors: Any) -> list[Scalar]:
        """Give ½d² − log π for each class."""
        return [self.squared(k, Σ) / 2 - unknown("log", priors[k]) for k in self.classes]

    def penalised_by_spread(self, each: list[AnyInverse], priors: Any) -> list[Scalar]:
        """Give ½d² + ½ log det Σ − log π for each class, with its own Σ."""
        return [self.penalised(Σ, priors)[k] + Σ.log_determinant / 2 for k, Σ in enumerate(each)]

    def marks(self, method: Callable[..., list[set[Any]]], **options: Any) -> list[bool]:
        """Run a method with symbols in place of its exact numbers and of its inverses."""
        with on_symbols():
            (answer,) = method(self.X, _NAMES[self.y], [self.x], **options)
        return [_NAMES[k] in answer for k in self.classes]


def _by_label(values: Any) -> dict[int, Any]:
    """Name each value by its class, with the last class first."""
    return {int(_NAMES[k]): values[k] for k in reversed(range(len(values)))}


def _priors(run: Run, K: int) -> tuple[Array, Array]:
    """Give priors in any proportion, and the same scaled to sum to 1."""
    given = run.reals("π_given", K)
    run.assume("the priors are positive", given > 0)
    return given, np.asarray(given) / sum(given)


@proposition("Minimum distance answers the nearest means", gaussians.minimum_distance)
def minimum_distance_answers_nearest_mean(run: Run) -> None:
    """The admissible classes are those whose means are nearest: by the ruler, or each in its own covariance.

    Each class has two or three samples.
    """
    problem = _Problem(run, run.size("K", [1, 2, 3]), run.size("p", [1, 2]))
    metric = run.option("metric", gaussians.CENTROID_METRICS)
    unbiased = metric == "mahalanobis" and run.option("unbiased", [False, True])
    if metric == "mahalanobis":
        squared = [problem.squared(k, AnyInverse(Σ)) for k, Σ in enumerate(problem.own(unbiased))]
    else:
        squared = [(problem.x - μ) @ (problem.x - μ) for μ in problem.means]
    marks = problem.marks(gaussians.minimum_distance, metric=metric, unbiased=unbiased)
    run.claim("a class is admissible exactly when no mean is nearer than its own", agree(marks, are_least(squared)))


@proposition("The highest of K scores is the least penalised distance", gaussians.lda)
def lda_answers_least_penalised_distance(run: Run) -> None:
    """LDA compares linear scores, and so admits the classes with the least ½d² − log π_k, ties included.

    Each class has two or three samples, and d² is measured in their pooled covariance.
    """
    K = run.size("K", range(1, 5))
    problem, (given, priors) = _Problem(run, K, run.size("p", [1, 2])), _priors(run, K)
    is_least = are_least(problem.penalised(AnyInverse(problem.pooled()), priors))
    marks = problem.marks(gaussians.lda, priors=given)
    run.claim("a class is admissible exactly when its ½d² − log π_k is least", agree(marks, is_least))


@proposition("QDA answers the likeliest classes", gaussians.qda)
def qda_answers_least_penalised_distance(run: Run) -> None:
    """QDA admits the classes with the least ½d² + ½ log det Σ_k − log π_k, each with d² in its own Σ_k.

    Each class has two or three samples.
    """
    K = run.size("K", range(1, 5))
    problem, (given, priors) = _Problem(run, K, run.size("p", [1, 2])), _priors(run, K)
    is_least = are_least(problem.penalised_by_spread(list(map(AnyInverse, problem.own())), priors))
    marks = problem.marks(gaussians.qda, priors=given)
    run.claim("a class is admissible exactly when its ½d² + ½ log det Σ_k − log π_k is least", agree(marks, is_least))


@proposition("Priors and options reach the rule", gaussians.lda, gaussians.qda)
def options_reach_the_rule(run: Run) -> None:
    """LDA and QDA keep to their rules however the priors are given, and with options for the covariance.

    The options are: unbiased, pooled by the priors in LDA, plus εI, and with a pseudo-inverse if it is singular.
    """
    K, p = run.size("K", [2]), run.size("p", [2])
    problem, (weights, scaled) = _Problem(run, K, p), _priors(run, K)
    (ε,) = run.reals("ε", 1)
    run.assume("ε is positive", ε > 0)
    ways: dict[str, tuple[Any, Any]] = {
        "left out": (None, [Fraction(size, sum(problem.sizes)) for size in problem.sizes]),
        "equal": ("equal", [Fraction(1, K)] * K),
        "by label": (_by_label(weights), scaled),
    }
    given, priors = ways[run.option("priors", ways)]
    options = {"priors": given, "unbiased": True, "epsilon": ε, "singular": "pseudo-inverse"}

    def inverse(Σ: Any) -> AnyInverse:
        return AnyInverse(Σ + np.eye(p, dtype=int) * ε, "pseudo-inverse")

    own = problem.own(unbiased=True)
    if run.option("method", ["lda", "qda"]) == "lda":
        penalised = problem.penalised(inverse(sum(own[k] * priors[k] for k in range(K))), priors)
        marks = problem.marks(gaussians.lda, pooling="priors", **options)
    else:
        penalised = problem.penalised_by_spread(list(map(inverse, own)), priors)
        marks = problem.marks(gaussians.qda, **options)
    run.claim("a class is admissible exactly when its penalised distance is least", agree(marks, are_least(penalised)))


@proposition("Admissible sets under costs", gaussians.lda, gaussians.qda)
def costs_answer_least_expected_cost(run: Run) -> None:
    """With any costs, LDA and QDA admit the answers j with the least sum of C[k, j]·exp(s_k) over the classes k.

    That is the expected cost, but for a positive factor that all answers share.
    """
    K = run.size("K", [1, 2, 3])
    problem, (given, priors) = _Problem(run, K, run.size("p", [2])), _priors(run, K)
    C, method = run.reals("C", K, K), run.option("method", ["lda", "qda"])
    if method == "lda":
        Σ = AnyInverse(problem.pooled())
        scores = [problem.x @ Σ.inverse @ problem.x / 2 - each for each in problem.penalised(Σ, priors)]
    else:
        scores = [-each for each in problem.penalised_by_spread(list(map(AnyInverse, problem.own())), priors)]
    joint = [unknown("exp", score) for score in scores]
    run.assume("exp is positive", *(each > 0 for each in joint))
    is_least = are_least(sum(C[k, j] * joint[k] for k in range(K)) for j in range(K))
    costs = _by_label(list(map(_by_label, C))) if run.option("costs", ["by label", "in order"]) == "by label" else C
    marks = problem.marks(getattr(gaussians, method), priors=given, costs=costs)
    run.claim("an answer is admissible exactly when its expected cost is least", agree(marks, is_least))


@proposition("Equal costs give the highest score", gaussians.decided, rules.cheapest)
def zero_one_costs_pick_highest(run: Run) -> None:
    """If every mistake costs 1, the admissible classes are those of highest score."""
    K = run.size("K", range(1, 5))
    scores = run.reals("s", K)
    raised = [unknown("exp", score) for score in scores]
    keeps_order = (iff(scores[j] < scores[k], raised[j] < raised[k]) for j in range(K) for k in range(K))
    run.assume("exp is positive and increasing", *(each > 0 for each in raised), *keeps_order)
    costs: Any = {k: {j: Fraction(j != k) for j in range(K)} for k in range(K)}
    with on_symbols():
        answer = gaussians.decided(dict(enumerate(map(Symbolic, scores))), costs)
    marks = [k in answer for k in range(K)]
    run.claim("a class is admissible exactly when its score is highest", agree(marks, are_least(-scores)))
