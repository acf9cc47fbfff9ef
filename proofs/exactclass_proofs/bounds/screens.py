"""The bounds by which a search for neighbours discards a row."""

from collections.abc import Iterator
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np

from exactclass.engine.neighbours import margins
from exactclass.engine.neighbours.kernels import Differences, Kernel, Products, Squares
from exactclass.engine.neighbours.norms import CHEBYSHEV, EUCLIDEAN, MANHATTAN, Norm
from exactclass.engine.neighbours.tree import Tree
from exactclass.engine.vectors import DOUBLE, Format

from ..kernel.terms import ProofError
from ..rounding.lemmas import FLOAT64, PRECISIONS, use
from ..rounding.reals import ONE, Real, variable
from ..rounding.signed import Signed
from ..rounding.sizes import Size
from ..rounding.stand_ins import standing_in
from .bound import Argument, bound
from .symbols import EVERY_WIDTH, FEATURE_BITS, IN_FLOAT64, SMALLEST, count, off_by, python_float, size, vector

_POINTS = (
    "a query x and a row z are stored, with lengths of at most ℓ_x and ℓ_z",
    "their true images x* and z* are within r_x and r_z of them",
    "each ℓ and r is at least half the floor of the format",
)
_LOWER, _UPPER = "the lower bound is at most d", "the upper bound is at least d"
# In a tree, the root of all that underflow can take from a sum of 2^24 squares is below this.
_LOST = Fraction(1, 2**521)


class _Pair:
    """A query and a row, as a kernel sees them."""

    def __init__(self, kind: type[Kernel], form: Format) -> None:
        self.width, self.precision = count(FEATURE_BITS[form]), PRECISIONS[form.dtype]
        self.lengths, self.radii = ([variable(form.floor / 2) for _ in "xz"] for _ in "ℓr")
        made = [vector(form, self.width, *each) for each in zip(self.lengths, self.radii, strict=True)]
        self.points, self.images = zip(*made, strict=True)
        self.kernel: Any = kind.__new__(kind)
        self.kernel.form, self.kernel._width = form, self.width

    def ends(self) -> tuple[Real, Real]:
        """Store both points, and give the kernel's two bounds. Storing a number rounds it to the format."""
        stored, parts = [], [self.kernel.part(points.extent).pinned() for points in self.points]
        for points, part, is_query in zip(self.points, parts, (True, False), strict=True):
            row = np.full((1, 1 + self.kernel.extra_columns), points.mid)
            self.kernel._complete(row, Signed.of(part), is_query)
            stored.append(np.array([[self._converted(each) for each in row[0]]]))
        lower = np.ravel(self.kernel.lower(stored[1], stored[0], np.empty((1, 1), object)))[0]
        return lower.value, self.kernel.upper(lower, *parts).value

    def _converted(self, entry: Signed | int) -> Signed:
        if isinstance(entry, int):
            return Signed(Real.of(entry), Size(abs(entry)), self.precision)
        return entry.astype(self.precision.dtype)


@bound(
    "The screen for Euclidean distances",
    EVERY_WIDTH,
    *(margins.squared_margin, margins.upper_end, Kernel.part, Squares._part, Squares._complete),
)
def euclidean_screen(argument: Argument) -> None:
    """A scan's two bounds enclose a squared distance. Mahalanobis and cosine distances are screened as such."""
    argument.suppose(*_POINTS, "d is within δ‖x* − z*‖² of ‖x* − z*‖², for any δ ≥ 0", "the share ε is positive")
    for form in FEATURE_BITS:
        pair, ε, δ = _Pair(Squares, form), variable(SMALLEST), variable()
        pair.kernel._share, pair.kernel.embedding = python_float(ε), SimpleNamespace(distortion=python_float(δ))
        (lower, upper), (x, z), (ℓx, ℓz), (rx, rz) = pair.ends(), pair.images, pair.lengths, pair.radii
        reach = ℓx + rx + ℓz + rz
        d = (x - z) * (x - z) + off_by(δ * reach * reach)
        # Each hint is a case of 2ab ≤ a² + b².
        hints = [(δ, ℓx + rx - ℓz - rz), (ONE, rx - rz), *((1 / ε, ε * ℓ - r) for ℓ in (ℓx, ℓz) for r in (rx, rz))]
        rounding = pair.precision.gamma(pair.width.value + 2)
        argument.at_most(_LOWER, lower, d, [*hints, (rounding, ℓx - ℓz)])
        argument.at_most(_UPPER, d, upper, [*hints, (2 * rounding, ℓx - ℓz)])


@bound("The screen for inner products", EVERY_WIDTH, margins.product_margin, Products._part, Products._complete)
def inner_product_screen(argument: Argument) -> None:
    """A scan's two bounds enclose a negated inner product."""
    argument.suppose(*_POINTS, "d = −x*ᵀz*", "the kernel's own share is positive and at most 2^-8")
    argument.suppose("`max` gives both points the same ε, which is from its first argument to 2^-7 more")
    for form in FEATURE_BITS:
        pair, excess = _Pair(Products, form), variable(0, 2.0**-7)
        pair.kernel._share = python_float(variable(SMALLEST, 2.0**-8))

        def larger(rounding: Size, share: Size, excess: Real = excess) -> Size:
            if not all((rounding.least + 2.0**-7 - each.most()).is_never_negative() for each in (rounding, share)):
                raise ProofError("an argument of `max` may be above the ε that stands for it")
            return Size(rounding.least + excess)

        with standing_in(max=larger):
            lower, upper = pair.ends()
        x, z = pair.images
        argument.at_most(_LOWER, lower, -x * z)
        argument.at_most(_UPPER, -x * z, upper)


