"""The options of a covariance."""

from math import prod
from typing import Any
from unittest.mock import patch

import numpy as np

from exactclass.exact.number import Array
from exactclass.formulas import singular
from exactclass.formulas.bayes import log_density
from exactclass.formulas.singular import diagonal_part, ledoit_wolf_shrinkage
from exactclass.spec import covariances
from exactclass.spec.covariances import Estimator

from ..solver.matrices import Symbolic, on_symbols
from ..solver.paths import Run
from ..solver.proposition import proposition
from ..solver.scalars import choose, implies, scalar, unknown


@proposition("A diagonal covariance is naive Bayes", diagonal_part, log_density)
def diagonal_density_factorises(run: Run) -> None:
    """With only the variances kept, the Gaussian density is the product of one density for each feature."""
    run.use_products()
    p = run.size("p", range(1, 5))
    x, μ, Σ = run.reals("x", p), run.reals("μ", p), run.reals("Σ", p, p)
    variances = Σ.diagonal()
    run.assume("the variances are positive", variances > 0)
    logs = sum(unknown("log", variance) for variance in variances)
    run.assume("the log of their product is the sum of their logs", unknown("log", prod(variances)) == logs)
    diagonal = diagonal_part(Symbolic(Σ))
    run.claim("the variances stay, and all else is 0", diagonal.fractions() == np.diag(variances))
    alone = (log_density(Symbolic(x[i]), Symbolic(μ[i]), Symbolic(variances[i])).item() for i in range(p))
    together = log_density(Symbolic(x).T, Symbolic(μ).T, diagonal).item()
    run.claim("the log density is the sum of those of the features", together == sum(alone))


@proposition("The amount of the Ledoit–Wolf shrinkage", ledoit_wolf_shrinkage)
def ledoit_wolf_shrinkage_is_capped_ratio(run: Run) -> None:
    """The amount is the noise over the dispersion, but at most 1. So it is a share, as shrinkage needs."""
    run.use_products()
    (noise,), (dispersion,) = run.reals("b_noise", 1), run.reals("d_dispersion", 1)
    run.assume("the noise is not negative, and the dispersion is positive", noise >= 0, dispersion > 0)
    amount = ledoit_wolf_shrinkage(Symbolic(noise), Symbolic(dispersion)).item()
    run.claim("it is their ratio, where that is at most 1", implies(noise <= dispersion, amount == noise / dispersion))
    run.claim("it is 1 otherwise", implies(noise > dispersion, amount == 1))
    run.claim(
        "it lies from 0 to 1, and is 0 only if the noise is", amount >= 0, amount <= 1, implies(noise > 0, amount > 0)
    )


def _towards_average(Σ: Array, amount: Any, scales: Any = 1) -> Array:
    """Shrink towards the scales, times the average of the variances over their scales."""
    target = np.diag(np.ones(len(Σ), dtype=int) * scales * sum(Σ.diagonal() / scales) / len(Σ))
    return np.asarray(Σ * (1 - amount) + target * amount)


def _any_amount(deviations: Any, scales: Any) -> Symbolic:
    """Stand in for Ledoit and Wolf's estimate, with any function of the deviations and the scales."""
    entries = [*Symbolic.of(deviations).values.flat, *Symbolic.of(scales).values.flat]
    return Symbolic(unknown(f"amount-{len(entries)}", *entries))


@proposition("The options of a covariance", Estimator.covariance, Estimator.regularised)
def covariance_follows_its_options(run: Run) -> None:
    """Under every combination of the options, the estimate is that of the textbook.

    The scatter is divided by N, or by N − K, or by the like within each class and then averaged by the priors. Then
    come shrinkage, the diagonal, the ridge and ε, in that order. The classes have two and three samples.
    """
    K, p = run.size("K", [2]), run.size("p", [2])
    samples, priors = np.asarray(run.reals("X", p, 5)), np.asarray(run.reals("π_given", K))
    (a,), (ridge,), (ε,) = run.reals("a", 1), run.reals("a_ridge", 1), run.reals("ε", 1)
    run.assume("a and a_ridge are above 0 and at most 1, and ε is above 0", a > 0, a <= 1, ridge > 0, ridge <= 1, ε > 0)
    ridge, ε = ridge * run.option("with a ridge", [False, True]), ε * run.option("with ε", [False, True])
    unbiased, pooling = run.option("unbiased", [False, True]), run.option("pooling", covariances.POOLINGS)
    shrinkage, diagonal = run.option("shrinkage", ["none", "a", "ledoit-wolf"]), run.option("diagonal", [False, True])
    a *= shrinkage != "none"

    groups = np.split(samples, [2], axis=1)
    deviations = [X - X.sum(axis=1, keepdims=True) / X.shape[1] for X in groups]
    Σ = _pooled([D @ D.T for D in deviations], [X.shape[1] for X in groups], priors, unbiased, pooling)
    Σ = _towards_average(Σ, _any_amount(np.hstack(deviations), 1).item() if shrinkage == "ledoit-wolf" else a)
    Σ = np.diag(Σ.diagonal()) if diagonal else Σ
    Σ = Σ * (1 - ridge) + np.eye(p, dtype=int) * (ridge + ε)

    estimator = Estimator(unbiased, pooling, shrinkage if shrinkage == "ledoit-wolf" else a, diagonal, ridge, ε)
    run.claim("each entry is that of the textbook", _estimated(estimator, groups, priors) == Σ)


