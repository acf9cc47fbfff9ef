import ast
import inspect
import json
import sys
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from exactclass.cli import prove
from exactclass.cli.main import main
from exactclass.exact.elimination import Eliminated
from exactclass.exact.rational import Rational
from exactclass.formulas import discriminants, estimation, singular
from exactclass.formulas.protocol import dot
from exactclass_proofs import results
from exactclass_proofs.checks.evaluation import sizes_for
from exactclass_proofs.checks.numeric import NumericSpace
from exactclass_proofs.coverage import all_formulas, formulas_in
from exactclass_proofs.entry import Entry
from exactclass_proofs.glossary import MEANINGS, headword, meaning
from exactclass_proofs.kernel.terms import ProofError, equal, inv, lift, named, shape, symbol
from exactclass_proofs.propositions import PROPOSITIONS
from exactclass_proofs.theorems import THEOREMS
from exactclass_proofs.theorems.examples import EXAMPLES
from exactclass_proofs.theorems.notation import Σ, A, I, W, X, d2, squared_length, x, y, λ, μ
from exactclass_proofs.writing.page import Theorem, dimensions_in, names_in
from exactclass_proofs.writing.printing import LATEX, TEXT


@pytest.mark.parametrize("name", results.CATALOGUE)
def test_theorem(name):
    result = results.checked(results.CATALOGUE[name])
    assert result.failures == [] and result.status == "proved"
    assert list(result.derivation())[-1].startswith("Proved for")
    names = list(results.CATALOGUE)
    assert set(result.uses) <= set(names[: names.index(name)])

    assert next(iter(result.sections(TEXT))) in ("Symbols", "Given")
    for line in (line for lines in result.sections(LATEX).values() for line in lines):
        assert line.mathematics.isascii()
    for line, step in pairwise(result.sections(TEXT).get("Proof", [])):
        assert not step.continues or step.mathematics[2:] != line.mathematics[2 * line.continues :]


def test_each_name_has_one_meaning_and_one_shape_and_no_meaning_is_idle():
    shown = [theorem.page().terms() for theorem in THEOREMS] + [example.sheet().terms() for example in EXAMPLES]
    shapes = {}
    for terms in shown:
        for term in names_in(terms):
            assert shapes.setdefault(headword(term.label), shape(term)) == shape(term), term.label
    sizes = {headword(size) for terms in shown for size in dimensions_in(terms)} - {"1"}
    assert shapes.keys() | sizes <= MEANINGS.keys()
    declared = "".join(inspect.getsource(inspect.getmodule(each.write)) for each in PROPOSITIONS)
    assert all(f'"{name}"' in declared for name in MEANINGS.keys() - shapes.keys() - sizes)
    assert all(shapes.get(size, ("1", "1")) == ("1", "1") for size in sizes)


def test_meanings_follow_subscripts_and_primes():
    assert meaning("μ_2") == "the mean of class 2"
    assert meaning("δ_j'(x')") == "the LDA score of class j, after the affine map"
    with pytest.raises(ProofError, match="not in the glossary"):
        meaning("ξ")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("whitening-gives-inverse", "W⁻¹ = Σ Wᵀ"),
        ("whitening-invariance", "Q = W_2 W_1⁻¹"),
        ("cholesky-whitenings", "L Lᵀ Σ = I ⇒ Lᵀ Σ L = I"),
        ("equal-priors-pick-nearest-mean", "π_j = π_k"),
        ("distance-separates-points", "d(x, y) = 0 ⇒ x = y"),
        ("correlation-matters", "‖x − μ‖² = ‖y − μ‖² = 2"),
        ("correlation-matters", "Σ⁻¹ = [2/3 −1/3; −1/3 2/3]"),
        ("priors-move-the-boundary", "δ_2(x) − δ_1(x) = 0 exactly when 2·x_1 − x_2 − 3 + log(3) = 0"),
    ],
)
def test_a_derivation_shows(name, line):
    sections = results.checked(results.CATALOGUE[name]).sections(TEXT)
    assert line in [each.mathematics for lines in sections.values() for each in lines]


def test_every_formula_is_in_the_statement_of_a_theorem():
    covered = {formula for theorem in THEOREMS + PROPOSITIONS for formula in formulas_in(theorem)}
    assert covered == set(all_formulas()) and len(covered) > 30


@pytest.mark.parametrize("formula", all_formulas(), ids=lambda formula: formula.__name__)
def test_no_formula_branches_or_holds_a_float(formula):
    for node in ast.walk(ast.parse(inspect.getsource(formula))):
        assert not isinstance(node, ast.If | ast.IfExp | ast.While | ast.Try | ast.Match | ast.BoolOp | ast.Compare)
        assert not isinstance(getattr(node, "value", None), float)
        assert not isinstance(node, ast.Attribute) or node.attr in ("T", "dimension")


def test_terms_mean_what_the_shipped_numbers_compute():
    space = NumericSpace(sizes_for(3), 0)
    space[Σ] = space[A @ A.T + A.identity()]
    points, mean, matrix, amount = (Rational.of(space[term]) for term in (X, μ, Σ, λ))
    assert (estimation.scatter(points, mean).fractions() == space[estimation.scatter(X, μ)]).all()
    assert (singular.shrunk(matrix, amount).fractions() == space[singular.shrunk(Σ, λ)]).all()
    assert (dot(points, matrix @ points).fractions() == space[dot(X, Σ @ X)]).all()
    # Several columns are taken one by one, both as points and as means.
    ones = Rational.of(np.ones((5, 1), dtype=int))
    weights, offsets = discriminants.lda_coefficients(points, Eliminated(matrix), ones.T)
    together = discriminants.linear_function(points, weights, offsets.T)
    for j, k in np.ndindex(5, 5):
        space[x], space[μ] = space[X][:, j, None], space[X][:, k, None]
        assert (
            together.values[k, j]
            == space[discriminants.linear_function(x, *discriminants.lda_coefficients(μ, Σ, lift(1)))]
        )


