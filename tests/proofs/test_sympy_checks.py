"""The two SymPy checks run by themselves, and fail if a shipped formula is wrong."""

import runpy
from pathlib import Path

import pytest

from exactclass.formulas import discriminants, distances, whitening
from tests.proofs.mutating import rewrite

SCRIPT = str(Path(__file__).parents[2] / "proofs" / "sympy_checks.py")


def test_the_script_passes(capsys):
    runpy.run_path(SCRIPT, run_name="__main__")
    assert capsys.readouterr().out.count("holds: ") == 10


@pytest.mark.parametrize(
    ("check", "formula", "piece", "wrong"),
    [
        ("score_and_distance_agree", discriminants.lda_coefficients, " / 2", ""),
        ("score_and_distance_agree", discriminants.penalised_distance, "- log_prior", "+ log_prior"),
        ("score_and_distance_agree", distances.squared_mahalanobis, "solve(covariance, ", "covariance @ ("),
        ("any_whitening_will_do", whitening.mapped_covariance, "mapping.T", "mapping"),
        ("any_whitening_will_do", whitening.whitened, "whitening @", "whitening.T @"),
    ],
)
def test_a_wrong_formula_fails(check, formula, piece, wrong, monkeypatch):
    rewrite(formula, piece, wrong, monkeypatch)
    with pytest.raises(SystemExit, match="FAILED"):
        runpy.run_path(SCRIPT)[check]()
