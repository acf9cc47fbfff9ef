"""How time and peak memory grow when the job grows tenfold."""

import time
import tracemalloc

import numpy as np

import exactclass as ec

from .harness import classes, duration


def judged(X, y):
    model = ec.LDA().fit(X, y)
    return ec.judge(model, X, probabilities=model.predict_proba(X) * (1 + 2.0**-52))


JOBS = {
    "LDA labels": (100_000, 50, lambda X, y: ec.LDA().fit(X, y).predict(X)),
    "QDA labels": (100_000, 50, lambda X, y: ec.QDA().fit(X, y).predict(X)),
    "LDA posteriors, then judged": (100_000, 50, judged),
    "Exact covariance": (100_000, 50, lambda X, y: ec.covariance(X, exact=True)),
    "k-NN labels of 5,000 queries": (50_000, 50, lambda X, y: ec.KNN().fit(X, y).predict(X[:5000] + 0.1)),
    "k-NN labels of as many queries as rows": (100_000, 3, lambda X, y: ec.KNN().fit(X, y).predict(X + 0.1)),
    "The same on a grid": (100_000, 3, lambda X, y: ec.KNN().fit(np.rint(X), y).predict(np.rint(X))),
}


def measured(job, rows, width):
    X, y = classes(rows, width)
    job(X[:5000], y[:5000])
    started = time.perf_counter()
    job(X, y)
    seconds = time.perf_counter() - started
    tracemalloc.start()
    job(X, y)
    peak = tracemalloc.get_traced_memory()[1] + X.nbytes + y.nbytes
    tracemalloc.stop()
    return seconds, peak / 1e6, 3 * (X.nbytes + y.nbytes) / 1e6 + 200


def report():
    print(
        "\n| Work | Time | At 10× the rows | Its peak memory, with input | 3 × input + 200 MB |\n|---|---|---|---|---|"
    )
    for name, (rows, width, job) in JOBS.items():
        (small, *_), (large, peak, allowed) = measured(job, rows, width), measured(job, 10 * rows, width)
        cells = f"{name}, {rows:,} × {width}", duration(small), duration(large), f"{peak:.0f} MB", f"{allowed:.0f} MB"
        print(f"| {' | '.join(cells)} |", flush=True)