@pytest.mark.parametrize(
    ("term", "text", "latex"),
    [
        (x - μ, "x − μ", r"x - \mu"),
        (x - (μ - y), "x − (μ − y)", r"x - (\mu - y)"),
        (-(x + y) + -x, "−(x + y) + (−x)", r"-(x + y) + (-x)"),
        (A @ (W @ x), "A (W x)", r"A (W x)"),
        ((A @ W).T @ x, "(A W)ᵀ x", r"(A W)^{\mathsf{T}} x"),
        (inv(A).T, "(A⁻¹)ᵀ", r"(A^{-1})^{\mathsf{T}}"),
        (x / (2 * λ), "x/(2·λ)", r"\frac{x}{2 \cdot \lambda}"),
        (x / ((λ + 1) * (λ + 1)), "x/(λ + 1)²", r"\frac{x}{(\lambda + 1)^2}"),
        (x / 3 / λ, "x/3/λ", r"\frac{x}{3} \cdot \frac{1}{\lambda}"),
        (λ / 2 * λ, "(λ/2)·λ", r"\tfrac12 \lambda \cdot \lambda"),
        (Fraction(-1, 2) * squared_length(x), "(-1/2)·‖x‖²", r"(-1/2) \cdot \lVert x\rVert^2"),
        (x * (y.T @ μ), "x·(yᵀ μ)", r"x \cdot (y^{\mathsf{T}} \mu)"),
        (A @ W.solve(I), "A W⁻¹", r"A W^{-1}"),
        (A @ (W @ A).T.T, "A (W A)", r"A (W A)"),
        (-(x + y) / 2, "−(x + y)/2", r"-\tfrac12 (x + y)"),
        ((x / 3 + y).T, "(x/3 + y)ᵀ", r"\left(\frac{x}{3} + y\right)^{\mathsf{T}}"),
        (squared_length(x).sqrt(), "‖x‖", r"\lVert x\rVert"),
        (named("W_pca", W), "W_pca", r"W_{\mathrm{pca}}"),
        (d2(x, symbol("μ_k", "p")), "d²(x, μ_k)", r"d^2(x, \mu _k)"),
    ],
)
def test_printing_keeps_order_and_grouping(term, text, latex):
    assert (TEXT.term(term), LATEX.term(term)) == (text, latex)


def test_the_command_lists_prints_and_fails(monkeypatch, capsys):
    assert main(["prove", "whitened-distance"]) == 0
    assert "WᵀW is the inverse of Σ" in capsys.readouterr().out
    assert main(["prove", "whitened"]) == 2
    assert "try whitened-distance" in capsys.readouterr().err

    def false(page):
        page.state(equal(A @ W, W @ A))

    true = results.CATALOGUE["whitened-distance"]
    monkeypatch.setattr(prove, "CATALOGUE", {"whitened-distance": true, "false": Theorem("False", false)})
    assert main(["prove"]) == 1
    listing = capsys.readouterr().out
    assert "every p (kernel); p = 1, 2, 3 (SymPy)" in listing and "axioms: one_sided_inverse" in listing
    assert "FAILED  false" in listing and "is false at p = 2 for A = [" in listing
    assert main(["prove", "--json"]) == 1 and not json.loads(capsys.readouterr().out)["ok"]


def test_the_command_takes_a_new_kind_of_result(monkeypatch, capsys):
    class Count(Entry):
        pass

    def two_and_two():
        """They make four."""

    results.checked.register(Count, lambda entry: results.Result(entry, "whole numbers"))
    monkeypatch.setattr(prove, "CATALOGUE", {"two-and-two": Count("Sums", two_and_two)})
    assert main(["prove"]) == main(["prove", "two-and-two"]) == 0
    printed = capsys.readouterr().out
    assert "proved  two-and-two: whole numbers" in printed and "They make four.\n\n\nProved for whole" in printed


def test_without_z3_the_rules_are_named_as_skipped_and_not_counted(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    names = "whitened-distance", "can-win-is-some-choice"
    monkeypatch.setattr(prove, "CATALOGUE", {name: results.CATALOGUE[name] for name in names})
    listing = run("prove")
    assert listing.status == 0 and "1 of 2 proved, 1 skipped" in listing.out
    assert "skipped can-win-is-some-choice: needs z3, which `pip install z3-solver` adds" in listing.out
    assert [each["status"] for each in json.loads(run("prove --json").out)["theorems"]] == ["proved", "skipped"]
    alone = run("prove can-win-is-some-choice")
    assert alone.status == 2 and "needs z3" in alone.err and not alone.out


def test_a_proposition_says_what_it_runs_and_at_which_sizes(run):
    assert json.loads(run("prove highest-marks-every-maximum --json").out)["theorems"][0]["scope"] == "K = 1 to 6 (z3)"
    printed = run("prove manhattan-is-metric").out.splitlines()
    assert {"  formulas.distances.manhattan", "  no detour is shorter"} <= set(printed)
    assert printed[-1] == "Proved for p = 1 to 5 (z3), for all values of the symbols."
