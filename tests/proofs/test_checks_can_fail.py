"""False statements and changed formulas have to be rejected."""

import ast
import copy
import importlib
import inspect
import sys
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from sympy import Integer

import exactclass_proofs
from exactclass_proofs.checks.numeric import counterexample, witnesses
from exactclass_proofs.checks.symbolic import check_symbolically
from exactclass_proofs.checks.worked import Sheet
from exactclass_proofs.coverage import all_formulas, formulas_in
from exactclass_proofs.kernel.facts import assume
from exactclass_proofs.kernel.terms import ProofError, Term, at_least, det, equal, greater, lift, named, symbol
from exactclass_proofs.results import CATALOGUE, checked, name_of
from exactclass_proofs.theorems import THEOREMS
from exactclass_proofs.theorems.hypotheses import orthonormal
from exactclass_proofs.writing.page import Conclusion, Hypothesis, Statement, Theorem, equals


def mutated_terms(term):
    """Yield the term with one sign flipped, one transpose dropped or one number changed."""
    flips = {"add": "subtract", "subtract": "add"}
    if term.operation in flips:
        yield Term(flips[term.operation], term.operands)
    elif term.operation in ("transpose", "negate"):
        yield term.operands[0]
    elif term.operation == "number":
        yield lift(Fraction(term.label) + 1)
    for index, operand in enumerate(term.operands):
        for changed in mutated_terms(operand):
            try:
                yield Term(term.operation, (*term.operands[:index], changed, *term.operands[index + 1 :]), term.label)
            except ProofError:
                continue


def mutated_statements(statement):
    for conclusion in statement.conclusions:
        for side in "left", "right":
            original = getattr(conclusion.claim, side)
            for term in [-original, *list(mutated_terms(original))[:3]]:
                try:
                    claim = replace(conclusion.claim, **{side: term})
                except ProofError:
                    continue
                yield Statement(statement.hypotheses, [replace(conclusion, claim=claim)])


@pytest.mark.parametrize("theorem", THEOREMS, ids=name_of)
def test_both_checks_reject_each_false_mutation_of_a_statement(theorem):
    page = theorem.page()
    false = [statement for statement in mutated_statements(page.statement) if counterexample(statement, tries=12)]
    assert false
    for statement in false:
        with pytest.raises(ProofError):
            page.axioms_behind(statement)
        with pytest.raises(ProofError):
            check_symbolically(statement)


@pytest.mark.parametrize("theorem", THEOREMS, ids=name_of)
def test_the_kernel_misses_each_dropped_hypothesis(theorem):
    page = theorem.page()
    for dropped in page.hypotheses:
        with pytest.raises(ProofError, match="not a hypothesis"):
            page.axioms_behind(Statement([each for each in page.hypotheses if each is not dropped], page.conclusions))
    assert page.axioms_behind(page.statement) is not None


def test_a_dropped_hypothesis_gets_a_rational_counterexample():
    theorem = CATALOGUE["score-distance-equivalence"]
    statement = theorem.statement()
    kernel, sympy, refutation = checked(theorem, Statement(statement.hypotheses[1:], statement.conclusions)).failures
    assert "needs Σᵀ = Σ" in kernel and "at p = 2" in sympy and "is false at p = 2 for Σ = [" in refutation


def test_an_identity_of_two_by_two_matrices_is_rejected():
    def hall(page):
        A, B, C = (symbol(name, "p", "p") for name in "ABC")
        square = (A @ B - B @ A) @ (A @ B - B @ A)
        page.state(equal(square @ C, C @ square))
        page.chain(square @ C, equals(C @ square, "true at 2 × 2"))

    theorem = Theorem("Hall's identity", hall)
    check_symbolically(theorem.statement(), sizes=(1, 2))
    kernel, sympy, refutation = checked(theorem).failures
    assert "no proof found" in kernel and "at p = 3" in sympy and "is false at p = 3" in refutation


def test_contradictory_hypotheses_have_no_witness():
    def vacuous(page):
        page.assume(Hypothesis("positive", greater(a, 0)))
        page.assume(Hypothesis("negative", greater(0, a)))
        page.state(equal(a, a))
        page.chain(a)

    assert [failure.split(":")[0] for failure in checked(Theorem("Vacuous", vacuous)).failures] == ["witness"]


def test_an_abbreviation_cannot_have_two_meanings():
    def sly(page):
        b = symbol("b")
        page.state(equal(named("c", a) + b, named("c", b) + a))
        page.chain(a + b)

    assert checked(Theorem("Sly", sly)).failures == ["names: c has two meanings"]


a, Q, U = symbol("a"), symbol("Q", "p", "p"), symbol("U", "p", "p")


