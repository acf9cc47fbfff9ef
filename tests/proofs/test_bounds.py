"""The proofs of the error bounds run the shipped code, and fail when it is weakened."""

import pytest

from exactclass.engine import frames, vectors
from exactclass.engine.balls import expansion, float_ball, floating, floats
from exactclass.engine.balls.expansion import Expansion
from exactclass.engine.balls.float_ball import FloatBall
from exactclass.engine.balls.floating import Floating
from exactclass.engine.balls.long_ball import LongBall
from exactclass.engine.gaussian import cholesky, filters, moments
from exactclass.engine.gaussian.scores import Linear
from exactclass.engine.gaussian.whitener import Refinement, Whitener, dense, of_low_rank, on_range
from exactclass.engine.neighbours import embeddings, kernels, margins
from exactclass.engine.neighbours.norms import Norm
from exactclass.engine.neighbours.tree import Tree
from exactclass_proofs.bounds import BOUNDS, expansions
from exactclass_proofs.bounds.inventory import plain
from exactclass_proofs.kernel.terms import ProofError
from exactclass_proofs.results import CATALOGUE, checked
from tests.proofs.mutating import codes_run_by, rewrite

MOVED = "unrepeated(self.radius) + unrepeated(other.radius)"
# A proof, a function that it runs, a piece of that function, and a weaker one.
WEAKENED = [
    ("gamma-is-large-enough", floats.gamma, "1 - 2 * first_order", "1 - first_order"),
    ("ball-arithmetic", FloatBall.plus, MOVED, "self.radius"),
    ("ball-arithmetic", FloatBall.times, "(abs(other.mid) + other.radius)", "abs(other.mid)"),
    ("ball-products", FloatBall.product, "radius * (1 + rounding)", "radius"),
    ("ball-products", FloatBall.product, "gamma(self.shape[-1])", "gamma(8)"),
    ("ball-products", FloatBall.total, "radius * (1 + rounding)", "radius"),
    ("ball-reciprocal", FloatBall.reciprocal, "(size - self.radius)", "size"),
    ("ball-root", FloatBall.sqrt, "self.radius / root", "self.radius / root * 0.99"),
    ("ball-root", FloatBall.sqrt, "np.sqrt(self.radius)", "np.sqrt(self.radius) * 0.99"),
    ("ball-ends", Floating.bounds, " + 2 * UNIT * abs(first)", ""),
    ("ball-ends", Floating.magnitude, "_reach(0)", "_reach(1)"),
    ("ball-ends", Floating.blurred, "exponent))", "exponent - 1))"),
    ("ball-ends", Floating.blurred, ".max(axis=-2, keepdims=True, initial=0)", ""),
    ("ball-conversions", FloatBall.of, "_reach(1)", "_reach(2)"),
    ("ball-conversions", Floating.scaled, "raised(times", "(times"),
    ("ball-conversions", FloatBall.between, "raised(", "("),
    ("ball-conversions", frames._rounded_once, " + 2 * SMALLEST", ""),
    ("expansion-arithmetic", Expansion.gathered, "gamma(len(left_over) + 4)", "0.0"),
    ("expansion-arithmetic", Expansion.gathered, "tiers[count:]", "tiers[count + 1 :]"),
    ("expansion-arithmetic", Expansion.times, "(other_size + other.radius)", "other_size"),
    ("expansion-arithmetic", Expansion.times, "gamma(2 * len(small))", "gamma(1)"),
    ("expansion-reciprocal", Expansion.reciprocal, "2 * guess", "1.99 * guess"),
    ("expansion-reciprocal", Expansion.reciprocal, "<= 0.5", "<= 0.6"),
    ("expansion-root", Expansion.sqrt, "2 * (size", "1.99 * (size"),
    ("sliced-products", Expansion._columns, "len(terms) * 2.0", "2.0"),
    ("sliced-products", Expansion._columns, "(largest + radius) *", "largest *"),
    ("sliced-products", Expansion._contracted, "depth * left.digits.bound", "left.digits.bound"),
    ("sliced-products", Expansion._contracted, "(1 + error)", "1"),
    ("long-balls", LongBall._rescaled, "+ 2", "+ 1"),
    ("long-balls", LongBall.product, " + other.radius).sum", ").sum"),
    ("long-balls", LongBall._monotonic, " + 1 + error", " + error"),
    ("ball-exponential", Floating._exponential, "size * 2 /", "size * 1.99 /"),
    ("ball-exponential", Floating._exponential, "power > 2", "power > 3"),
    ("ball-exponential", Floating._exponential, " + exponent)", ")"),
    ("ball-exponential", Floating.exp, "bounds()[1]", "bounds()[1] - 9"),
    ("ball-exponential", Floating.exp, "_LEAST_POWER + exponent", "_LEAST_POWER"),
    ("ball-logarithm", Floating._added_to_log, "size * size", "size * size * 0.99"),
    ("ball-logarithm", Floating.log1p, " + self * less_one", ""),
    ("table-of-powers", floating._powers, "fixed_exp(step, fine)", "fixed_exp(step + (step >> 50), fine)"),
    ("vector-products", vectors.length_from_squares, " + form.floor", ""),
    ("vector-products", vectors.length_from_squares, "gamma(terms, form.unit)", "gamma(terms)"),
    ("vector-products", vectors.product_error, "(left.length + left.radius)", "left.length"),
    ("rows-in-a-frame", frames.Frame.vectors, "gamma(3,", "gamma(1,"),
    ("rows-in-a-frame", frames.Frame.vectors, " + 2 * SMALLEST", ""),
    ("rows-in-a-frame", frames.Frame.vectors, "table.width, form", "8, form"),
    ("rows-in-a-frame", frames.Frame.columns, "_rounded_once(floats)", "enclose(floats, bits)"),
    ("affine-maps", filters.Affine.of, "(matrix.shape[-1] + 1) + 1", "2"),
    ("affine-maps", filters.Affine.__call__, "gamma(width + 1)", "gamma(width)"),
    ("affine-maps", filters.Affine.__call__, "length + 1", "length"),
    ("label-filters", filters.squared_lengths, "gamma(terms)", "gamma(8)"),
    ("label-filters", filters.linear_scores, "0], errors", "0], errors * 0.99"),
    ("float-moments", moments._of_differences, " * np.sqrt(count)", ""),
    ("float-moments", moments._of_differences, "gamma(2)", "gamma(1)"),
    ("float-moments", moments.Sample._float_moments, "longest + block_count ", "longest + 1 "),
    (
        "float-moments",
        moments.Sample._float_moments,
        "(features, others,",
        "(features, Extent(others.length, others.length),",
    ),
    ("verified-whitening", cholesky.norm_bits, ".max(), 0", ".max() + 1, 0"),
    ("verified-whitening", cholesky.Cholesky._in_floats, "(lower, bits)", "(lower, bits + 1)"),
    ("verified-whitening", cholesky.Cholesky._in_floats, "_excess(lower, FIRST)", "_excess(lower, FIRST).midpoint()"),
    ("verified-whitening", cholesky._improved, " - step.T", " - step"),
    ("verified-whitening", cholesky._improved, "known < 1", "known < 0"),
    ("verified-whitening", cholesky._improved, ".replaced(is_above, 0)", ""),
    ("whitener-solves", Whitener.squared_distances, "1 - self.excess_bits", "-self.excess_bits"),
    ("whitener-solves", Whitener.solve, ".blurred(1 - self.excess_bits)", ""),
    ("whitener-solves", dense, "factor.bits", "factor.lower.bits"),
    ("whitener-solves", of_low_rank, "inner.bits", "inner.lower.bits"),
    ("whitener-solves", on_range, "factor.bits", "bits"),
    ("whitener-determinant", cholesky.Factor.log_det, "1 - self.bits", "-self.bits"),
    ("refined-solves", Refinement.solve, "guess + step.midpoint()", "guess + step"),
    ("scores-by-residuals", Linear._by_residuals, " + weights.dot(residuals)", ""),
    ("mapped-points", embeddings._Mapped.of_rows, "moved.extent.radius + ", ""),
    ("whitened-points", embeddings.Whitened.__init__, "1 - min", "-min"),
    ("unit-vectors", embeddings.Directions._images, "2 * (1 + rounding)", "2"),
    ("unit-vectors", embeddings.Directions._images, "rows.width + 4", "rows.width"),
    ("euclidean-screen", margins.squared_margin, "2 / share", "1.99 / share"),
    ("euclidean-screen", margins.squared_margin, "2 * distortion", "1.99 * distortion"),
    ("euclidean-screen", margins.upper_end, "3 * margin", "1.99 * margin"),
    ("euclidean-screen", kernels.Squares._part, "3 * self._width + 6", "2 * self._width + 6"),
    ("euclidean-screen", kernels.Kernel.part, " * SAFETY", ""),
    ("inner-product-screen", kernels.Products._part, "self._width + 3", "self._width"),
    ("inner-product-screen", margins.product_margin, "radius / share", "radius"),
    ("norm-screen", Norm.factor, "MANHATTAN", "CHEBYSHEV"),
    ("norm-screen", kernels.Differences._part, " + 3", " + 1"),
    ("tree-screen", Tree._located, "gamma(width + 16)", "gamma(16)"),
    ("tree-screen", margins.tree_errors, " + row_radius)", ")"),
    ("tree-screen", margins.search_radius, " / (1 - relative)", ""),
]

