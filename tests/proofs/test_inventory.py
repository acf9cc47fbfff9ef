"""The list of bounds is whole, and calls a bound proved only if all that it rests on is."""

import ast
import re
from pathlib import Path

import pytest

import exactclass
from exactclass.engine.balls import FloatBall
from exactclass_proofs.bounds import BOUNDS, balls
from exactclass_proofs.bounds.inventory import Listed, inventory
from exactclass_proofs.kernel.terms import ProofError

PACKAGE, TESTS = Path(exactclass.__file__).parent, Path(__file__).parents[1]
LISTED = [listed for rows in inventory().values() for listed in rows]
SIGN_OF_A_BOUND = re.compile(
    r"\b(UNIT|SAFETY|FLOOR|SMALLEST|\w*ERROR|Lemma)\b|\b(gamma|raised|\.widened|\.blurred)\(|form\.floor"
    r"|radius [-+*]|[-+*] [\w.]*radius"
)
# These show a sign, but make no bound.
OTHERS = {
    "engine.gaussian.cholesky._proposal": "it proposes, and the proposal is verified",
}


def definitions(node, prefix):
    for each in node.body:
        if isinstance(each, ast.FunctionDef):
            yield f"{prefix}.{each.name}", ast.unparse(each.body)
        elif isinstance(each, ast.ClassDef):
            yield from definitions(each, f"{prefix}.{each.name}")


def full_name(code):
    return f"{code.__module__}.{code.__qualname__}" if hasattr(code, "__qualname__") else code.__name__


def test_all_code_that_looks_like_a_bound_is_listed():
    listed = tuple(full_name(code).removeprefix("exactclass.") + "." for each in LISTED for code in each.code)
    found = {
        name
        for file in PACKAGE.glob("engine/**/*.py")
        for name, body in definitions(
            ast.parse(file.read_text("utf-8")), ".".join(file.relative_to(PACKAGE).with_suffix("").parts)
        )
        if SIGN_OF_A_BOUND.search(body)
    }
    assert {name for name in found if not f"{name}.".startswith(listed)} == OTHERS.keys()


def test_each_named_test_exists_and_each_proof_is_listed():
    for file, _, name in (test.partition("::") for listed in LISTED for test in listed.tests):
        assert f"def {name}(" in (TESTS / file).read_text("utf-8")
    assert {proof for listed in LISTED for proof in listed.proofs} == set(BOUNDS)


def test_a_bound_is_no_better_than_what_it_rests_on():
    def sums(*rests_on):
        return Listed("", (FloatBall.plus,), (balls.ball_arithmetic,), (), rests_on)

    tested = Listed("", (FloatBall.log,), (), ("a test",), ())
    assert (sums().status, sums(sums()).status, tested.status) == ("proved", "proved", "only tested")
    assert sums(tested).status == sums(sums(), sums(tested)).status == "rests on tested code"
    with pytest.raises(ProofError, match="all of its code"):
        Listed("", (FloatBall.plus, FloatBall.log), (balls.ball_arithmetic,), (), ())
