"""A piece of work, and seeded data for it."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Job:
    """`output` is a key of `METHODS`, or a function's name. With no `queries`, the rows are the queries.

    `interface` is "python", "mapped" for queries in a memory-mapped file, or "csv" or "npy" for the command.
    """

    method: str
    output: str
    rows: int
    width: int
    queries: int = 0
    classes: int = 10
    kind: str = "Gaussian"
    dtype: str = "float64"
    options: dict = field(default_factory=dict)
    interface: str = "python"
    seed: int = 0

    def __str__(self):
        parts = [f"{self.rows:,} × {self.width:,}", f"{self.queries:,} queries" * (self.queries > 1)]
        parts += [f"{self.classes:,} classes" * (self.classes != 10), self.kind * (self.kind != "Gaussian")]
        parts += [self.dtype * (self.dtype != "float64"), *(f"{name}={value}" for name, value in self.options.items())]
        parts += [{"python": "", "mapped": "memory-mapped"}.get(self.interface, f"command on .{self.interface} files")]
        return ", ".join(filter(None, [f"{self.method} {self.output}".strip(), *parts]))


def _unit(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def _words(X, rng):
    """Give each row about a dozen words, by Zipf's law."""
    frequencies, words = 1 / (np.arange(X.shape[1]) + 10), np.zeros(X.shape)
    rows = np.repeat(np.arange(len(X)), 1 + rng.poisson(min(X.shape[1] / 8, 12), len(X)))
    words[rows, rng.choice(X.shape[1], len(rows), p=frequencies / frequencies.sum())] = 1
    return words


def _mirrored(X, _):
    """The classes of even and of odd rows mirror each other, so that the last row, 0, is a true tie."""
    X[1::2] = -X[: len(X) - 1 : 2]
    X[-1] = 0
    return X


KINDS = {
    "Gaussian": lambda X, rng: X,
    "embeddings": lambda X, rng: _unit(X + rng.normal(size=X.shape[1]) / 2),
    "two decimals": lambda X, rng: X.round(2),
    "timestamps": lambda X, rng: X + 1.7e9,
    "mixed units": lambda X, rng: X * 10 ** rng.uniform(-4, 4, X.shape[1]),
    "outliers": lambda X, rng: X * np.where(rng.random((len(X), 1)) < 0.001, 1e6, 1),
    "duplicates": lambda X, rng: X[rng.integers(len(X) // 3, size=len(X))],
    "counts": lambda X, rng: rng.poisson(np.exp(X / 2 + 1)).clip(0, 255),
    "pixels": lambda X, rng: np.rint(60 * X + 40).clip(0, 255),
    "words": _words,
    "unit words": lambda X, rng: _unit(_words(X, rng)),
}
WHOLE_KINDS = ("counts", "pixels", "words")
_SPECIAL_KINDS = {
    "identity": lambda X, rng: np.eye(*X.shape),
    "times 2^-440": lambda X, rng: X * 2.0**-440,
    "times 2^540": lambda X, rng: X * 2.0**540,
    "a true tie": _mirrored,
    "one-hot columns": lambda X, rng: np.hstack([X[:, 10:], np.eye(10)[rng.integers(10, size=len(X))]]),
    "rows that sum to 1": lambda X, rng: np.exp(X) / np.exp(X).sum(axis=1, keepdims=True),
}


def data(job):
    """Draw overlapping classes with correlated features, and then make them of the job's kind."""
    rng, count, width = np.random.default_rng(job.seed), job.rows + job.queries, job.width
    y = np.arange(count) % job.classes
    y = y if job.kind == "a true tie" else np.append(rng.permutation(y[: job.rows]), y[job.rows :])
    X = rng.normal(size=(count, width)) + rng.normal(size=(job.classes, width))[y] * 2 / np.sqrt(width)
    X = X @ (np.eye(width) + rng.normal(size=(width, width)) / (3 * np.sqrt(width)))
    X = (KINDS | _SPECIAL_KINDS)[job.kind](X, rng).astype(job.dtype)
    return X[: job.rows], y[: job.rows], X[job.rows if job.queries else 0 :]