# Changes that make the code unsound, and that a symbol or a stand-in would hide if it were not faithful to NumPy.
SUM = "return self.around(self.mid + other.mid,"
DISGUISED = [
    ("ball-arithmetic", FloatBall.plus, MOVED, f"np.where(self.radius == 1, 0, {MOVED})"),
    ("ball-arithmetic", FloatBall.plus, MOVED, f"np.where(self.mid == other.mid, 0, {MOVED})"),
    ("ball-arithmetic", FloatBall.plus, MOVED, f"np.where(self.radius - other.radius < 0, 0, {MOVED})"),
    ("ball-arithmetic", FloatBall.plus, MOVED, f"np.where(~(self.radius < np.inf), {MOVED}, 0)"),
    ("ball-arithmetic", FloatBall.plus, MOVED, f"{MOVED} if other.radius.any() else 0"),
    ("ball-arithmetic", FloatBall.plus, MOVED, "self.radius[:1] + other.radius"),
    ("ball-arithmetic", FloatBall.plus, SUM, "mid = self.mid; mid += other.mid; return self.around(mid,"),
    ("ball-arithmetic", FloatBall.plus, SUM, f"radius = self.radius; radius += other.radius; {SUM}"),
    ("ball-arithmetic", FloatBall.plus, SUM, "a = b = self.mid + other.mid; b += self.mid; return self.around(a,"),
    ("ball-products", FloatBall.product, "(self.radius).any()", "(other.radius).any()"),
    ("ball-products", FloatBall.total, "self.radius).sum(axis=-2, keepdims=True)", "self.radius) * self.shape[-2]"),
    ("expansion-reciprocal", Expansion.reciprocal, "self * guess", "self.midpoint() * guess"),
    ("expansion-root", Expansion.sqrt, "(self - root", "(self.midpoint() - root"),
    ("vector-products", vectors.length_from_squares, "np.float64", "np.float32"),
    ("rows-in-a-frame", frames.Frame.vectors, "dtype=np.float64", "dtype=np.float32"),
    ("rows-in-a-frame", frames.Frame.vectors, "table.width, form)", "table.width)"),
    ("label-filters", filters.squared_lengths, "->gj", "->gi"),
    ("float-moments", moments.Sample._float_moments, "max(longest, len(shifted))", "len(shifted)"),
    ("float-moments", moments.Sample._float_moments, "max(longest, len(shifted))", "longest or len(shifted)"),
    ("float-moments", moments.Sample._float_moments, "abs(self.centres).max(axis=0)", "abs(self.centres.min(axis=0))"),
    ("float-moments", moments.Sample._float_moments, "abs(self.centres).max(axis=0)", "abs(self.centres[-1])"),
    ("float-moments", moments.Sample._float_moments, "(features, others,", "(features, features,"),
    ("float-moments", moments.Sample._float_moments, "sum_errors[:, :, 0].T", "sum_errors[0]"),
    ("whitener-solves", Whitener.solve, "self.matrix.T @ images[-1]", "(self.matrix.T @ images[-1])"),
    ("inner-product-screen", kernels.Products._part, "self._share)", "self._share * 2**20)"),
    ("norm-screen", kernels.Differences.lower, "rows.T[:-1]", "queries.T[:-1]"),
    ("tree-screen", Tree._located, "is_bounded, points.mid.T, 0", "is_bounded, 0, points.mid.T"),
]


