import os
import signal
import subprocess
import sys

import numpy as np
import pytest

pty = pytest.importorskip("pty")


def test_long_work_shows_progress_on_a_terminal_and_stops_on_ctrl_c(tmp_path):
    rng = np.random.default_rng(0)
    np.save(tmp_path / "X.npy", rng.normal(size=(200_000, 30)))
    np.save(tmp_path / "y.npy", rng.integers(3, size=200_000))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "exactclass", "predict", "X.npy", "X.npy", "--labels", "y.npy", "--method", "knn"]
    # A background job ignores Ctrl-C, and would pass that on.
    options = {
        "env": os.environ | {"TERM": "xterm"},
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal, **options) as process:
        try:
            os.close(terminal)
            shown = b""
            while b"%" not in shown:
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[0], process.returncode) == (b"", 130)
        finally:
            process.kill()
    assert b"Traceback" not in os.read(screen, 2**16)
    os.close(screen)
