"""Worked examples. SymPy derives each value by running the shipped formulas on the given numbers."""

from sympy import E, Matrix, Rational, exp, log, pi, sqrt

from exactclass.formulas import bayes, discriminants, estimation
from exactclass.formulas.distances import cosine_distance, distance, squared_euclidean, squared_mahalanobis
from exactclass.formulas.whitening import map_between, mapped_covariance, whitened

from ..checks.worked import Sheet, coordinates, example
from ..kernel.terms import Term, det, inv, named, ones, symbol
from .notation import Σ, d2, x, y, δ, μ

μ_1, μ_2, π_1, π_2 = symbol("μ_1", "p"), symbol("μ_2", "p"), symbol("π_1"), symbol("π_2")
Σ_1, Σ_2 = symbol("Σ_1", "p", "p"), symbol("Σ_2", "p", "p")
NARROW, WIDE, CORRELATED = [Rational(36, 25)], [9], [[2, 1], [1, 2]]
INVERSE = Matrix([[2, -1], [-1, 2]]) / 3


def log_density_ratio() -> Term:
    return named("ℓ_1(x)", bayes.log_density(x, μ_1, Σ_1)) - named("ℓ_2(x)", bayes.log_density(x, μ_2, Σ_2))


@example("Why variance matters")
def variance_matters() -> Sheet:
    """The mean that is nearer by the ruler can be further in standard deviations, and less likely."""
    sheet = Sheet(1, x=[1], μ_1=[5], Σ_1=NARROW, μ_2=[-5], Σ_2=WIDE)
    sheet.works_out(x - μ_1, [-4], "the deviation from class 1")
    sheet.works_out(x - μ_2, [6], "and from class 2")
    to_1, to_2 = distance(squared_euclidean(x, μ_1)), distance(squared_euclidean(x, μ_2))
    sheet.compares((to_1, 4), "<", (to_2, 6), "Euclidean distance picks class 1")
    sheet.works_out(inv(Σ_1), [Rational(25, 36)], "one over the variance of class 1")
    sheet.works_out(inv(Σ_2), [Rational(1, 9)], "and of class 2")
    sheet.compares((d2(x, μ_1, Σ_1), Rational(100, 9)), ">", (d2(x, μ_2, Σ_2), 4), "standardised, it is class 2")
    sheet.works_out((d2(x, μ_1, Σ_1) - d2(x, μ_2, Σ_2)) / 2, [Rational(32, 9)], "half the gap in d²")
    sheet.works_out((det(Σ_2) / det(Σ_1)).sqrt(), [Rational(5, 2)], "class 1 has a peak this many times as high")
    ratio = log(Rational(5, 2)) - Rational(32, 9)
    sheet.compares((log_density_ratio(), ratio), "<", None, "and the density also favours class 2")
    return sheet


@example("Why the density has its constant")
def density_adds_up_to_one() -> Sheet:
    """With 2π and the determinant in it, the density has total 1, and the mean and the variance that it was given."""
    sheet, f = Sheet(1, x=[1], μ=[0], Σ=WIDE), named("f(x)", bayes.density(x, μ, Σ))
    sheet.works_out(d2(x, μ), [Rational(1, 9)], "x is a third of a standard deviation from the mean")
    sheet.works_out(f, [exp(Rational(-1, 18)) / (3 * sqrt(2 * pi))], "the density there")
    sheet.integrates_to(f, x, 1, "the total probability")
    sheet.integrates_to(x * f, x, 0, "the mean")
    sheet.integrates_to(squared_euclidean(x, μ) * f, x, 9, "the variance")
    return sheet


@example("Where minimum distance fails")
def distance_alone_fails() -> Sheet:
    """With equal means the wider class is nearer, though the narrower is likelier near the mean."""
    sheet = Sheet(1, x=[1], y=[3], μ_1=[0], Σ_1=NARROW, μ_2=[0], Σ_2=WIDE, π_1=[Rational(1, 2)])
    sheet.works_out(
        inv(Σ_1), [Rational(25, 36)], "both means are 0, so for class 1, d² is this times the point squared"
    )
    sheet.works_out(inv(Σ_2), [Rational(1, 9)], "and for class 2 it is this times the point squared")
    sheet.compares((d2(x, μ_1, Σ_1), Rational(25, 36)), ">", (d2(x, μ_2, Σ_2), Rational(1, 9)), "x goes to class 2")
    sheet.compares((d2(y, μ_1, Σ_1), Rational(25, 4)), ">", (d2(y, μ_2, Σ_2), 1), "and so does y")
    sheet.works_out((det(Σ_2) / det(Σ_1)).sqrt(), [Rational(5, 2)], "class 2 is spread this many times thinner")
    sheet.works_out((d2(x, μ_1, Σ_1) - d2(x, μ_2, Σ_2)) / 2, [Rational(7, 24)], "half the gap in d² at x")
    ratio = log(Rational(5, 2)) - Rational(7, 24)
    sheet.compares((log_density_ratio(), ratio), ">", None, "so the log densities put x in class 1")
    t = symbol("x_any", "p")
    q_1 = named("q_1(x_any)", discriminants.qda_score(t, μ_1, Σ_1, π_1))
    q_2 = named("q_2(x_any)", discriminants.qda_score(t, μ_2, Σ_2, 1 - π_1))
    edge = sqrt(Rational(24, 7) * log(Rational(5, 2)))
    sheet.is_positive_when(q_1 - q_2, t, "<", edge, "QDA picks class 1 up to this boundary")
    return sheet


