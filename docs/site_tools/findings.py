"""What the scoreboard's page adds to its data: a heading for each finding, and some inputs of its own."""

from typing import NamedTuple

# The first pattern found in "implementation: explanation" gives the heading. Causes with one heading are merged.
HEADINGS = {
    "nearest-centroid: predict is": "NearestCentroid's labels contradict its own probabilities",
    "nearest-centroid.*millions": "NearestCentroid's means drift on millions of float32 rows",
    "ledoit-wolf": "ledoit_wolf fails on some float16 or float32 data",
    "nearest-centroid": "NearestCentroid loses digits on data far from 0",
    "reg_param": "QDA's eigen solver ignores reg_param",
    "lda-eigen: transform": "LDA's eigen solver finds the wrong directions under priors or shrinkage",
    "predict_log_proba": "LDA's log-probabilities are wrong for unlikely classes",
    "sklearn-lda.*cancel": "LDA's lsqr and eigen solvers lose digits on data far from 0",
    "lda-svd: tol": "LDA's svd solver drops directions of small variance",
    "lda-lsqr: the pseudo-inverse": "LDA's lsqr solver drops directions of small variance",
    "sklearn-qda.*below tol": "QDA refuses a class with little variance in some direction",
    "sklearn-qda": "QDA loses digits when features have very different units",
    "var_smoothing": "GaussianNB adds a little to every variance",
    "gaussian-nb.*float16": "GaussianNB overflows on float16 data",
    "brute force": "The brute-force search loses digits between close points",
    "very short row": "The cosine metric takes a very short row for zero",
    "empirical-mahalanobis": "EmpiricalCovariance drops directions of small variance",
    "covariance_eigh is": "PCA's covariance_eigh solver loses digits",
    "sklearn-pca": "PCA does not whiten features that have very different units",
    "scipy-mahalanobis": "SciPy's mahalanobis overflows on integer data",
    "scipy-whiten-eigen": "Whitening by eigenvectors fails when features have very different units",
    "numpy-average": "A long float32 mean loses digits",
    "faiss.*threads": "A search of many rows loses digits when it runs on several threads",
    "faiss": "A search with many queries loses digits between close points",
    "max.col": "MASS breaks near ties at random",
    "mass-lda: tol": "MASS's lda drops directions of small variance",
    "class-knn.*(signal|stops)": "class::knn crashes on a large k",
    "class-knn.*too many ties": "class::knn refuses a large k, or many tied rows",
    "class-knn": "class::knn treats nearly equal distances as tied",
    "r-mahalanobis": "R's mahalanobis refuses a nearly singular covariance",
}


class Input(NamedTuple):
    """Code that makes an input, the implementation that fails on it, and k if that needs one."""

    implementation: str
    code: str
    k: int | None = None


_RANDOM = "rng = np.random.default_rng(0)\n"
_IRIS = "from sklearn.datasets import load_iris\n\nX, y = load_iris(return_X_y=True)\nqueries = X"
_PLACES = (
    f"{_RANDOM}# Latitudes and longitudes within one city.\n"
    "X = np.float32(rng.normal([48.86, 2.35], 0.01, size=(100, 2)))\n"
    "queries = np.float32(rng.normal([48.86, 2.35], 0.01, size=(100_000, 2)))"
)
_MANY_ROWS = (
    f"import faiss\n\nfaiss.omp_set_num_threads(2)\n{_RANDOM}"
    "X = np.float32(rng.normal(size=(70_000, 2)))\nqueries = np.float32(rng.normal(size=(10, 2)))"
)
_TIMES = "X = np.array([[1_700_000_001.0], [1_700_000_008.0]])\nqueries = X + 2"
_HALVES = f"{_RANDOM}y = np.arange(2000) % 2\nX = np.float16(rng.normal(100 + y, 1)[:, None])\nqueries = X[:10]"
_MILLIONS = (
    "y = np.arange(2**22) % 2\nX = np.float32(np.column_stack([254 + y, np.arange(2**22) % 3]))\nqueries = X[:2]"
)
_UNITS = f"{_RANDOM}X = rng.normal(size=(50, 3)) * [1e-9, 1, 1e9]\nqueries = X[:1]"
_BYTES = "X = np.array([[200, 10], [100, 30], [150, 90], [120, 20]], np.uint8)"
_IN_R = "set.seed(0)\nX <- matrix(rnorm(4000), ncol = 2)\ny <- factor(X[, 1] > 0)\nqueries <- X[1:3, ]"

# These replace an example that is too large to print, or that says less than familiar data do.
INPUTS = {
    "NearestCentroid's labels contradict its own probabilities": Input("sklearn-nearest-centroid", _IRIS),
    "NearestCentroid's means drift on millions of float32 rows": Input("sklearn-nearest-centroid", _MILLIONS),
    "GaussianNB overflows on float16 data": Input("sklearn-gaussian-nb", _HALVES),
    "The brute-force search loses digits between close points": Input("sklearn-knn-brute", f"{_TIMES}\ny = [0, 1]", 1),
    "PCA does not whiten features that have very different units": Input("sklearn-pca-full", _UNITS),
    "EmpiricalCovariance drops directions of small variance": Input("sklearn-empirical-mahalanobis", _UNITS),
    "SciPy's mahalanobis overflows on integer data": Input("scipy-mahalanobis", _BYTES),
    "A long float32 mean loses digits": Input("numpy-average", "X = np.full((2**21, 2), 255, np.float32)"),
    "A search with many queries loses digits between close points": Input("faiss-flat-l2-search", _PLACES, 5),
    "A search of many rows loses digits when it runs on several threads": Input("faiss-flat-l2-search", _MANY_ROWS, 5),
    "class::knn crashes on a large k": Input("r-class-knn", _IN_R, 1023),
    "class::knn refuses a large k, or many tied rows": Input("r-class-knn", _IN_R, 511),
}
