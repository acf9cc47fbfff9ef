"""However a subject ends, what it started ends too, on every system."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

COMMAND = [sys.executable, "-m", "exactclass", "check", "--method", "mean", "--run", "core/correlated"]

# The subject starts a child, and each connects to the test. A connection lasts as long as its process.
SPAWNS = """
import os, socket, subprocess, sys, time
def connected():
    return socket.create_connection(("127.0.0.1", int(os.environ["PORT"])))
def f(X=None):
    connection = connected()
    subprocess.Popen([sys.executable, "-S", "spawns.py", "child"], stdout=subprocess.DEVNULL)
    connection.recv(1)
    os._exit(1)
if sys.argv[1:] == ["child"]:
    connection = connected()
    time.sleep(60)
elif __name__ == "__main__":
    f()
"""


@pytest.mark.parametrize("ending", ["it times out", "it crashes", "the command is killed"])
@pytest.mark.parametrize(
    "subject", [["spawns.py:f"], ["--", sys.executable, "-S", "spawns.py"]], ids=["code", "program"]
)
def test_a_subject_leaves_nothing_running(tmp_path, subject, ending):
    (tmp_path / "spawns.py").write_text(SPAWNS)
    command = [*COMMAND, "--no-shrink", "--timeout", "3" if ending == "it times out" else "60", *subject]
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server.settimeout(60)
        environment = os.environ | {"PORT": str(server.getsockname()[1])}
        process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, env=environment))
        stack.callback(process.kill)
        parent, child = (stack.enter_context(server.accept()[0]) for _ in range(2))
        if ending == "it crashes":
            parent.send(b"x")
        elif ending == "the command is killed":
            process.kill()
        for connection in parent, child:
            connection.settimeout(20)
            with suppress(ConnectionResetError):  # this is how Windows ends it
                assert connection.recv(1) == b""
