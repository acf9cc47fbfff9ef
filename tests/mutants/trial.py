"""Run the tests that reach a mutant's line, in a forked process that imports the mutant."""

import os
import resource
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from importlib import import_module
from importlib.machinery import SourceFileLoader

import coverage
import pytest

from tests.mutants.changes import KERNEL, PACKAGE, ROOT

_LIBRARIES = "sympy flint pandas scipy.stats sklearn.discriminant_analysis sklearn.datasets sklearn.neighbors"


class Trials:
    def __init__(self, folder, tests, processes, seconds_of_tests):
        """Run these tests once, or all if none is named, to learn which lines each reaches and how long it takes."""
        self._seconds_of_tests = seconds_of_tests
        command = [sys.executable, "-m", "pytest", "-n", str(processes), "-vv", "--durations=0"]
        command += ["-p", "tests.mutants.cpu_times", "--cov-context=test"]
        command += ["--cov-report=", *(f"--cov={package}" for package in [PACKAGE, KERNEL]), *tests]
        environment = os.environ | {"COVERAGE_FILE": f"{folder}/coverage", "COVERAGE_CORE": "ctrace"}
        timings = (
            line.split(None, 2) for line in subprocess.check_output(command, env=environment, text=True).splitlines()
        )
        self._seconds = {words[2]: float(words[0][:-1]) for words in timings if words[1:2] == ["call"]}
        data = coverage.CoverageData(f"{folder}/coverage")
        data.read()
        self._tests = {
            os.path.relpath(path, ROOT): {
                line: {context.rpartition("|")[0] for context in contexts} & self._seconds.keys()
                for line, contexts in data.contexts_by_lineno(path).items()
            }
            for path in data.measured_files()
        }
        for library in _LIBRARIES.split():
            import_module(library)
        sys.pycache_prefix, sys.dont_write_bytecode = f"{folder}/bytecode", False

    def _chosen(self, mutant):
        """Group by file the tests of the line; for a constant or a cached result, of its module and package."""
        by_line = self._tests[mutant.path]
        own = by_line.get(mutant.line, set())
        related = (test for test in self._seconds if _is_about(test, mutant.path))
        tests = own if len(own) > 4 else set(related).union(*by_line.values()) or set(self._seconds)
        turns, costs = Counter(), {}
        for test in sorted(tests, key=lambda test: (self._seconds[test], test)):
            # Each test function gets its share of the time, however many parameters it has. Those nearby get more.
            turns[test.partition("[")[0]] += self._seconds[test] + 0.02
            costs[test] = test not in own, turns[test.partition("[")[0]] * (1 if _is_about(test, mutant.path) else 5)
        files, spent = defaultdict(list), 0
        for test in sorted(costs, key=costs.get):
            if (spent := spent + self._seconds[test]) > self._seconds_of_tests and files:
                break
            files[test.partition("::")[0]].append(test)
        return files.values()

    def outcome(self, mutant, source):
        """Give "killed", "timed out" or "survived"."""
        if child := os.fork():
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            return {0: "survived", -signal.SIGPROF: "timed out"}.get(status, "killed")
        try:
            self._run(mutant, source)
        finally:
            os._exit(1)

    def _run(self, mutant, source):
        for stream in 1, 2:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32))
        os.environ["HYPOTHESIS_PROFILE"], target, load = "unshrunk", str(ROOT / mutant.path), SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda self, name: (
            compile(source, target, "exec") if self.path == target else load(self, name)
        )
        for tests in self._chosen(mutant):
            signal.setitimer(signal.ITIMER_PROF, 10 + 4 * sum(map(self._seconds.get, tests)))
            if pytest.main(["-x", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *tests]):
                return
        os._exit(0)


def _is_about(test, path):
    """Tell whether a test is in the folder that mirrors a source file's package, or is about all of them."""
    return test.split("/")[1] in path.split("/")[:-1] or test.startswith(("tests/test_memory", "tests/test_imports"))