@pytest.mark.parametrize(
    ("hypotheses", "conclusion"),
    [
        ([], Conclusion(at_least(a, 0), evidently=a.sqrt() * a.sqrt())),
        ([], Conclusion(at_least(a, 0), evidently=(root := a.sqrt()).T @ root)),
        (
            [Hypothesis("", at_least(a, 1)), Hypothesis("", at_least(1, a))],
            Conclusion(at_least(-1, 0), None, (1 - a) / (a - 1)),
        ),
        ([], Conclusion(equal(((a * a).log() / 2).exp(), a))),
        ([], Conclusion(equal((root * root - a) / (root * root - a), 7))),
        ([orthonormal(Q), orthonormal(U)], Conclusion(equal(det(Q), det(U)))),
        ([], Conclusion(equal(Q.inverse_root().T, Q.inverse_root()))),
    ],
)
def test_sympy_confirms_no_false_claim_about_roots_logs_or_signs(hypotheses, conclusion):
    with pytest.raises((ProofError, ArithmeticError)):
        check_symbolically(Statement(hypotheses, [conclusion]))


def test_no_step_may_rest_on_an_unstated_hypothesis():
    def detour(page):
        page.state(equal(a, a))
        hidden = assume(equal(a, 5))
        page.chain(a, equals(5, "obviously", hidden), equals(a, "and back", hidden))

    assert "a step needs a = 5" in checked(Theorem("Detour", detour)).failures[0]


def test_a_claim_that_is_nowhere_defined_has_no_witness():
    with pytest.raises(ProofError, match="claims defined"):
        witnesses(Statement([], [Conclusion(equal(lift(-1).sqrt(), lift(-1).sqrt()))]))


@pytest.mark.parametrize(
    "work",
    [
        lambda sheet: sheet.compares((a, 2), ">", None, ""),
        lambda sheet: sheet.compares((a, 1), "<", (a + 1 - 2, 0), ""),
        lambda sheet: sheet.is_positive_when(a - 2, a, ">", Integer(-2), ""),
        lambda sheet: sheet.is_positive_when(a - 2, a, "<", Integer(2), ""),
    ],
)
def test_false_examples_are_rejected(work):
    with pytest.raises(ProofError):
        work(Sheet(1, a=[1]))


FLIPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.MatMult: ast.Mult}
SWAPS = {
    "log": "exp",
    "exp": "log",
    "log1p": "log",
    "sqrt": "log",
    "add": "sub",
    "trace": "log_det",
    "total": "total_across",
}


def changed_nodes(node):
    if isinstance(node, ast.BinOp):
        yield ast.BinOp(node.left, FLIPS[type(node.op)](), node.right)
        if isinstance(node.op, ast.MatMult):
            yield ast.BinOp(node.right, node.op, node.left)
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Attribute):
        yield node.value
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield ast.Constant(node.value + 1)
    elif isinstance(node, ast.Name) and node.id in SWAPS:
        home = "operator" if node.id == "add" else "exactclass.formulas.protocol"
        yield ast.parse(f"__import__('importlib').import_module('{home}').{SWAPS[node.id]}", mode="eval").body


def mutants(formula):
    function = ast.parse(inspect.getsource(formula)).body[0]
    for index, node in enumerate(ast.walk(function)):
        for changed in changed_nodes(node):
            clone = copy.deepcopy(function)
            target = list(ast.walk(clone))[index]
            target.__class__, target.__dict__ = changed.__class__, copy.deepcopy(changed.__dict__)
            namespace = {}
            exec(ast.unparse(clone), formula.__globals__, namespace)
            yield pytest.param(
                formula, namespace[formula.__name__].__code__, id=f"{formula.__name__}: {ast.unparse(changed)}"
            )


@cache
def theorems_about():
    return {name_of(theorem): formulas_in(theorem) for theorem in THEOREMS}


@pytest.mark.parametrize(("formula", "code"), [mutant for formula in all_formulas() for mutant in mutants(formula)])
def test_flipping_one_operator_in_a_formula_fails_a_proof(formula, code, monkeypatch):
    names = [name for name, formulas in theorems_about().items() if formula in formulas]
    monkeypatch.setattr(formula, "__code__", code)
    # Some terms are built when the theorems are imported, so they are imported afresh.
    for package in "theorems", "results":
        monkeypatch.delattr(exactclass_proofs, package)
        for module in [name for name in sys.modules if name.startswith(f"exactclass_proofs.{package}")]:
            monkeypatch.delitem(sys.modules, module)
    try:
        fresh = importlib.import_module("exactclass_proofs.results")
    except (ProofError, AttributeError):
        return  # the changed formula is not even well formed
    assert any(fresh.checked(fresh.CATALOGUE[name]).failures for name in names)
