"""Two facts about LDA, checked in SymPy on the formulas that exactclass ships: `python proofs/sympy_checks.py`.

1. The class with the highest LDA score is the one at the least Mahalanobis distance, once that allows for its prior.
2. After whitening, Mahalanobis distance is Euclidean distance, and it does not matter which whitening is used.

Every entry below is a symbol, so each check holds for all data with three features. `exactclass prove` has the same
results for any number of features, as score-distance-equivalence, whitened-distance and whitening-invariance.
"""

import sys

import sympy
from sympy import Quaternion, Symbol, symbols

from exactclass.formulas import discriminants, distances, whitening


class Matrix(sympy.ImmutableMatrix):  # type: ignore[misc]
    """A SymPy matrix with the few methods that the formulas call. A point is a column, and a number is 1 × 1."""

    def dot(self, other: "Matrix") -> "Matrix":
        return Matrix(other.T @ self)

    def solve(self, columns: "Matrix") -> "Matrix":
        return Matrix(self.inv() @ columns)

    def log(self) -> "Matrix":
        return Matrix(self.applyfunc(sympy.log))

    def identity(self) -> "Matrix":
        return Matrix(sympy.eye(self.rows))


def check(claim: str, left: Matrix, right: sympy.Basic) -> None:
    """Write the difference of two sides as one fraction, and stop unless its numerator multiplies out to 0."""
    for difference in left - right:
        if sympy.expand(sympy.numer(sympy.together(difference))) != 0:
            sys.exit(f"FAILED: {claim}")
    print(f"  holds: {claim}")


x = Matrix(symbols("x1 x2 x3"))  # a point to classify
μ = Matrix(symbols("μ1 μ2 μ3"))  # the mean of a class
I = Matrix(sympy.eye(3))


def score_and_distance_agree() -> None:
    print("The LDA score and the Mahalanobis distance")
    σ11, σ12, σ13, σ22, σ23, σ33 = symbols("σ11 σ12 σ13 σ22 σ23 σ33")
    Σ = Matrix([[σ11, σ12, σ13], [σ12, σ22, σ23], [σ13, σ23, σ33]])  # the covariance that all classes share
    π = Matrix([Symbol("π", positive=True)])  # the prior of the class

    # What exactclass computes.
    weights, offset = discriminants.lda_coefficients(μ, Σ, π)
    δ = discriminants.linear_function(x, weights, offset)
    d2 = distances.squared_mahalanobis(x, μ, Σ)
    penalised = discriminants.lda_distance_form(x, μ, Σ, π)

    # Those are the formulas of the textbook.
    check("the score is δ = xᵀΣ⁻¹μ − ½μᵀΣ⁻¹μ + log π", δ, x.T @ Σ.inv() @ μ - μ.T @ Σ.inv() @ μ / 2 + π.log())
    check("the squared distance is d² = (x − μ)ᵀΣ⁻¹(x − μ)", d2, (x - μ).T @ Σ.inv() @ (x - μ))
    check("the penalised distance is ½d² − log π", penalised, d2 / 2 - π.log())

    # The right side has neither μ nor π in it, so it is the same for every class. A class whose score is higher by some
    # amount therefore has a penalised distance that is lower by just that amount.
    check("δ + (½d² − log π) = ½xᵀΣ⁻¹x, whatever the class", δ + penalised, x.T @ Σ.inv() @ x / 2)


def any_whitening_will_do() -> None:
    print("Whitening")
    # Every positive definite covariance is LLᵀ for some lower triangular L (Cholesky).
    l11, l21, l22, l31, l32, l33 = symbols("l11 l21 l22 l31 l32 l33")
    L = Matrix([[l11, 0, 0], [l21, l22, 0], [l31, l32, l33]])
    Σ = L @ L.T
    d2 = distances.squared_mahalanobis(x, μ, Σ)

    # If WΣWᵀ = I, then WL times its own transpose is I. So W is QL⁻¹, where Q is orthogonal. In three dimensions, every
    # orthogonal matrix is the rotation by some quaternion a + bi + cj + dk, or minus that, which also mirrors.
    rotation = Matrix(Quaternion(*symbols("a b c d", real=True)).to_rotation_matrix())
    for name, Q in ("rotated", rotation), ("rotated and mirrored", -rotation):
        W = Q @ L.inv()
        print(f" W is L⁻¹, {name}")
        check("W whitens: WΣWᵀ = I", whitening.mapped_covariance(W, Σ), I)
        check("the map from the whitening L⁻¹ to W is Q", whitening.map_between(L.inv(), W), Q)

        # The right side has no W in it, so every whitening gives the same distances, and so the same nearest mean.
        by_ruler = distances.squared_euclidean(whitening.whitened(W, x), whitening.whitened(W, μ))
        check("‖Wx − Wμ‖² = d², whatever the whitening", by_ruler, d2)


if __name__ == "__main__":
    score_and_distance_agree()
    any_whitening_will_do()
