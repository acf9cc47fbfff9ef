"""False statements have to be rejected."""

import pytest
from sympy import Integer

from exactclass_proofs.checks.numeric import witnesses
from exactclass_proofs.checks.symbolic import check_symbolically
from exactclass_proofs.checks.worked import Sheet, coordinates
from exactclass_proofs.kernel.facts import assume
from exactclass_proofs.kernel.terms import ProofError, at_least, det, equal, greater, lift, named, symbol
from exactclass_proofs.results import CATALOGUE, checked, checked_against
from exactclass_proofs.theorems.hypotheses import orthonormal
from exactclass_proofs.writing.page import Conclusion, Hypothesis, Statement, Theorem, equals


def test_a_dropped_hypothesis_gets_a_rational_counterexample():
    theorem = CATALOGUE["score-distance-equivalence"]
    statement = theorem.statement()
    kernel, sympy, refutation = checked_against(
        theorem, Statement(statement.hypotheses[1:], statement.conclusions)
    ).failures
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
        page.state(equal(named("c", a) + b, named("c", b) + a))
        page.chain(a + b)

    assert checked(Theorem("Sly", sly)).failures == ["names: c has two meanings"]


a, b, Q, U = symbol("a"), symbol("b"), symbol("Q", "p", "p"), symbol("U", "p", "p")


@pytest.mark.parametrize(
    ("hypotheses", "conclusion"),
    [
        ([], Conclusion(at_least(a, 0), evidently=a.sqrt() * a.sqrt())),
        ([], Conclusion(at_least(a, 0), evidently=(root := a.sqrt()).T @ root)),
        (
            [Hypothesis("", at_least(a, 1)), Hypothesis("", at_least(1, a))],
            Conclusion(at_least(-1, 0), None, (1 - a) / (a - 1)),
        ),
        ([Hypothesis("", greater(a, 0))], Conclusion(equal((a * a * b * b).sqrt(), a * b))),
        ([], Conclusion(equal(((a * a).log() / 2).exp(), a))),
        ([], Conclusion(equal((root * root - a) / (root * root - a), 7))),
        ([orthonormal(Q), orthonormal(U)], Conclusion(equal(det(Q), det(U)))),
        ([], Conclusion(equal(Q.inverse_root().T, Q.inverse_root()))),
    ],
)
def test_sympy_confirms_no_false_claim_about_roots_logs_or_signs(hypotheses, conclusion):
    with pytest.raises((ProofError, ArithmeticError)):
        check_symbolically(Statement(hypotheses, [conclusion]))


def test_a_theorem_about_a_list_is_checked_at_each_length():
    def short(page, classes=2):
        page.state(equal(min(classes, 3) * a, classes * a))
        page.chain(min(classes, 3) * a, equals(classes * a, "true up to 3"))

    failures = checked(Theorem("Short", short, class_counts=range(1, 5))).failures
    assert failures and all(failure.startswith("for 4 classes") for failure in failures)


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
        lambda sheet: sheet.works_out(a + 1, [3], ""),
        lambda sheet: sheet.works_out(a + 1, [2, 2], ""),
        lambda sheet: sheet.vanishes_on(a * a - 1, a, coordinates(1)[0] - 1, ""),
        lambda sheet: sheet.integrates_to((-(a * a)).exp(), a, 1, ""),
    ],
)
def test_false_examples_are_rejected(work):
    with pytest.raises(ProofError):
        work(Sheet(1, a=[1]))
