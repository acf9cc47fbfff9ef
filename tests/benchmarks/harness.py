"""Time several ways of doing one job, and print a row of a Markdown table."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

BENCHMARKS = {}


@dataclass
class Race:
    """`target` is the least ratio of the fastest peer's time to ours; with no peer, the most seconds."""

    ours: Callable
    verify: Callable
    peers: dict = field(default_factory=dict)
    target: float | None = None


def benchmark(name, *arguments):
    def register(prepare):
        BENCHMARKS[name] = lambda: prepare(*arguments)
        return prepare

    return register


def classes(rows, width, count=10, apart=None):
    """Draw overlapping Gaussian classes with correlated features."""
    rng = np.random.default_rng([rows, width])
    y = rng.integers(count, size=rows)
    X = rng.normal(size=(rows, width)) + rng.normal(size=(count, width))[y] * (apart or 2 / np.sqrt(width))
    return X @ (np.eye(width) + rng.normal(size=(width, width)) / (3 * np.sqrt(width))), y


def best_times(jobs, seconds=1.0):
    """Give each job's best time, and our result. A job is run at least twice unless it is very slow."""
    best, result = {}, None
    for name, job in jobs.items():
        # Each library's idle threads spin for a while, and would slow the next one down.
        time.sleep(0.3)
        times = []
        while len(times) < 200 and sum(times) < (seconds if len(times) > 1 else 5 * seconds):
            started = time.perf_counter()
            outcome = job()
            times.append(time.perf_counter() - started)
        best[name], result = min(times), outcome if name == "ours" else result
    return best, result


def duration(seconds):
    return f"{seconds:.3g}\xa0s" if seconds >= 1 else f"{seconds * 1000:.3g}\xa0ms"


def row(name, race):
    times, result = best_times({"ours": race.ours, **race.peers})
    assert race.verify(result), f"{name}: wrong answers"
    ours = times.pop("ours")
    if not times:
        target = f"≤ {race.target} s{'' if ours <= race.target else ', missed'}" if race.target else ""
        return f"| {name} | {duration(ours)} | | | {target} |"
    peer = min(times, key=times.get)
    ratio = times[peer] / ours
    target = f"≥ {race.target}×{'' if ratio >= race.target else ', missed'}" if race.target else ""
    return f"| {name} | {duration(ours)} | {peer}: {duration(times[peer])} | {ratio:.3g}× | {target} |"
