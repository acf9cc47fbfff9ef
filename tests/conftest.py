import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and known faults, which are not part of the project."""
    folder = Path(os.environ.get("EXACTCLASS_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("EXACTCLASS_REQUIRE_ALL") else pytest.skip
        stop(f"needs the public data in {folder}")
    return folder
