"""FAISS's exact index. It finds the neighbours; counting their votes is the adapter's part."""

from typing import Any

import faiss
import numpy as np

from . import Entry


def version() -> str:
    return f"FAISS {faiss.__version__}"


class _FlatIndex:
    def __init__(self, k: int) -> None:
        self._k = k

    def fit(self, X: Any, y: Any) -> None:
        self.classes_, self._places = np.unique(y, return_inverse=True)
        self._index = faiss.IndexFlatL2(X.shape[1])
        self._index.add(X.astype(np.float32))

    def predict(self, X: Any) -> Any:
        _, neighbours = self._index.search(X.astype(np.float32), self._k)
        votes = (self._places[neighbours][:, :, None] == np.arange(len(self.classes_))).sum(axis=1)
        return self.classes_[votes.argmax(axis=1)]


def entries() -> list[Entry]:
    return [("flat-l2", "knn", _FlatIndex)]
