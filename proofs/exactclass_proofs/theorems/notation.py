"""The symbols that the theorems share, and abbreviations for calls of the shipped formulas.

Every name that a theorem prints has its meaning in `glossary`.
"""

from exactclass.formulas import discriminants, distances
from exactclass.formulas.whitening import whitened

from ..kernel.terms import Term, identity, named, ones, symbol
from ..writing.printing import TEXT

x, y, z, u, v = (symbol(name, "p") for name in "xyzuv")
e_i = symbol("e_i", "p")
μ, μ_j, μ_k = (symbol(name, "p") for name in ("μ", "μ_j", "μ_k"))
Σ, W, Q, U, Λ, A, L = (symbol(name, "p", "p") for name in "ΣWQUΛAL")
π_j, π_k, λ, c = (symbol(name) for name in ("π_j", "π_k", "λ", "c"))
I = identity("p")

# The samples are the columns of X. A vector of ones adds them up, and counts them.
X, one = symbol("X", "p", "N"), ones("N")
N = named("N", one.T @ one)
# The class of each sample, and the means of the classes.
Z, M = symbol("Z", "N", "K"), symbol("M", "p", "K")


def squared_length(column: Term) -> Term:
    """Write ‖v‖², which is vᵀv."""
    return column.T @ column


def d2(point: Term, mean: Term, covariance: Term = Σ) -> Term:
    """Abbreviate the squared Mahalanobis distance."""
    return named(f"d²({TEXT.term(point)}, {TEXT.term(mean)})", distances.squared_mahalanobis(point, mean, covariance))


def whitened_gap(whitening: Term) -> Term:
    """Give by how much x is nearer to the mean of class j than to that of class k, once all three are whitened."""
    to_j, to_k = (distances.squared_euclidean(whitened(whitening, x), whitened(whitening, m)) for m in (μ_j, μ_k))
    gap: Term = to_k - to_j
    return gap


def lda_score(point: Term, mean: Term, covariance: Term, prior: Term) -> Term:
    """Put the LDA score together as the classifier does."""
    score: Term = discriminants.linear_function(point, *discriminants.lda_coefficients(mean, covariance, prior))
    return score


def δ(mean: Term, prior: Term, point: Term = x, covariance: Term = Σ) -> Term:
    """Abbreviate the LDA score for the class whose mean this is."""
    return named(f"δ_{mean.label.partition('_')[2]}({point.label})", lda_score(point, mean, covariance, prior))
