"""What `exactclass prove --export` writes. Coq itself is run by `replay_in_coq.py`."""

import re

import pytest

from exactclass.cli import prove
from exactclass_proofs.coq import coq_project
from exactclass_proofs.kernel.axioms import AXIOMS
from exactclass_proofs.kernel.terms import ProofError, equal, symbol
from exactclass_proofs.results import CATALOGUE
from exactclass_proofs.rounding.lemmas import LEMMAS
from exactclass_proofs.theorems import THEOREMS
from exactclass_proofs.writing.page import Theorem


def test_every_conclusion_is_stated_and_replayed_and_nothing_is_admitted(run, tmp_path):
    assert run("prove --export out").status == 0
    files = {file.name: file.read_text("utf-8") for file in (tmp_path / "out").iterdir()}
    count = sum(len(each.statement().conclusions) for one in THEOREMS for each in one.variants() or [one])
    *stated, last = re.findall(r"^Definition (\w+)", files["Statements.v"], re.M)
    assert len(set(stated)) == count > 100 and last == "everything"
    assert re.findall(r"^  (\w+) /\\$", files["Statements.v"], re.M) == stated
    assert re.findall(r"^Theorem (\w+)", files["Replay.v"], re.M) == [*stated, last]

    assert set(re.findall(r"Axioms\.(\w+)", files["Replay.v"])) == set(AXIOMS)
    assert set(AXIOMS) <= set(re.findall(r"^Lemma (\w+)", files["Axioms.v"], re.M))
    assert {f"{name}.v" for name in re.findall(r"(\w+)\.(?:vo|txt)\b", files["Makefile"])} == files.keys() - {
        "Makefile"
    }
    assert set(re.findall(r"@(\w+)", files["EngineAudit.v"])) == {
        name for lemma in LEMMAS.values() for name in lemma.in_coq.split()
    }
    assert not any(re.search(r"\b(Admitted|admit|Axiom|Parameter|Conjecture)\b", text) for text in files.values())


def test_a_statement_says_what_its_theorem_says():
    statements = coq_project([CATALOGUE["distance-is-nonnegative"]])["Statements.v"]
    expected = """Definition distance_is_nonnegative_1 : Prop :=
      forall (dim_p : nat) (W : 'M[Real]_(dim_p.+1, dim_p.+1)) (Σ : 'M[Real]_(dim_p.+1, dim_p.+1))
        (x : 'M[Real]_(dim_p.+1, 1)) (y : 'M[Real]_(dim_p.+1, 1)),
      (* W Σ Wᵀ = I *) ((W *m Σ) *m (W^T)) = (identity dim_p.+1) ->
      (* d²(x, y) ≥ 0 *) at_least (((x - y)^T) *m ((inv Σ) *m (x - y))) (number 0)."""
    assert " ".join(expected.split()) in " ".join(statements.split())


def test_two_symbols_may_not_become_one():
    def alike(page):
        total = symbol("σ²") + symbol("σ2")
        page.state(equal(total, total))
        page.chain(total)

    with pytest.raises(ProofError, match="one name in Coq"):
        coq_project([Theorem("Alike", alike)])


def test_nothing_is_replaced_or_half_written(run, tmp_path, monkeypatch):
    (tmp_path / "Makefile").write_text("mine")
    refusal = run("prove whitened-distance --export .")
    assert refusal.status == 2 and "not empty" in refusal.err
    assert run("prove whitened-distance --export Makefile").status == 2
    assert "no steps for Coq" in run("prove variance-matters --export out").err

    def false(page):
        page.state(equal(symbol("a"), 1))

    monkeypatch.setattr(prove, "CATALOGUE", {"true": CATALOGUE["whitened-distance"], "false": Theorem("False", false)})
    assert run("prove --export out").status == 1
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("Makefile", "mine")]