@example("Why pooling the covariance matters")
def pooling_matters() -> Sheet:
    """A few samples can make one class look narrow by chance. It then loses even points that lie behind it.

    One covariance, pooled from all the samples, is steadier and puts the boundary between the means.
    """
    sheet = Sheet(1, class_size=3, X_1=[[-1, 0, 1]], X_2=[[4, 10, 16]], x=[-3], π_1=[Rational(1, 2)])
    samples, count = {k: symbol(f"X_{k}", "p", "N_k") for k in (1, 2)}, named("N_k", ones("N_k").total())
    means = {k: named(f"μ_{k}", estimation.mean(X, count)) for k, X in samples.items()}
    scatters = {k: named(f"S_{k}", estimation.scatter(X, means[k])) for k, X in samples.items()}
    own = {k: named(f"Σ_{k}", estimation.covariance(S, count)) for k, S in scatters.items()}
    pooled = named("Σ", estimation.covariance(scatters[1] + scatters[2], 2 * count))
    for k, mean, scatter, variance in (1, 0, 2, Rational(2, 3)), (2, 10, 72, 24):
        sheet.works_out(means[k], [mean], f"the mean of class {k}")
        sheet.works_out(scatters[k], [scatter], "its scatter")
        sheet.works_out(own[k], [variance], "and its own variance")
    to_1, to_2 = (squared_mahalanobis(x, means[k], own[k]) for k in (1, 2))
    sheet.compares((to_1, Rational(27, 2)), ">", (to_2, Rational(169, 24)), "x is behind class 1, yet nearer class 2")
    q_1 = named("q_1(x)", discriminants.qda_score(x, means[1], own[1], π_1))
    q_2 = named("q_2(x)", discriminants.qda_score(x, means[2], own[2], 1 - π_1))
    sheet.compares((q_1 - q_2, log(6) - Rational(155, 48)), "<", None, "and QDA picks class 2 as well")
    sheet.works_out(pooled, [Rational(37, 3)], "the pooled variance")
    to_1, to_2 = (d2(x, means[k], pooled) for k in (1, 2))
    sheet.compares((to_1, Rational(27, 37)), "<", (to_2, Rational(507, 37)), "by that, x is nearer class 1")
    gap, (x_1,) = δ(means[2], 1 - π_1, x, pooled) - δ(means[1], π_1, x, pooled), coordinates(1)
    sheet.vanishes_on(gap, x, Rational(30, 37) * (x_1 - 5), "the boundary of LDA is at 5, halfway between the means")
    return sheet


def two_classes(**more: object) -> Sheet:
    return Sheet(2, 1, x=[2, 2], μ_1=[0, 0], μ_2=[3, 0], Σ=CORRELATED, **more)


def two_distances(**priors: object) -> Sheet:
    sheet = two_classes(**priors)
    sheet.works_out(x - μ_1, [2, 2], "the deviation from class 1")
    sheet.works_out(x - μ_2, [-1, 2], "and from class 2")
    sheet.compares((squared_euclidean(x, μ_1), 8), ">", (squared_euclidean(x, μ_2), 5), "Euclidean distance: class 2")
    sheet.works_out(inv(Σ), INVERSE, "swap the diagonal, negate the rest, and divide by det Σ = 3")
    sheet.works_out(
        inv(Σ) @ (x - μ_1), [Rational(2, 3), Rational(2, 3)], "d² is the dot product of the deviation with this"
    )
    sheet.works_out(inv(Σ) @ (x - μ_2), [Rational(-4, 3), Rational(5, 3)], "and the same for class 2")
    sheet.compares((d2(x, μ_1), Rational(8, 3)), "<", (d2(x, μ_2), Rational(14, 3)), "Mahalanobis distance: class 1")
    return sheet


@example("Scores and distances by hand")
def scores_by_hand() -> Sheet:
    """With equal priors, the scores pick the class that Mahalanobis distance picks. Euclidean distance need not."""
    sheet = two_distances(π_1=[Rational(1, 2)], π_2=[Rational(1, 2)])
    sheet.works_out(inv(Σ) @ μ_2, [2, -1], "what the score of class 2 multiplies x by; for class 1 it is 0")
    sheet.works_out(δ(μ_1, π_1), [-log(2)], "only the log of the prior is left")
    sheet.works_out(δ(μ_2, π_2), [-1 - log(2)], "2 from the first term, −3 from the second, and the log of the prior")
    by_distance = (d2(x, μ_2) - d2(x, μ_1)) / 2
    sheet.compares((δ(μ_1, π_1) - δ(μ_2, π_2), 1), "=", (by_distance, 1), "class 1 wins, by the same margin")
    return sheet


