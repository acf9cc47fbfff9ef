import numpy as np


def distances(queries, X):
    queries, X = np.asarray(queries, float), np.asarray(X, float)
    squares = (queries**2).sum(axis=1)[:, None] - 2 * queries @ X.T + (X**2).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0))