def _norm_facts(norm: Norm, width: Any) -> tuple[Real, Real]:
    """Give a c with ‖·‖ ≤ c‖·‖₂, and count the roundings of a difference, its square if any, and the sum."""
    use("norms")
    if norm is CHEBYSHEV:
        return ONE, ONE
    return (width.root, width.value) if norm is MANHATTAN else (ONE, width.value + 2)


@bound(
    "The screen for Manhattan and Chebyshev distances",
    EVERY_WIDTH,
    *(margins.norm_margin, Differences._part, Differences.lower, Norm.factor, Norm.roundings),
)
def norm_screen(argument: Argument) -> None:
    """A scan's two bounds enclose a Manhattan or a Chebyshev distance."""
    argument.suppose(*_POINTS, "d = ‖x* − z*‖, where ‖·‖₁ ≤ √p‖·‖₂ and ‖·‖∞ ≤ ‖·‖₂")
    argument.suppose("`Norm.table` rounds each difference once, and then adds them up or takes the largest")
    for form in FEATURE_BITS:
        for norm in MANHATTAN, CHEBYSHEV:
            pair = _Pair(Differences, form)
            factor, roundings = _norm_facts(norm, pair.width)
            reach = factor * sum(pair.lengths)
            distance = off_by(reach)
            measured = Signed(distance + off_by(pair.precision.gamma(roundings) * reach), None, pair.precision)

            def table(left: Any, right: Any, out: Any, measured: Signed = measured, pair: _Pair = pair) -> None:
                stored = [[entry.value.numerator for entry in each.ravel()] for each in (left, right)]
                if stored != [[points.mid.value.numerator] for points in pair.points]:
                    raise ProofError("something other than the query and the row is measured")
                out[...] = measured

            measuring = SimpleNamespace(table=table, factor=norm.factor, roundings=norm.roundings)
            pair.kernel.embedding = SimpleNamespace(norm=measuring)
            lower, upper = pair.ends()
            d = distance + off_by(factor * sum(pair.radii))
            argument.at_most(_LOWER, lower, d)
            argument.at_most(_UPPER, d, upper)


def _trees() -> Iterator[tuple[Any, Any, Any, Any]]:
    """Yield for each norm a tree, the errors of a query, and the least and most d of a row at a measured distance."""
    for norm in EUCLIDEAN, MANHATTAN, CHEBYSHEV:
        width, r, r0 = count(FEATURE_BITS[DOUBLE]), variable(DOUBLE.floor / 2), variable()
        δ = variable(0, margins.MOST_TREE_DISTORTION)
        tree: Any = Tree.__new__(Tree)
        points = vector(DOUBLE, width, variable(), r)[0]
        tree._embedding = SimpleNamespace(of_queries=lambda *_, points=points: points, distortion=python_float(δ))
        tree._norm, tree._row_radius = norm, python_float(r0)
        located, relative, absolute = tree._located(SimpleNamespace(width=width))
        if not isinstance(located, Signed) or (located.value - points.mid.value).numerator:
            raise ProofError("something other than the query is measured")
        factor, roundings = _norm_facts(norm, width)
        # With D = ‖x − z‖, ‖x* − z*‖ is within this offset of D.
        γ, offset = FLOAT64.gamma(roundings), factor * (r + r0)

        def least(t: Real, γ: Real = γ, offset: Real = offset, δ: Real = δ) -> Real:
            return ((t - _LOST) / (1 + γ) - offset) * (1 - δ)

        def most(t: Real, γ: Real = γ, offset: Real = offset, δ: Real = δ) -> Real:
            return ((t + _LOST) / (1 - γ) + offset) * (1 + δ)

        yield tree, (relative, absolute), least, most


@bound(
    "The screen of a tree",
    IN_FLOAT64,
    *(margins.tree_errors, margins.least_distance, margins.greatest_distance, margins.search_radius, Tree._located),
)
def tree_screen(argument: Argument) -> None:
    """A tree's two bounds enclose a distance, and no row beyond its search radius is among the k nearest."""
    argument.suppose(
        "a query x is stored with a radius of at least half the floor",
        "each row z has a radius of at most the tree's",
        "d is within δ‖x* − z*‖ of ‖x* − z*‖, where δ is at most a tree's limit, and ‖·‖ ≤ c‖·‖₂ for c = 1 or √p",
        "`Norm.of` rounds each difference and each square once, and then adds them up or takes the largest",
    )
    u = FLOAT64.unit
    for tree, errors, least, most in _trees():
        t = variable()
        distance = tree._root(size(t * t, root=t) if tree._norm.is_squared else size(t))
        shipped: Any = margins
        lower = shipped.least_distance(Signed.of(distance), *errors).value
        upper = shipped.greatest_distance(distance, *errors).value
        radius = shipped.search_radius(distance, *errors).value
        # The room is for rounding the square of a bound, and for the radius its root as well.
        argument.at_most(f"{_LOWER}, with room to square it", lower * (1 + u) + _LOST, least(t))
        argument.at_most(f"{_UPPER}, with room to square it", most(t), upper * (1 - u) - _LOST)
        beyond = least(radius * (1 - 3 * u) - _LOST)
        argument.at_most("a row that measures beyond the radius is further than the k-th", most(t) + _LOST, beyond)
