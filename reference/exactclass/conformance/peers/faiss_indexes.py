"""FAISS's exact indexes. They find the neighbours; counting their votes is the adapter's part."""

from collections.abc import Callable
from functools import partial
from typing import Any

import faiss
import numpy as np

from ..diagnosis import Remedy
from . import Entry


def version() -> str:
    return f"FAISS {faiss.__version__}"


def _search(X: Any, queries: Any, k: int, metric: Any = "euclidean") -> tuple[Any, Any]:
    if metric not in ("euclidean", "inner-product"):
        raise NotImplementedError("only the flat L2 and inner-product indexes are checked")
    index = (faiss.IndexFlatL2 if metric == "euclidean" else faiss.IndexFlatIP)(X.shape[1])
    index.add(np.asarray(X, dtype=np.float32))
    return tuple(index.search(np.asarray(queries, dtype=np.float32), k))


def _search_without_blas(X: Any, queries: Any, k: int) -> tuple[Any, Any]:
    usual, faiss.cvar.distance_compute_blas_threshold = faiss.cvar.distance_compute_blas_threshold, 2**31 - 1
    try:
        return _search(X, queries, k)
    finally:
        faiss.cvar.distance_compute_blas_threshold = usual


def _search_on_one_thread(X: Any, queries: Any, k: int) -> tuple[Any, Any]:
    usual = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        return _search(X, queries, k)
    finally:
        faiss.omp_set_num_threads(usual)


class _Voting:
    def __init__(self, search: Callable[..., tuple[Any, Any]], /, k: int) -> None:
        self._search, self._k = search, k

    def fit(self, X: Any, y: Any) -> None:
        self._rows, (self.classes_, self._places) = X, np.unique(y, return_inverse=True)

    def predict(self, X: Any) -> Any:
        _, neighbours = self._search(self._rows, X, self._k)
        votes = (self._places[neighbours][:, :, None] == np.arange(len(self.classes_))).sum(axis=1)
        return self.classes_[votes.argmax(axis=1)]


def entries() -> list[Entry]:
    expanded = (
        "a large search expands squared distances, which cancel; raising distance_compute_blas_threshold fixes it"
    )
    by_votes, by_search = (
        Remedy("trade-off", expanded, make) for make in (partial(_Voting, _search_without_blas), _search_without_blas)
    )
    threads = "a search of many rows loses digits on several threads; omp_set_num_threads(1) fixes it"
    by_threads = Remedy("lost digits", threads, _search_on_one_thread)
    return [
        Entry("flat-l2", "knn", partial(_Voting, _search), [by_votes]),
        Entry("flat-l2-search", "neighbours", lambda X, queries, k: _search(X, queries, k), [by_search, by_threads]),
        Entry(
            "flat-ip-search",
            "neighbours",
            lambda X, queries, k: _search(X, queries, k, "inner-product"),
            fixed={"metric": "inner-product"},
        ),
    ]
