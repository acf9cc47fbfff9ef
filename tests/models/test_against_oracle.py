import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactclass.models.methods import CLASSIFIERS
from tests import generators
from tests.soak.comparisons import compare_classifier


@pytest.mark.parametrize("texture", generators.TEXTURES)
@pytest.mark.parametrize("method", CLASSIFIERS)
@settings(max_examples=settings.default.max_examples // 30)
@given(seed=st.integers(0, 2**32))
def test_every_result_also_on_neighbouring_floats_across_a_boundary(method, texture, seed):
    rng = np.random.default_rng([seed, *texture.encode()])
    X, y, queries = generators.sample(rng, texture)
    options = generators.options_for(rng, method, y.max() + 1, X.shape[1])
    compare_classifier(rng, method, options, X, y, queries)
