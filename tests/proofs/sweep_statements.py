"""A false change to a statement, or a dropped hypothesis, has to fail its proof. `make mutants` runs this."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from operator import attrgetter

import pytest

from exactclass_proofs.checks.numeric import counterexample
from exactclass_proofs.checks.symbolic import check_symbolically
from exactclass_proofs.kernel.terms import ProofError, Term, lift
from exactclass_proofs.theorems import THEOREMS
from exactclass_proofs.writing.page import Statement, Theorem

page_of = cache(Theorem.page)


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


@pytest.mark.parametrize("theorem", THEOREMS, ids=attrgetter("name"))
def test_both_checks_reject_each_false_mutation_of_a_statement(theorem):
    page = page_of(theorem)
    false = [statement for statement in mutated_statements(page.statement) if counterexample(statement, tries=12)]
    assert false
    for statement in false:
        with pytest.raises(ProofError):
            page.axioms_behind(statement)
        with pytest.raises(ProofError):
            check_symbolically(statement)


@pytest.mark.parametrize("theorem", THEOREMS, ids=attrgetter("name"))
def test_the_kernel_misses_each_dropped_hypothesis(theorem):
    page = page_of(theorem)
    for dropped in page.hypotheses:
        with pytest.raises(ProofError, match="not a hypothesis"):
            page.axioms_behind(Statement([each for each in page.hypotheses if each is not dropped], page.conclusions))
    assert page.axioms_behind(page.statement) is not None
