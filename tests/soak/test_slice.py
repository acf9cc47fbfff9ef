import numpy as np
import pytest

from tests.soak.scenarios import SCENARIOS


@pytest.mark.parametrize("seed", [0, 2])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_slice_of_the_soak(scenario, seed):
    assert scenario(np.random.default_rng(seed), 40).total()
