"""The manual's recipe, from a file of embeddings to the recall of a quantised index."""

import json
import re
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
from scipy.spatial.distance import cdist

DOCS = Path(__file__).parents[2] / "docs"


def test_the_recall_of_a_quantised_faiss_index(run):
    recipe = (DOCS / "recipes.md").read_text("utf-8").partition("## Recall")[2].partition("\n## ")[0]
    for script, arguments in re.findall(r'"python (\S+\.py) (.*?)"', recipe):
        subprocess.run([sys.executable, DOCS / "examples" / script, *arguments.split()], check=True)
    judge, predict = re.findall(r'"exactclass (.*?)"\)', re.sub(r'\\\\",\s*"', "", recipe))
    assert run(predict).status == 0

    with h5py.File("set.hdf5") as file:
        truth = np.argsort(cdist(file["test"][:], file["train"][:]))[:, :10]
    found = sum(len({*theirs} & {*ours}) for theirs, ours in zip(np.load("found.npy"), truth, strict=True))
    report = json.loads(run(f"{judge} --json").out)
    assert report["ok"] and 0.9 < report["recall"] == found / truth.size < 1 and report["lists_out_of_order"]
    assert np.array_equal(np.fromfile("truth.ivecs", "<i4").reshape(-1, 11)[:, 1:], truth)
