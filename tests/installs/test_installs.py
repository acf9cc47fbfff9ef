"""Install as users do, outside the checkout. `make test-installs` runs this, and needs a package index."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODEL = "--method lda --label species"
COMMANDS = {
    f"predict train.csv queries.csv {MODEL} --probabilities": (0, "prediction,admissible"),
    f"judge train.csv queries.csv answers.csv {MODEL}": (1, "WRONG"),
    f"explain train.csv queries.csv {MODEL}": (0, "squared distance"),
    "check my_lda:MyLDA --method lda --run core/*": (1, "a score without log π"),
    "check numpy --run core/*": (0, "Right in every case"),
    "vectors vectors --method covariance": (0, "vectors"),
    "prove whitened-distance": (0, "Proved for every p"),
    "check sklearn": (2, "pip install scikit-learn"),
    "check scipy": (2, "pip install scipy"),
    "check faiss": (2, "pip install faiss-cpu"),
}


def installed(folder, *requirements):
    venv.create(folder / "venv")
    python = folder / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "-q", *requirements], check=True)
    return python


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_every_command_runs_and_a_missing_extra_is_named(source, tmp_path):
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
    python = installed(tmp_path, *tmp_path.glob("*.whl") if source == "wheel" else [f"git+{ROOT.as_uri()}"])
    options = {"cwd": shutil.copytree(ROOT / "docs/examples", tmp_path / "work"), "capture_output": True, "text": True}
    for command, (status, words) in COMMANDS.items():
        result = subprocess.run([python.with_name("exactclass"), *command.split()], **options)
        assert result.returncode == status and words in result.stdout + result.stderr, result
    for module, package in ("plot", "matplotlib"), ("testing", "pytest"), ("strategies", "hypothesis"):
        assert (
            f"pip install {package}" in subprocess.run([python, "-c", f"import exactclass.{module}"], **options).stderr
        )


def test_the_tests_pass_on_the_lowest_declared_versions(tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    python = installed(tmp_path, "--editable", f"{ROOT}[test]", *(re.sub(">=", "==", each) for each in declared))
    command = [python, "-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "4", "-p", "no:cacheprovider"]
    assert subprocess.run(command, cwd=ROOT, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}).returncode == 0
