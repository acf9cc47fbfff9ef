"""Worked examples. SymPy derives each value by running the shipped formulas on the given numbers."""

from sympy import E, Rational, log, sqrt

from exactclass.formulas import bayes, discriminants
from exactclass.formulas.distances import distance, squared_euclidean, squared_mahalanobis

from ..checks.worked import Sheet, example
from ..kernel.terms import Term, named, symbol
from .notation import d2, u, v, x, y, δ, μ

μ_1, μ_2, π_1, π_2 = symbol("μ_1", "p"), symbol("μ_2", "p"), symbol("π_1"), symbol("π_2")
Σ_1, Σ_2 = symbol("Σ_1", "p", "p"), symbol("Σ_2", "p", "p")
NARROW, WIDE, CORRELATED = [Rational(36, 25)], [9], [[2, 1], [1, 2]]


def log_density_ratio() -> Term:
    return named("ℓ_1(x)", bayes.log_density(x, μ_1, Σ_1)) - named("ℓ_2(x)", bayes.log_density(x, μ_2, Σ_2))


@example("Why variance matters")
def variance_matters() -> Sheet:
    """The mean that is nearer by the ruler can be further in standard deviations, and less likely."""
    sheet = Sheet(1, x=[1], μ_1=[5], Σ_1=NARROW, μ_2=[-5], Σ_2=WIDE)
    to_1, to_2 = distance(squared_euclidean(x, μ_1)), distance(squared_euclidean(x, μ_2))
    sheet.compares((to_1, 4), "<", (to_2, 6), "Euclidean distance picks class 1")
    sheet.compares((d2(x, μ_1, Σ_1), Rational(100, 9)), ">", (d2(x, μ_2, Σ_2), 4), "standardised, it is class 2")
    ratio = log(Rational(5, 2)) - Rational(32, 9)
    sheet.compares((log_density_ratio(), ratio), "<", None, "and the log densities agree")
    return sheet


@example("Where minimum distance fails")
def distance_alone_fails() -> Sheet:
    """With equal means the wider class is always nearer, though the narrower is likelier near the mean."""
    sheet = Sheet(1, x=[1], y=[3], μ_1=[0], Σ_1=NARROW, μ_2=[0], Σ_2=WIDE, π_1=[Rational(1, 2)])
    sheet.compares((d2(x, μ_1, Σ_1), Rational(25, 36)), ">", (d2(x, μ_2, Σ_2), Rational(1, 9)), "x goes to class 2")
    sheet.compares((d2(y, μ_1, Σ_1), Rational(25, 4)), ">", (d2(y, μ_2, Σ_2), 1), "and so does y")
    ratio = log(Rational(5, 2)) - Rational(7, 24)
    sheet.compares((log_density_ratio(), ratio), ">", None, "but the log densities put x in class 1")
    q_1 = named("q_1(x)", discriminants.qda_score(x, μ_1, Σ_1, π_1))
    q_2 = named("q_2(x)", discriminants.qda_score(x, μ_2, Σ_2, 1 - π_1))
    edge = sqrt(Rational(24, 7) * log(Rational(5, 2)))
    sheet.is_positive_when(q_1 - q_2, x, "<", edge, "QDA picks class 1 this near the mean")
    return sheet


@example("What correlation and priors do")
def priors_move_the_boundary() -> Sheet:
    """A counterexample: with unequal priors, LDA need not pick the mean that is nearest in Mahalanobis distance."""
    sheet = Sheet(2, x=[2, 2], μ_1=[0, 0], μ_2=[3, 0], Σ=CORRELATED, π_2=[Rational(3, 4)])
    gap = δ(μ_2, π_2) - δ(μ_1, 1 - π_2)
    sheet.compares((squared_euclidean(x, μ_1), 8), ">", (squared_euclidean(x, μ_2), 5), "Euclidean distance: class 2")
    sheet.compares((d2(x, μ_1), Rational(8, 3)), "<", (d2(x, μ_2), Rational(14, 3)), "Mahalanobis distance: class 1")
    sheet.compares((gap, log(3) - 1), ">", None, "with this prior, LDA picks class 2 all the same")
    sheet.is_positive_when(gap, π_2, ">", E / (1 + E), "that is how large a prior it takes")
    return sheet


@example("Why scaling each feature is not enough")
def correlation_matters() -> Sheet:
    """Two steps of equal length, also in each feature's own deviations, differ in Mahalanobis distance."""
    V = symbol("V", "p", "p")
    sheet = Sheet(2, u=[1, 1], v=[1, -1], μ=[0, 0], Σ=CORRELATED, V=[[2, 0], [0, 2]])
    sheet.compares((squared_euclidean(u, μ), 2), "=", (squared_euclidean(v, μ), 2), "the steps are equally long")
    scaled_u, scaled_v = squared_mahalanobis(u, μ, V), squared_mahalanobis(v, μ, V)
    sheet.compares((scaled_u, 1), "=", (scaled_v, 1), "and still are when scaled by the variances V alone")
    sheet.compares((d2(u, μ), Rational(2, 3)), "<", (d2(v, μ), 2), "but u goes with the correlation, and v against it")
    return sheet


EXAMPLES = [variance_matters, distance_alone_fails, priors_move_the_boundary, correlation_matters]