@pytest.fixture(autouse=True)
def few_terms(monkeypatch):
    """Long expansions are slow to prove, and the test of the whole catalogue has them."""
    monkeypatch.setattr(expansions, "_TERMS", [each for each in expansions._TERMS if max(each) < 4])


def is_refused(name):
    """A crash would fail a proof too, but would not show that its inequality is sharp."""
    return any("cannot show that" in each or "the worse" in each for each in checked(CATALOGUE[name]).failures)


@pytest.mark.parametrize("bound", BOUNDS, ids=lambda bound: bound.name)
def test_a_proof_runs_all_that_it_is_about_and_has_a_weakening(bound):
    assert {plain(each).__code__ for each in bound.about} <= codes_run_by(bound.argument)
    assert bound.name in [name for name, *_ in WEAKENED]


@pytest.mark.parametrize(
    ("module", "constant", "value", "names"),
    [
        (float_ball, "UNIT", 2.0**-54, "ball-arithmetic ball-reciprocal ball-root"),
        (floats, "FLOOR", 0.0, "ball-arithmetic ball-products ball-reciprocal ball-conversions expansion-arithmetic"),
        (floats, "SAFETY", 1.0, "ball-arithmetic ball-ends ball-products ball-reciprocal ball-root"),
        (expansion, "gamma", lambda terms: floats.gamma(terms, 2.0**-56), "expansion-arithmetic"),
        (vectors, "SAFETY", 1.0, "vector-products affine-maps mapped-points"),
        (kernels, "gamma", lambda terms, unit: floats.gamma(terms, unit / 2), "euclidean-screen norm-screen"),
    ],
)
def test_a_smaller_constant_breaks_the_proofs(module, constant, value, names, monkeypatch):
    monkeypatch.setattr(module, constant, value)
    assert [name for name in names.split() if not is_refused(name)] == []


@pytest.mark.parametrize(
    ("name", "function", "piece", "weaker"), WEAKENED, ids=lambda each: getattr(each, "__name__", each)
)
def test_a_weaker_bound_is_not_proved(name, function, piece, weaker, monkeypatch):
    rewrite(function, piece, weaker, monkeypatch)
    assert is_refused(name)


@pytest.mark.parametrize(
    ("name", "function", "piece", "unsound"), DISGUISED, ids=lambda each: getattr(each, "__name__", each)
)
def test_the_symbols_hide_no_unsound_change(name, function, piece, unsound, monkeypatch):
    rewrite(function, piece, unsound, monkeypatch)
    with pytest.raises(ProofError):
        CATALOGUE[name].argument()


def test_a_bound_says_what_it_rests_on(run):
    printed = run("prove ball-products").out
    assert "float_ball.FloatBall.product" in printed and "higham-gamma: " in printed
    assert "two-sum" not in printed and "Proved for every inner size n up to 2^40" in printed
    assert (FloatBall.of(2.0) * 3.0).mid.item() == 6  # NumPy is back in its place
