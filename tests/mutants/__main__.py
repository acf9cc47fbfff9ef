"""Run `python -m tests.mutants [bounds] [kernel] [sample[=SIZE[,SEED]]] [OPTIONS]`.

`bounds` takes one term out of each error bound, `kernel` changes the proofs' kernel, and `sample` draws at random
from the whole package.
Kills are remembered in `.mutants`, so that a run can be resumed. Remove that file to start afresh.
"""

import argparse
import os
import random
import tomllib
from collections import Counter
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.mutants import changes
from tests.mutants.trial import Trials

MEMORY = changes.ROOT / ".mutants"


def chosen(group, start):
    name, _, details = group.partition("=")
    if name == "sample":
        size, seed = map(int, [*(details or "300").split(","), 0][:2])
        population = list(changes.of_cosmic_ray(changes.files([changes.PACKAGE], start)))
        size = min(size, len(population))
        print(f"Drawing {size:,} of {len(population):,} mutants")
        return random.Random(seed).sample(population, size)
    if name == "bounds":
        return list(changes.of_bounds(changes.files([changes.WITH_BOUNDS], start)))
    if name == "kernel":
        return list(changes.of_cosmic_ray(changes.files([changes.KERNEL], start)))
    raise SystemExit(f"there is no group {name!r}")


def tried(mutant):
    source = mutant.source()
    name = mutant.name(source)
    if name in equivalent or name in remembered:
        return mutant, name, "equivalent" if name in equivalent else "killed"
    return mutant, name, trials.outcome(mutant, source)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.mutants", description=__doc__)
    parser.add_argument("groups", nargs="*", default=["bounds", "kernel", "sample"])
    parser.add_argument("--in", dest="start", default="", help="change only these files, such as engine/balls")
    parser.add_argument("--tests", nargs="+", default=[], help="run only these tests")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--seconds", type=float, default=24, help="run tests for at most this long on each mutant")
    arguments = parser.parse_args()
    by_group = {group: chosen(group, arguments.start) for group in arguments.groups}
    groups = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))["equivalent"]
    equivalent = {name for group in groups for name in group["mutants"]}
    present = set(map(changes.short, changes.files([changes.PACKAGE, changes.KERNEL])))
    if gone := {name.partition(":")[0] for name in equivalent} - present:
        raise SystemExit(f"equivalent.toml names files that are gone: {', '.join(sorted(gone))}")
    MEMORY.touch()
    remembered = set(MEMORY.read_text("utf-8").splitlines())
    with TemporaryDirectory() as folder, MEMORY.open("a", encoding="utf-8", buffering=1) as memory:
        trials = Trials(folder, arguments.tests, arguments.processes, arguments.seconds)
        for group, mutants in by_group.items():
            counts = Counter()
            for control in mutants[:: len(mutants) // 4 + 1]:
                unchanged = (changes.ROOT / control.path).read_text("utf-8")
                assert trials.outcome(control, unchanged) == "survived", f"tests fail on {control.path} as it is"
            with get_context("fork").Pool(arguments.processes) as pool:
                for mutant, name, outcome in pool.imap_unordered(tried, mutants):
                    counts[outcome] += 1
                    if outcome == "survived":
                        print(f"survived at line {mutant.line} of {name}", flush=True)
                    elif outcome != "equivalent" and name not in remembered:
                        print(name, file=memory)
            print(
                f"{group}: {len(mutants):,} mutants:",
                ", ".join(f"{n:,} {what}" for what, n in counts.items()),
                flush=True,
            )
