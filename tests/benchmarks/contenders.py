"""The ways to do a job. Each imports its library only when it is chosen, since libraries slow each other down."""

from functools import partial

import numpy as np

MODELS = {"LDA": "LDA", "QDA": "QDA", "Minimum distance": "MinimumDistance", "k-NN": "KNN", "Neighbours": "Neighbours"}
METHODS = {
    "labels": "predict",
    "probabilities": "predict_proba",
    "lists": "kneighbors",
    "judged": "predict_proba",
    "judged to 1e-6": "predict_proba",
    "coordinates": "transform",
}


def peers_of(job):
    """Name the peers. For labels these are all the solvers that can do the job, and for values the first of them."""
    if job.kind == "a true tie":
        return ["FLINT"]
    if job.method not in MODELS:
        return ["SciPy" if job.output in ("distances", "log_density", "mahalanobis") else "NumPy"]
    if job.method not in ("LDA", "QDA") or job.options.get("diagonal"):
        return ["scikit-learn"]
    solvers = ["svd", "lsqr", "eigen"] if job.method == "LDA" else ["svd", "eigen"]
    solvers = ["lsqr"] if "singular" in job.options else solvers["shrinkage" in job.options :]
    return [f"scikit-learn {solver}" for solver in (solvers if job.output == "labels" else solvers[:1])]


def prepared(contender, job, X, y, queries):
    """Give a function that does the whole job, `fit` included."""
    if contender == "FLINT":
        return _flint(X, y, job)
    if contender == "FAISS":
        return partial(_faiss, job, X, y, queries)
    if job.method not in MODELS:
        return _function(contender, job, X, queries)
    make = _ours(job) if contender == "exactclass" else _scikit_learn(job, contender.rpartition(" ")[2])
    if contender == "exactclass" and job.output.startswith("judged"):
        import exactclass as ec

        # Sound answers are seldom exact.
        theirs = make().fit(X, y).predict_proba(queries) * (1 - 2.0**-52)
        tolerance = {} if job.output == "judged" else {"atol": 1e-6}
        return lambda: str(ec.judge(make().fit(X, y), queries, probabilities=theirs, **tolerance))
    return lambda: getattr(make().fit(X, y), METHODS[job.output])(queries)


def _ours(job):
    import exactclass as ec

    return partial(getattr(ec, MODELS[job.method]), **job.options)


def _scikit_learn(job, solver):
    from sklearn import discriminant_analysis, naive_bayes, neighbors

    options = {"n_neighbors" if name == "k" else name: value for name, value in job.options.items()}
    if job.options.get("diagonal"):
        return naive_bayes.GaussianNB
    if job.method == "LDA":
        return partial(discriminant_analysis.LinearDiscriminantAnalysis, solver, options.get("shrinkage"))
    if job.method == "QDA":
        return partial(discriminant_analysis.QuadraticDiscriminantAnalysis, solver=solver, tol=0, **options)
    if options.get("metric") == "inner-product":  # it has none, and on unit rows Euclidean distance ranks alike
        options["metric"] = "euclidean"
    kinds = {"k-NN": neighbors.KNeighborsClassifier, "Neighbours": neighbors.NearestNeighbors}
    return partial(kinds.get(job.method, neighbors.NearestCentroid), **options)


def _faiss(job, X, y, queries):
    import faiss

    is_euclidean = job.options.get("metric", "euclidean") == "euclidean"
    index = (faiss.IndexFlatL2 if is_euclidean else faiss.IndexFlatIP)(job.width)
    index.add(X.astype(np.float32, copy=False))
    distances, indices = index.search(queries.astype(np.float32, copy=False), job.options.get("k", 5))
    return (
        (y[indices][:, :, None] == np.arange(job.classes)).sum(axis=1).argmax(axis=1)
        if job.output == "labels"
        else distances
    )


def _flint(X, y, job):
    """One exact solve with the scatter of one class, which is formed beforehand."""
    from flint import fmpz_mat

    rows = fmpz_mat([[int(value) for value in row] for row in np.ldexp(X[y == 0], 70).tolist()])
    scatter, side = rows.transpose() * rows, fmpz_mat(job.width, 1, rows.tolist()[0])
    return lambda: scatter.solve(side).nrows()


def _function(contender, job, X, queries):
    mean, covariance = X.mean(axis=0), np.cov(X.T)
    if contender == "exactclass":
        import exactclass as ec

        of_a_gaussian = dict.fromkeys(["log_density", "mahalanobis"], (X, mean, covariance))
        arguments = {**of_a_gaussian, "whitening_matrix": (covariance,), "distances": (queries, X)}
        return partial(getattr(ec, job.output), *arguments.get(job.output, (X,)), **job.options)
    from scipy import spatial, stats

    by_kind = {
        "cholesky": lambda: np.linalg.inv(np.linalg.cholesky(covariance)),
        "zca": lambda: np.linalg.eigh(covariance)[1],
    }
    return {
        "mean": lambda: X.mean(axis=0),
        "covariance": lambda: np.cov(X.T),
        "distances": lambda: spatial.distance.cdist(queries, X),
        "mahalanobis": lambda: spatial.distance.cdist(X, [mean], "mahalanobis", VI=np.linalg.inv(covariance)),
        "log_density": lambda: stats.multivariate_normal.logpdf(X, mean, covariance),
        "whitening_matrix": by_kind.get(job.options.get("kind")),
    }[job.output]
