import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, settings

from exactclass.cli.main import main

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False)
settings.register_profile("unshrunk", settings.get_profile("quick"), phases=[Phase.explicit, Phase.generate])
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def needs(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("EXACTCLASS_REQUIRE_ALL") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and known faults, which are not part of the project."""
    folder = Path(os.environ.get("EXACTCLASS_SHARED", Path(__file__).parents[2] / "shared"))
    needs(folder.is_dir(), f"the public data in {folder}")
    return folder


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
