"""NumPy's covariance."""

import numpy as np

from . import Entry


def version() -> str:
    return f"NumPy {np.__version__}"


def entries() -> list[Entry]:
    return [("cov", "covariance", lambda X, unbiased=True: np.cov(X, rowvar=False, bias=not unbiased))]
