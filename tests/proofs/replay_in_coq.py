"""Check the export in Coq, and see that Coq can refuse. `make coq` runs this; its name keeps it out of `make test`."""

import random
import re
import shutil
import subprocess
from fractions import Fraction

import pytest

from exactclass.cli.main import main
from exactclass.engine import rules
from exactclass.engine.balls import floats
from exactclass.engine.gaussian import decisions
from exactclass.engine.neighbours.votes import Votes, WeightedVotes
from exactclass.formulas import bayes
from exactclass_proofs.coq import coq_project
from exactclass_proofs.coq.tracing import code_file
from exactclass_proofs.kernel import normal_form
from exactclass_proofs.kernel.terms import equal, shape, symbol
from exactclass_proofs.results import CATALOGUE
from exactclass_proofs.writing.page import Theorem, equals
from exactclass_proofs.writing.search import as_term
from tests.proofs.mutating import rewrite
from tests.proofs.test_kernel import random_term


def make(folder, target="check"):
    return subprocess.run(
        ["make", "-s", "-C", folder, target], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    assert shutil.which("coqc"), "needs Debian's coq, and the libraries that docs/proofs.md names"
    folder = tmp_path_factory.mktemp("coq")
    assert main(["prove", "--export", str(folder)]) == 0
    return folder, make(folder)


@pytest.fixture
def check(exported, tmp_path):
    """Check other theorems, perhaps with one file edited, beside the library that is already compiled."""

    def check(theorems, name="Replay.v", edit=lambda text: text):
        folder, files = shutil.copytree(exported[0], tmp_path / "coq"), coq_project(theorems)
        for each in "Statements.v", "Replay.v":
            (folder / each).write_text(edit(files[each]) if each == name else files[each], "utf-8")
        return make(folder, "theorems")

    return check


def test_coq_proves_every_conclusion(exported):
    _, result = exported
    print(result.stdout)
    assert result.returncode == 0


def test_coq_follows_the_kernel_on_terms_that_no_theorem_has(check):
    """A new theorem must need no work in Coq, so its normal form has to know all that the kernel's does."""

    def random_identities(page):
        rng, pairs = random.Random(0), []
        for _ in range(150):
            term = Fraction(rng.randint(-3, 3), 2) * random_term(rng, rng.choice("1pq"), rng.choice("1pq"), 3)
            if len(polynomial := normal_form.normal_form(term)) <= 12:
                pairs.append((term, as_term(polynomial, shape(term))))
        for term, expanded in pairs:
            page.state(equal(term, expanded))
        assert len(pairs) > 100
        for term, expanded in pairs:
            page.chain(term, equals(expanded, "multiply out"))

    result = check([Theorem("Random identities", random_identities)])
    assert result.returncode == 0, result.stdout


def test_coq_refuses_what_a_broken_kernel_proves(check, monkeypatch):
    def matrices_commute(page):
        A, B = symbol("A", "p", "p"), symbol("B", "p", "p")
        page.state(equal(A @ B, B @ A))
        page.chain(A @ B, equals(B @ A, "this kernel sorts its letters"))

    monkeypatch.setattr(normal_form, "_monomial", lambda scalars, word: (scalars, tuple(sorted(word))))
    result = check([Theorem("False", matrices_commute)])
    assert result.returncode != 0 and 'File "./Replay.v"' in result.stdout


def test_coq_refuses_a_statement_that_is_not_the_one_proved(check):
    result = check([CATALOGUE["whitened-distance"]], "Statements.v", lambda text: text.replace("(inv Σ)", "Σ"))
    assert result.returncode != 0 and 'File "./Replay.v"' in result.stdout


@pytest.mark.parametrize(
    ("proof", "listed"),
    [("Admitted.", "Replay.step1"), ("Proof. case: cheat. Qed.", "Replay.cheat")],
    ids=["an admitted step", "an axiom"],
)
def test_the_audit_refuses(check, proof, listed):
    def edit(text):
        text = text.replace("Require Axioms Statements.", "Require Axioms Statements. Axiom cheat : False.")
        return re.sub(r"^Proof\..*Qed\.$", proof, text, count=1, flags=re.M)

    result = check([CATALOGUE["whitened-distance"]], edit=edit)
    assert result.returncode != 0 and {"Axioms:", listed} <= set(result.stdout.split())


@pytest.fixture
def check_engine(exported, tmp_path):
    """Trace the code as it is now, or edit a file, and check that beside what is already compiled."""

    def check(name="Code.v", edit=lambda _: code_file()):
        file = shutil.copytree(exported[0], tmp_path / "coq") / name
        file.write_text(edit(file.read_text("utf-8")), "utf-8")
        return make(file.parent, "engine")

    return check


@pytest.mark.parametrize(
    ("function", "piece", "wrong"),
    [
        (rules.highest, "upper >= lower", "lower >= lower"),
        (rules.nearest, "upper < ", "upper <= "),
        (rules.nearest, "(upper, k, copies)", "(upper, k)"),
        (rules.can_win, "vacancies == 0", "vacancies <= 1"),
        (rules.can_win, "(levels, vacancies)", "(levels, vacancies + 1)"),
        (Votes.decide, "seat + 1", "seat"),
        (WeightedVotes._may_win, "bounds()[1][0]", "bounds()[0][0]"),
        (decisions.cheapest, "-bayes", "bayes"),
        (decisions.less_the_leader, "leader, 0)", "leader, 1)"),
        (bayes.expected_costs, "costs.T @ posterior", "costs.T @ -posterior"),
        (floats.two_sum, "part_of_b = total - a", "part_of_b = total - b"),
        (floats._halves, "27", "26"),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_coq_refuses_wrong_code(check_engine, function, piece, wrong, monkeypatch):
    rewrite(function, piece, wrong, monkeypatch)
    result = check_engine()
    assert result.returncode != 0 and re.search(r'File "./(RuleProofs|Rounding).v"', result.stdout)


def test_the_audit_refuses_an_admitted_rule(check_engine):
    result = check_engine(
        "RuleProofs.v", lambda text: re.sub(r"(Rules\.votes\.\n)Proof\..*", r"\1Admitted.", text, flags=re.S)
    )
    assert result.returncode != 0 and {"Axioms:", "RuleProofs.votes"} <= set(result.stdout.split())
