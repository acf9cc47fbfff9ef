"""Python code runs in a process of its own, which can harm nothing and outlives nothing."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import exactclass as ec

COMMAND = [sys.executable, "-m", "exactclass", "check", "--method", "mean", "--run", "core/correlated"]


def test_a_closure_is_sent_and_trouble_stays_with_its_case():
    troubles = {1: lambda: os._exit(0), 5: os.abort, 6: sys.exit, 7: lambda: sum(range(10**13))}

    def mean(X):
        troubles.get(X.shape[1], int)()
        return np.mean(X, axis=0)

    report = ec.check(mean, "mean", run="sweep-width-[1-8]", timeout=1, shrink=False)
    failed = {each.case.X.shape[1]: each.verdict for each in report.failures}
    assert failed == {1: "crashed", 5: "crashed", 6: "crashed", 7: "timed out"}
    assert sum(each.passed for each in report.outcomes) == 4


def test_what_cannot_be_sent_is_refused_with_the_way_out():
    lock = threading.Lock()
    with pytest.raises(ec.InputError, match="inside the function"):
        ec.check(lambda X: lock and X, "mean")


def test_a_module_may_check_itself_as_it_is_imported(tmp_path):
    source = "import exactclass as ec\ndef f(X): return X.mean(0)\nassert ec.check(f, 'mean', run='core/correlated')"
    (tmp_path / "mine.py").write_text(source)
    subprocess.run([sys.executable, "-c", "import mine"], cwd=tmp_path, check=True, timeout=60)


def test_prints_go_to_standard_error(tmp_path):
    (tmp_path / "talks.py").write_text("import os\nprint('a')\ndef f(X): return os.write(1, b'debug') and X.mean(0)")
    result = subprocess.run([*COMMAND, "talks.py:f", "--json"], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(result.stdout)["ok"] and b"debug" in result.stderr


def test_an_exit_on_import_is_no_verdict(run):
    Path("quits.py").write_text("import os\nos._exit(0)")
    result = run("check quits.py:f --method mean")
    assert result.status == 2 and "cannot load quits.py:f: its process exited with status 0" in result.err


SPAWNS = """
import subprocess, sys
def f(X=None):
    subprocess.Popen([sys.executable, "-S", "-c", "import time; pipe = open('alive', 'w'); time.sleep(60)"])
    with open("alive", "w"):
        sum(range(10**13))
if __name__ == "__main__":
    f()
"""


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
@pytest.mark.parametrize("subject", [["spawns.py:f"], ["--", sys.executable, "spawns.py"]])
def test_a_signal_leaves_nothing_running(tmp_path, subject):
    """The subject and its child hold a pipe open, which ends only when both have."""
    (tmp_path / "spawns.py").write_text(SPAWNS)
    os.mkfifo(tmp_path / "alive")
    with subprocess.Popen([*COMMAND, *subject], cwd=tmp_path) as process, open(tmp_path / "alive") as pipe:
        reader = threading.Thread(target=pipe.read, daemon=True)
        reader.start()
        time.sleep(0.3)
        assert reader.is_alive()
        process.send_signal(signal.SIGTERM)
        reader.join(20)
        assert not reader.is_alive()
