"""Whole commands, start-up included."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from .harness import Race, benchmark, classes

FOLDER = TemporaryDirectory()
PEER = """
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
train, queries, answers = (pd.read_csv(name + ".csv") for name in ("train", "queries", "answers"))
model = LinearDiscriminantAnalysis().fit(train.drop(columns="y"), train.y)
print((model.predict(queries) == answers.y).all())
"""


def python(*words):
    # An installed package has its bytecode cached, as the peers do.
    environment = os.environ | {"PYTHONPATH": os.getcwd(), "PYTHONDONTWRITEBYTECODE": ""}
    return partial(
        subprocess.run, [sys.executable, *words], cwd=FOLDER.name, capture_output=True, text=True, env=environment
    )


def exactclass(command):
    return python("-m", "exactclass", *command.split())


def succeeds(result):
    return result.returncode == 0


def write_files(rows, width, count, style, wrong=0):
    X, y = classes(2 * rows, width, count)
    frame, folder = pd.DataFrame(X).add_prefix("x"), Path(FOLDER.name)
    frame[:rows].assign(y=y[:rows]).to_csv(folder / "train.csv", index=False, float_format=style)
    frame[rows:].to_csv(folder / "queries.csv", index=False, float_format=style)
    X = np.vstack([pd.read_csv(folder / name).filter(like="x") for name in ("train.csv", "queries.csv")])
    answers = LinearDiscriminantAnalysis().fit(X[:rows], y[:rows]).predict(X[rows:])
    answers[:wrong] = (answers[:wrong] + 1) % count
    pd.DataFrame({"y": answers}).to_csv(folder / "answers.csv", index=False)
    return answers


@benchmark("Command: judge, 100,000 × 50 CSV files, 17 digits, 100 wrong", 100_000, 50, 10, None, 100)
@benchmark("Command: judge, 100,000 × 50 CSV files, 17 digits", 100_000, 50, 10, None, 0)
@benchmark("Command: judge, 100,000 × 50 CSV files, 6 decimals", 100_000, 50, 10, "%.6f", 0)
@benchmark("Command: judge, 528 × 10 CSV files, the size of the vowel data", 528, 10, 11, "%.3f", 0)
def judge(rows, width, count, style, wrong):
    write_files(rows, width, count, style, wrong)
    ours = exactclass("judge train.csv queries.csv answers.csv --method lda --label y")
    headline, peers = f"WRONG: {wrong} of" if wrong else "RIGHT", {"pandas + scikit-learn": python("-c", PEER)}
    return Race(ours, lambda result: result.stdout.startswith(headline), peers, 0.5)


@benchmark("Command: predict, 100,000 × 50 CSV files, 6 decimals")
def predict():
    answers = write_files(100_000, 50, 10, "%.6f").tolist()

    def verify(result):
        return [int(line.partition(",")[0]) for line in result.stdout.splitlines()[1:]] == answers

    ours = exactclass("predict train.csv queries.csv --method lda --label y")
    return Race(ours, verify, {"pandas + scikit-learn": python("-c", PEER)})


def check(method, name):
    Path(FOLDER.name, "sound.py").write_text(f"from tests.conformance.zoo import {name} as make")
    return Race(exactclass(f"check sound:make --method {method}"), succeeds, target=2)


for method, name in ("lda", "LDA"), ("qda", "QDA"), ("knn", "KNN"), ("minimum-distance", "CENTROID"):
    benchmark(f"Command: check, a sound {method} in NumPy and SciPy", method, name)(check)


@benchmark("Command: prove")
def prove():
    return Race(exactclass("prove"), succeeds, target=30)


@benchmark("Command: vectors")
def vectors():
    return Race(exactclass("vectors vectors"), succeeds)


@benchmark("Command: import exactclass, and load the models")
def start_up():
    return Race(python("-c", "from exactclass import LDA"), succeeds, {"import numpy": python("-c", "import numpy")})
