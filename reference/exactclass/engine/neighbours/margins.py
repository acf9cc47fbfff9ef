"""Every bound by which a filter discards a row. Each is a pure function, made of + − × / and sqrt.

A filter stores a query as floats x and a row as floats z. Their true images x* and z* in the embedding are within
Euclidean distances r_x and r_z of those, and ‖x‖₂ ≤ ℓ_x, ‖z‖₂ ≤ ℓ_z. The true value d is measured between x* and z*.
There are p features, u is the unit roundoff of the stored floats, and γ_n is as in `balls.floats`.

Range. `vectors.Extent` adds to each radius the floor f of its format, and makes it infinite unless ℓ < 1/f. So no sum
of products of coordinates overflows. An operation that underflows loses under 2^-50·f², so that all those of one
pair lose less than f²/2, given p < 2^40.

The margins are themselves computed in float64, from positive terms. Their callers multiply them by `SAFETY`.
`exactclass prove` runs these functions on symbols, with their callers' counts of roundings.
"""

from typing import TypeAlias

import numpy as np

from ...exact.number import Array

Scalar: TypeAlias = Array | float
# The lemma of `tree_errors` holds up to this.
MOST_TREE_DISTORTION = 1 / 16


def squared_margin(length: Scalar, radius: Scalar, rounding: Scalar, share: Scalar, distortion: Scalar) -> Scalar:
    """Give a point's part e of the margin m = e_x + e_z of a squared Euclidean distance.

    Lemma. Let d be within δ‖x* − z*‖² of ‖x* − z*‖², where δ is the `distortion`. Let s_x and s_z be the computed
    squared lengths, and v the computed dot product of (−2x, 1, s_x − e_x) and (z, s_z − e_z, 1). If `rounding` is a
    γ from γ_(3p+6) to 1/2, and `share` is any ε > 0, then |v + m − d| ≤ m.

    Proof. Write D = ‖x − z‖, r = r_x + r_z and S = ℓ_x² + ℓ_z², so that D² ≤ 2S and 2|x|ᵀ|z| ≤ S.
    1. In v, a term 2x_i·z_i meets up to p + 2 roundings. A term e meets p + 4, and a term x_i² or z_i² meets 2p + 4.
       So |v + m − D²| ≤ γS + γm, and underflow adds less than r_x² + r_z².
    2. |‖x* − z*‖² − D²| ≤ 2Dr + r² ≤ εD² + (1 + 1/ε)r² ≤ 2εS + (2 + 2/ε)(r_x² + r_z²).
    3. δ‖x* − z*‖² ≤ 2δ(ℓ_x + r_x)² + 2δ(ℓ_z + r_z)².
    These add up to γm + (1 − γ)m.
    """
    outer = length + radius
    fixed = (rounding + 2 * share) * length * length + (3 + 2 / share) * radius * radius
    return (fixed + 2 * distortion * outer * outer) / (1 - rounding)


def product_margin(length: Scalar, radius: Scalar, rounding: Scalar, share: Scalar) -> Scalar:
    """Give a point's part e of the margin m = e_x·e_z of a negated inner product d = −x*ᵀz*.

    Lemma. Let v be the computed dot product of (−x, −e_x) and (z, e_z). If `rounding` is a γ ≥ γ_(p+3), and `share`
    is an ε from γ to 1/2, then |v + m − d| ≤ m.

    Proof. A term of v meets up to p + 3 roundings, so |v + m + xᵀz| ≤ γℓ_x·ℓ_z + γm, and underflow adds less than
    r_x·r_z. Also |x*ᵀz* − xᵀz| ≤ r_x·ℓ_z + ℓ_x·r_z + r_x·r_z. Without γm, all this is at most
    ε(ℓ_x + r_x/ε)(ℓ_z + r_z/ε), which is (1 − γ)m.
    """
    return np.sqrt(share / (1 - rounding)) * (length + radius / share)


def norm_margin(length: Scalar, radius: Scalar, rounding: Scalar, factor: Scalar) -> Scalar:
    """Give a point's part e of the margin m = e_x + e_z of a Manhattan or Chebyshev distance d = ‖x* − z*‖.

    Lemma. Let ‖·‖ ≤ c‖·‖₂, where c is the `factor`. Let v be ‖x − z‖ − e_z − e_x as computed, where no term meets
    more than n roundings. If `rounding` is a γ from γ_n to 1/2, then |v + m − d| ≤ m.

    Proof. |v + m − ‖x − z‖| ≤ γ‖x − z‖ + γm ≤ cγ(ℓ_x + ℓ_z) + γm, as sums and differences lose nothing to underflow.
    Also |d − ‖x − z‖| ≤ c(r_x + r_z). These add up to γm + (1 − γ)m.
    """
    return factor * (rounding * length + radius) / (1 - rounding)


def upper_end(lower: Scalar, margin: Scalar) -> Scalar:
    """Bound d from above, given |v + m − d| ≤ m, by which v itself bounds it from below.

    Lemma. If m ≥ 2u|v| for the u of float64, then v + 3m, as computed in float64, is at least d. Each of the three
    margins is that large, since its γ is at least 4u and |v| ≤ (1 + γ)(2m/γ + m) for squares, where γ ≥ 9u, and
    |v| ≤ (1 + γ)(m/γ + m) for the others.

    Proof. d ≤ v + 2m. Forming m, 3m and the sum loses under u|v| + 10um, which is less than the third m.
    """
    return lower + 3 * margin


def tree_errors(
    radius: Scalar, row_radius: Scalar, rounding: Scalar, distortion: Scalar, factor: Scalar
) -> tuple[Scalar, Scalar]:
    """Give the relative error ρ and the absolute error a of the distances from one query, as a tree measures them.

    Here d is a distance, not its square, and within δ‖x* − z*‖ of ‖x* − z*‖. The norm has ‖·‖ ≤ c‖·‖₂.

    Lemma. Let no row's radius exceed `row_radius`. Let t be D = ‖x − z‖ as computed in float64, and `rounding` a
    γ ≥ γ_(p+16). If γ and δ are at most 1/16, then |d − t| ≤ ¾(ρt + a). If t is the computed distance to a box or a
    half-space that holds z, then still d ≥ t − ¾(ρt + a).

    Proof. |t − D| ≤ γD + η, where η < f/16 is the root of what underflow loses. For a box or a half-space,
    t ≤ D + γD + η. And ‖x* − z*‖ is within a/2 of D, so d is within δD + (1 + δ)a/2 of D. Now put
    D ≤ (t + η)/(1 − γ), or for the last claim solve for D from below, and use f ≤ a/2.

    The spare quarter, which is over 8ut + a/4, pays for the roundings here, in the next three functions, and in
    squaring their results: no more than 7 of them act on t.
    """
    return 2 * (rounding + distortion), 2 * factor * (radius + row_radius)


def least_distance(measured: Scalar, relative: Scalar, absolute: Scalar) -> Scalar:
    """Bound d from below, by the lemma of `tree_errors`."""
    return measured * (1 - relative) - absolute


def greatest_distance(measured: Scalar, relative: Scalar, absolute: Scalar) -> Scalar:
    """Bound d from above, by the lemma of `tree_errors`."""
    return measured * (1 + relative) + absolute


def search_radius(kth: Scalar, relative: Scalar, absolute: Scalar) -> Scalar:
    """Given k rows with t ≤ `kth`, bound the t of each of the k nearest rows, and of each box that holds one.

    Such a row has least_distance(t) ≤ d ≤ greatest_distance(kth), and this solves that for t.
    """
    return (greatest_distance(kth, relative, absolute) + absolute) / (1 - relative)
