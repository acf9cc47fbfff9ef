"""Input past a limit is refused, in a process with caps on memory and processor time."""

import json
import subprocess
import sys

import numpy as np
import pytest

resource = pytest.importorskip("resource")

PREDICT = "predict train.csv queries.csv --method lda --label kind"
TRAIN = "x,kind\n0,a\n2,a\n4,b\n6,b\n"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.fixture
def refusal(tmp_path):
    def refusal(*words, **files):
        for name, content in ({"train": TRAIN, "queries": "x\n1\n"} | files).items():
            (tmp_path / f"{name}.csv").write_text(content)
        result = subprocess.run([sys.executable, *words], cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
        assert result.returncode > 0 and "Traceback" not in result.stderr and len(result.stderr) < 500
        return result.stderr or result.stdout

    return refusal


@pytest.mark.parametrize(
    "number",
    ["1e999999999", "1e-999999999", "1E" + "9" * 30, "0." + "3" * 10**5, "7" * 10**5],
    ids=lambda number: number[:12],
)
def test_numbers_in_text(refusal, number):
    command = ["-m", "exactclass", *PREDICT.split()]
    assert "queries.csv, line 3, column 'x' is past the limit" in refusal(*command, queries=f"x\n1\n{number}\n")
    assert "train.csv, line 3, column 'x' is past the limit" in refusal(*command, train=TRAIN.replace("2", number))
    assert "--ridge is past the limit" in refusal(*command, "--ridge", number)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("ec.mean([[Decimal('1e999999999')]])", "2000 digits"),
        ("ec.mean([[10**100_000]])", "14000 bits"),
        ("ec.mean([[Fraction(1, 2**999 + n)] for n in range(5000)])", "denominator"),
        ("ec.squared_mahalanobis(X[:1], X[1], ec.covariance(X), exact=True)", "exact solve"),
        ("ec.whitening_matrix(np.eye(1025) + 1)", "1024 features"),
    ],
)
def test_numbers_in_python(refusal, code, message):
    setting = "import numpy as np, exactclass as ec; from decimal import Decimal; from fractions import Fraction\n"
    setting += "X = np.random.default_rng(0).normal(size=(1000, 900))\n"
    assert message in refusal("-c", f"{setting}try: {code}\nexcept ec.LimitError as error: raise SystemExit(error)")


def test_a_npy_file_that_claims_to_be_huge(refusal, tmp_path):
    with (tmp_path / "huge.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 9)})
    assert "huge.npy was cut short" in refusal("-m", "exactclass", *PREDICT.replace("queries.csv", "huge.npy").split())


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("while True: print('1' * 10**6, end='')", "past the limit of 32 MB"),
        ("print('[' * 10**6)", "nested too deeply"),
    ],
)
def test_replies(refusal, output, message):
    words = ["-m", "exactclass", "check", "--method", "covariance", "--run", "core/one-feature"]
    assert message in refusal(*words, "--", sys.executable, "-c", output)


def test_saved_files(refusal, tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(2**33)
    (tmp_path / "deep.json").write_text("[" * 10**6)
    (tmp_path / "long.json").write_text(json.dumps({"format": 1, "X": [[0]]}).replace("0", "9" * 10**6))
    for name, message in ("huge", "past the limit of 128 MB"), ("deep", "deep.json"), ("long", "long.json"):
        assert message in refusal("-m", "exactclass", "check", "numpy", "--replay", f"{name}.json")
