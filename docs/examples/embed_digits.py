"""Embed scikit-learn's images of digits, and save them as ann-benchmarks saves a data set."""

import sys

import h5py
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

vectors = PCA(32, svd_solver="full").fit_transform(load_digits().data).astype("float32")
with h5py.File(sys.argv[1], "w") as file:
    file["train"], file["test"] = vectors[200:], vectors[:200]