def _pooled(scatters: list[Array], sizes: list[int], priors: Array, unbiased: bool, pooling: str) -> Array:
    if pooling == "priors":
        return np.asarray(sum(S * prior / (N - unbiased) for S, N, prior in zip(scatters, sizes, priors, strict=True)))
    return np.asarray(sum(scatters) / (sum(sizes) - unbiased * len(sizes)))


def _estimated(estimator: Estimator, groups: list[Array], priors: Array) -> Array:
    arguments: Any = list(map(Symbolic, groups)), list(map(Symbolic, priors))
    with on_symbols(), patch.object(covariances, "ledoit_wolf", _any_amount):
        return estimator.covariance(*arguments).fractions()


@proposition("Shrinkage as scikit-learn estimates it", Estimator.covariance)
def auto_shrinks_each_class(run: Run) -> None:
    """Under "auto", each class is shrunk by itself before pooling, as if its features had been standardised.

    A feature that does not vary is left as it is. The classes have two and three samples.
    """
    K, p = run.size("K", [2]), run.size("p", [2])
    unbiased, pooling = run.option("unbiased and pooling", [(False, "priors"), (True, "counts")])
    priors = np.asarray(run.reals("π_given", K))
    groups = np.split(np.asarray(run.reals("X", p, 5)), [2], axis=1)
    scatters = []
    for X in groups:
        D = X - X.sum(axis=1, keepdims=True) / X.shape[1]
        variances = (D * D).sum(axis=1) / X.shape[1]
        run.assume("no variance is negative", *(variance >= 0 for variance in variances))
        scales = np.array([variance or scalar(1) for variance in variances])
        scatters.append(_towards_average(D @ D.T, _any_amount(D, scales[:, None]).item(), scales))
    Σ = _pooled(scatters, [2, 3], priors, unbiased, pooling)
    run.claim(
        "each entry is that of the textbook", _estimated(Estimator(unbiased, pooling, "auto"), groups, priors) == Σ
    )


@proposition("The terms of Ledoit and Wolf, from the samples", covariances.ledoit_wolf)
def ledoit_wolf_measures_the_samples(run: Run) -> None:
    """The noise and the dispersion are those of the samples, once each feature is divided by the root of its scale."""
    N, p = run.size("N", [3]), run.size("p", [2])
    D, roots = np.asarray(run.reals("D", p, N)), np.asarray(run.reals("h_scales", p, 1))
    run.use_products()
    run.assume("the scales are positive", *(root > 0 for root in roots.flat))
    Σ = D @ D.T / N
    noise = sum(_squared_norm(np.outer(v, v) - Σ) for v in D.T) / N**2
    dispersion = _squared_norm(Σ - _towards_average(Σ, 1))
    shipped_terms = singular.ledoit_wolf_terms

    def terms(*moments: Any) -> tuple[Symbolic, Symbolic]:
        found = [each.item() for each in shipped_terms(*moments)]
        run.claim("the terms are the sums of squares of the definition", found[0] == noise, found[1] == dispersion)
        return Symbolic(b), Symbolic(d)

    (b,), (d,) = run.reals("b_noise", 1), run.reals("d_dispersion", 1)
    arguments: Any = Symbolic(D * roots), Symbolic(roots * roots)
    with patch.multiple(singular, ledoit_wolf_terms=terms, ledoit_wolf_shrinkage=_any_amount):
        amount: Any = covariances.ledoit_wolf(*arguments).item()
    expected = choose(d == 0, 0, _any_amount(b, d).item())
    run.claim("the amount is made from those terms, and is 0 if the dispersion is", amount == expected)


def _squared_norm(matrix: Array) -> Any:
    return (matrix * matrix).sum()