@example("Two whitenings by hand")
def whitenings_by_hand() -> Sheet:
    """Two whitenings send the same points to different places, and leave them the same distances apart."""
    a, b, turn = 1 / sqrt(2), 1 / sqrt(6), Matrix([[sqrt(3), 1], [-1, sqrt(3)]]) / 2
    sheet = two_classes(W_1=[[a, 0], [-b, 2 * b]], W_2=[[b, b], [-a, a]])
    W_1, W_2 = symbol("W_1", "p", "p"), symbol("W_2", "p", "p")
    for W, of_x, of_mean in (W_1, [2 * a, 2 * b], [3 * a, -3 * b]), (W_2, [4 * b, 0], [3 * b, -3 * a]):
        sheet.works_out(mapped_covariance(W, Σ), [[1, 0], [0, 1]], f"{W.label} whitens Σ")
        sheet.works_out(whitened(W, x), of_x, "where it sends the point")
        sheet.works_out(whitened(W, μ_2), of_mean, "and the mean of class 2; that of class 1 stays at 0")
        to_1, to_2 = (squared_euclidean(whitened(W, x), whitened(W, mean)) for mean in (μ_1, μ_2))
        sheet.compares((to_1, Rational(8, 3)), "<", (to_2, Rational(14, 3)), "so class 1 is nearer")
    sheet.compares((d2(x, μ_1), Rational(8, 3)), "<", (d2(x, μ_2), Rational(14, 3)), "where LDA picked class 1")
    sheet.works_out(named("Q", map_between(W_1, W_2)), turn, "the whitenings differ by a turn of 30°")
    return sheet


@example("What correlation and priors do")
def priors_move_the_boundary() -> Sheet:
    """A counterexample: with unequal priors, LDA need not pick the mean that is nearest in Mahalanobis distance."""
    sheet = two_distances(π_2=[Rational(3, 4)])
    weights, offset = discriminants.boundary(μ_2, μ_1, Σ, π_2, 1 - π_2)
    sheet.works_out(named("w", weights), [2, -1], "the priors have no part in this")
    sheet.works_out(named("b", offset), [log(3) - 3], "they only add the log of their ratio here")
    gap, (x_1, x_2) = δ(μ_2, π_2) - δ(μ_1, 1 - π_2), coordinates(2)
    sheet.vanishes_on(gap, x, 2 * x_1 - x_2 + log(3) - 3, "the boundary wᵀx + b = 0, in the coordinates of x")
    sheet.compares((gap, log(3) - 1), ">", None, "at the given x, LDA picks class 2 all the same")
    sheet.is_positive_when(gap, π_2, ">", E / (1 + E), "that is how large a prior it takes")
    return sheet


@example("Why scaling each feature is not enough")
def correlation_matters() -> Sheet:
    """Two steps of equal length, also in each feature's standard deviations, differ in Mahalanobis distance."""
    V = symbol("V", "p", "p")
    sheet = Sheet(2, x=[1, 1], y=[1, -1], μ=[0, 0], Σ=CORRELATED, V=[[2, 0], [0, 2]])
    sheet.compares((squared_euclidean(x, μ), 2), "=", (squared_euclidean(y, μ), 2), "the steps are equally long")
    scaled_x, scaled_y = squared_mahalanobis(x, μ, V), squared_mahalanobis(y, μ, V)
    sheet.compares((scaled_x, 1), "=", (scaled_y, 1), "and still are when scaled by the variances V alone")
    sheet.works_out(inv(Σ), INVERSE, "swap the diagonal, negate the rest, and divide by det Σ = 3")
    sheet.works_out(inv(Σ) @ (x - μ), [Rational(1, 3), Rational(1, 3)], "this shortens a step with the correlation")
    sheet.works_out(inv(Σ) @ (y - μ), [1, -1], "but not one against it")
    sheet.compares((d2(x, μ), Rational(2, 3)), "<", (d2(y, μ), 2), "multiply each by its step")
    return sheet


@example("Cosine distance is no metric")
def cosine_has_short_cuts() -> Sheet:
    """A counterexample to the triangle inequality: under cosine distance, a detour can be shorter."""
    sheet, via = Sheet(2, x=[1, 0], x_via=[1, 1], y=[0, 1]), symbol("x_via", "p")
    direct, first, second = (
        named(f"d_cos({start.label}, {end.label})", cosine_distance(start, end))
        for start, end in ((x, y), (x, via), (via, y))
    )
    sheet.compares((direct, 1), ">", (first + second, 2 - sqrt(2)), "a right angle costs more than its two halves")
    return sheet


EXAMPLES = [
    variance_matters,
    correlation_matters,
    density_adds_up_to_one,
    distance_alone_fails,
    pooling_matters,
    scores_by_hand,
    whitenings_by_hand,
    priors_move_the_boundary,
    cosine_has_short_cuts,
]
