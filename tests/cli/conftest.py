import shlex
from types import SimpleNamespace

import pytest

from exactclass.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Write files, given as keywords, to an empty folder and run a command there."""
    monkeypatch.chdir(tmp_path)

    def run(command, **files):
        for name, content in files.items():
            (tmp_path / f"{name}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(shlex.split(command) if isinstance(command, str) else command)
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
