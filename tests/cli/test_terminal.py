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
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == (b"", 130)
    assert b"Traceback" not in os.read(screen, 2**16)
    os.close(screen)
