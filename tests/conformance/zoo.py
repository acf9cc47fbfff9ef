"""Float implementations, written apart from the kit's own hypotheses: sound, or with one fault each."""

from functools import partial

import numpy as np
from scipy import linalg, special, stats
from scipy.spatial import KDTree

import exactclass as ec


class Gaussian:
    """LDA, QDA or minimum distance. Each step is a method, so that a fault can replace one."""

    method, dtype, unbiased_by_default, pooling_by_default = "lda", np.float64, False, "counts"

    def __init__(self, priors=None, costs=None, unbiased=None, pooling=None, shrinkage=0, ridge=0, metric="euclidean"):
        if isinstance(shrinkage, str):
            raise NotImplementedError("no estimated shrinkage")
        self.priors, self.costs, self.shrinkage, self.ridge, self.metric = priors, costs, shrinkage, ridge, metric
        self.unbiased = self.unbiased_by_default if unbiased is None else unbiased
        self.pooling = pooling or self.pooling_by_default

    def convert(self, X):
        return np.asarray(X, dtype=self.dtype)

    def select(self, X, y):
        return X, y

    def mean(self, rows):
        return rows.mean(axis=0)

    def scatter(self, rows):
        return (rows - self.mean(rows)).T @ (rows - self.mean(rows))

    def default_priors(self):
        return self.counts / self.counts.sum()

    def pooled(self, scatters):
        if self.pooling == "priors":
            return sum(p * s / (n - self.unbiased) for p, s, n in zip(self.pi, scatters, self.counts, strict=True))
        return sum(scatters) / (self.counts.sum() - self.unbiased * len(scatters))

    def regularised(self, C):
        C = (1 - self.shrinkage) * C + self.shrinkage * np.trace(C) / len(C) * np.eye(len(C))
        return (1 - self.ridge) * C + self.ridge * np.eye(len(C))

    def fit(self, X, y):
        X, y = self.select(self.convert(X), y)
        self.classes_, self.counts = np.unique(y, return_counts=True)
        self.groups = [X[y == label] for label in self.classes_]
        self.means = [self.mean(rows) for rows in self.groups]
        self.pi = self.default_priors() if self.priors is None else self.priors
        if self.method == "minimum-distance" and self.metric == "euclidean":
            self.covariances = [None] * len(self.means)
            return
        scatters = [self.scatter(rows) for rows in self.groups]
        own = [s / (n - self.unbiased) for s, n in zip(scatters, self.counts, strict=True)]
        chosen = [self.pooled(scatters)] * len(own) if self.method == "lda" else own
        self.covariances = [self.convert(self.regularised(C)) for C in chosen]

    def squared(self, gaps, C):
        z = gaps.T if C is None else linalg.solve_triangular(np.linalg.cholesky(C), gaps.T, lower=True)
        return (z * z).sum(axis=0)

    def log_det(self, C):
        return np.linalg.slogdet(C)[1]

    def log_priors(self):
        return np.log(self.pi)

    def scores(self, X):
        X = self.convert(X)
        scores = -np.array([self.squared(X - m, C) for m, C in zip(self.means, self.covariances, strict=True)]).T / 2
        if self.method == "qda":
            scores -= np.array([self.log_det(C) for C in self.covariances]) / 2
        return scores if self.method == "minimum-distance" else self.convert(scores + self.log_priors())

    def predict_log_proba(self, X):
        return special.log_softmax(self.scores(X), axis=1)

    def predict_proba(self, X):
        return special.softmax(self.scores(X), axis=1)

    def choose(self, merits):
        return self.classes_[merits.argmax(axis=1)]

    def predict(self, X):
        return self.choose(self.scores(X) if self.costs is None else -self.predict_proba(X) @ self.costs)


class Neighbours:
    method, dtype, ties_by_default = "knn", np.float64, "exactly-k"

    def __init__(self, k, weights="uniform", metric="euclidean", ties=None):
        if metric in ("manhattan", "chebyshev", "cosine", "inner-product"):
            raise NotImplementedError("no other metrics")
        self.k, self.weights, self.metric, self.ties = k, weights, metric, ties or self.ties_by_default

    convert, select, choose = Gaussian.convert, Gaussian.select, Gaussian.choose

    def embed(self, X):
        X = self.convert(X)
        if self.metric == "euclidean":
            return X
        return self.convert(np.linalg.solve(np.linalg.cholesky(self.metric), X.T.astype(float)).T)

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.X, y = self.select(self.embed(X), y)
        self.members = y[:, None] == self.classes_

    def squared(self, X):
        return sum((X[:, j, None] - self.X[:, j]) ** 2 for j in range(X.shape[1]))

    def order(self, squared):
        return np.argsort(squared, axis=1, kind="stable")[:, : self.k]

    def weigh(self, squared, chosen):
        if self.weights == "uniform":
            return chosen * 1.0
        at_zero = chosen & (squared == 0)
        weights = np.where(chosen, squared ** (-0.5 if self.weights == "distance" else -1), 0)
        return np.where(at_zero.any(axis=1, keepdims=True), at_zero, weights)

    def votes(self, X):
        squared = self.squared(self.embed(X))
        chosen = np.zeros(squared.shape, dtype=bool)
        np.put_along_axis(chosen, self.order(squared), True, axis=1)
        if self.ties == "all":
            chosen = squared <= np.where(chosen, squared, 0).max(axis=1, keepdims=True)
        return self.weigh(squared, chosen) @ self.members

    def predict_proba(self, X):
        votes = self.votes(X)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.choose(self.votes(X))


def variant(base, **changes):
    return type(base.__name__, (base,), changes)


def labels_only(model_class):
    """Hide everything but `fit` and `predict`."""

    def make(**options):
        try:
            model = model_class(**options)
        except TypeError as error:
            raise NotImplementedError from error
        return type("LabelsOnly", (), {"fit": staticmethod(model.fit), "predict": staticmethod(model.predict)})()

    return make


LDA, QDA, CENTROID, KNN = (
    Gaussian,
    variant(Gaussian, method="qda"),
    variant(Gaussian, method="minimum-distance"),
    Neighbours,
)
lda, qda, centroid, knn = (partial(variant, base) for base in (LDA, QDA, CENTROID, KNN))


def linear_scores(self, X, centred=True):
    centre = self.convert(np.average(self.means, axis=0, weights=self.counts)) * centred
    means = np.array(self.means) - centre
    weights = linalg.cho_solve(linalg.cho_factor(self.covariances[0]), means.T)
    return (self.convert(X) - centre) @ weights - (means.T * weights).sum(axis=0) / 2 + np.log(self.pi)


def by_eigenvectors(self, gaps, C):
    scale = np.sqrt(np.diag(C))
    values, vectors = np.linalg.eigh(C / np.outer(scale, scale))
    return ((gaps / scale @ vectors) ** 2 / values).sum(axis=1)


def welford(self, rows):
    mean, scatter, count = 0 * rows[0], 0, 0
    for block in np.array_split(rows, min(len(rows), 7)):
        gap, count = block.mean(axis=0) - mean, count + len(block)
        scatter = (
            scatter + Gaussian.scatter(self, block) + np.outer(gap, gap) * len(block) * (count - len(block)) / count
        )
        mean = mean + gap * len(block) / count
    return scatter


def by_tree(self, X):
    if self.ties == "all" or self.weights != "uniform":
        raise NotImplementedError
    return self.members[KDTree(self.X).query(self.embed(X), range(1, self.k + 1))[1]].sum(axis=1)


def last_best(self, merits):
    return self.classes_[::-1][merits[:, ::-1].argmax(axis=1)]


def in_float32(self, X):
    """Keep rows in 16 bits, and add up in 32, as libraries do."""
    return sum((X[:, j, None].astype(np.float32) - self.X[:, j]) ** 2 for j in range(X.shape[1]))


SOUND = {
    "lda-cholesky": LDA,
    "lda-linear-unbiased": lda(scores=linear_scores, unbiased_by_default=True),
    "lda-explicit-inverse": lda(squared=lambda self, gaps, C: (gaps @ np.linalg.inv(C) * gaps).sum(axis=1)),
    "lda-eigenvectors-pooled-by-priors": lda(squared=by_eigenvectors, pooling_by_default="priors", choose=last_best),
    "lda-float32": lda(dtype=np.float32),
    "lda-linear-float32": lda(scores=linear_scores, dtype=np.float32),
    "lda-log-sum-exp": lda(
        predict_log_proba=lambda self, X: self.scores(X) - special.logsumexp(self.scores(X), axis=1, keepdims=True),
        predict_proba=lambda self, X: np.exp(self.predict_log_proba(X)),
    ),
    "lda-stored-as-float32": lda(dtype=np.float32, convert=lambda self, X: np.float32(X).astype(float)),
    "qda-welford-unbiased": qda(scatter=welford, unbiased_by_default=True),
    "qda-lu": qda(squared=lambda self, gaps, C: (np.linalg.solve(C, gaps.T) * gaps.T).sum(axis=0)),
    "qda-float32": qda(dtype=np.float32),
    "centroid": CENTROID,
    "centroid-float32-unbiased": centroid(dtype=np.float32, unbiased_by_default=True),
    "knn": KNN,
    "knn-all-ties": knn(ties_by_default="all", choose=last_best),
    "knn-float32": knn(dtype=np.float32),
    "knn-float16": knn(dtype=np.float16, squared=in_float32),
    "knn-tree": knn(votes=by_tree),
    "knn-centred": knn(
        squared=lambda self, X: KNN.squared(variant(KNN, X=self.X - self.X.mean(0)), X - self.X.mean(0))
    ),
}


def one_pass(self, rows):
    return rows.T @ rows - len(rows) * np.outer(rows.mean(axis=0), rows.mean(axis=0))


def expanded(self, X):
    return np.maximum((X**2).sum(axis=1)[:, None] - 2 * X @ self.X.T + (self.X**2).sum(axis=1), 0)


def in_blocks(base, size):
    def predict(self, X):
        labels = base.predict(self, X)
        if len(X) > size:
            labels[len(X) // size * size :] = self.classes_[0]
        return labels

    return predict


def unrolled(self, X):
    X = np.array(X, dtype=float)
    return X[:, : X.shape[1] // 16 * 16] if X.ndim == 2 and X.shape[1] > 64 else X


def naive_posterior(self, X):
    return np.exp(self.scores(X)) / np.exp(self.scores(X)).sum(axis=1, keepdims=True)


def standardising_by_batch(self, X):
    return LDA.scores(self, X - X.mean(axis=0) + np.average(self.means, axis=0, weights=self.counts))


def deduplicated(self, X, y):
    kept = np.sort(np.unique(X, axis=0, return_index=True)[1])
    return X[kept], y[kept]


def floored(self, C):
    return LDA.regularised(self, C) + np.diag(np.maximum(1e-7 - np.diag(C), 0))


def accumulated(self, X, y):
    self.seen = [*getattr(self, "seen", []), (X, np.asarray(y))]
    return tuple(np.concatenate(part) for part in zip(*self.seen, strict=True))


def centring_in_place(self, X, y):
    LDA.fit(self, X, y)
    if isinstance(X, np.ndarray) and X.flags.writeable and X.dtype == float:
        X -= X.mean(axis=0)


def promoted(self, X):
    X = np.asarray(X)
    return X.astype(np.float32) if X.dtype.kind in "iu" else X.astype(float)


# Each of these can change a label.
FAULTY = {
    "no-log-prior": lda(log_priors=lambda self: 0),
    "prior-not-logged": lda(log_priors=lambda self: self.pi),
    "log10-prior": lda(log_priors=lambda self: np.log10(self.pi)),
    "epsilon-in-log-prior": lda(log_priors=lambda self: np.log(np.add(self.pi, 1e-9))),
    "uniform-default-priors": lda(default_priors=lambda self: np.ones(len(self.counts)) / len(self.counts)),
    "smoothed-default-priors": lda(default_priors=lambda self: (self.counts + 1) / (self.counts + 1).sum()),
    "no-half": lda(squared=lambda self, gaps, C: 2 * LDA.squared(self, gaps, C)),
    "root-not-square": lda(squared=lambda self, gaps, C: np.sqrt(LDA.squared(self, gaps, C))),
    "covariance-not-inverted": lda(squared=lambda self, gaps, C: (gaps @ C * gaps).sum(axis=1)),
    "diagonal-covariance": lda(squared=lambda self, gaps, C: (gaps**2 / np.diag(C)).sum(axis=1)),
    "cholesky-transposed": lda(
        squared=lambda self, gaps, C: (np.linalg.solve(np.linalg.cholesky(C).T, gaps.T) ** 2).sum(0)
    ),
    "unweighted-pooling": lda(pooled=lambda self, scatters: np.mean(scatters / self.counts[:, None, None], axis=0)),
    "pooled-over-n-minus-one": lda(pooled=lambda self, scatters: sum(scatters) / (self.counts.sum() - 1)),
    "total-covariance": lda(pooled=lambda self, _: LDA.scatter(self, np.vstack(self.groups)) / self.counts.sum()),
    "ridge-added-not-blended": lda(regularised=lambda self, C: LDA.regularised(self, C) + self.ridge * C),
    "shrinks-to-the-diagonal": lda(
        regularised=lambda self, C: (C + np.diag(np.diag(C))) / 2 if self.shrinkage else LDA.regularised(self, C)
    ),
    "costs-transposed": lda(
        predict=lambda self, X: self.choose(
            self.scores(X) if self.costs is None else -self.predict_proba(X) @ self.costs.T
        )
    ),
    "index-not-label": lda(choose=lambda self, merits: merits.argmax(axis=1)),
    "last-row-dropped": lda(select=lambda self, X, y: (X[:-1], y[:-1])),
    "one-pass": lda(scatter=one_pass),
    "one-pass-float32": lda(scatter=one_pass, dtype=np.float32),
    "scores-about-zero": lda(scores=lambda self, X: linear_scores(self, X, centred=False)),
    "jitter": lda(regularised=lambda self, C: LDA.regularised(self, C) + 1e-10 * np.eye(len(C))),
    "unscaled-eigenvectors": lda(
        squared=lambda self, gaps, C: ((gaps @ np.linalg.eigh(C)[1]) ** 2 / np.linalg.eigh(C)[0]).sum(axis=1)
    ),
    "pinv": lda(squared=lambda self, gaps, C: (gaps @ np.linalg.pinv(C) * gaps).sum(axis=1)),
    "centred-by-the-batch": lda(scores=standardising_by_batch),
    "subsampled": lda(select=lambda self, X, y: (X[::2], y[::2]) if len(X) > 50_000 else (X, y)),
    "last-query-block-dropped": lda(predict=in_blocks(LDA, 4096)),
    "class-in-a-byte": lda(choose=lambda self, merits: self.classes_[merits.argmax(axis=1).astype(np.uint8)]),
    "scatter-never-divided": lda(pooled=lambda self, scatters: sum(scatters)),
    "covariance-two-percent-large": qda(regularised=lambda self, C: 1.02 * LDA.regularised(self, C)),
    "no-log-prior-and-a-floor": qda(log_priors=lambda self: 0, regularised=floored),
    "state-from-an-earlier-fit": lda(select=accumulated),
    "centres-the-callers-rows": lda(fit=centring_in_place),
    "buffer-read-in-c-order": lda(convert=lambda self, X: np.asarray(X, float).ravel("K").reshape(np.shape(X))),
    "no-determinant": qda(log_det=lambda self, C: 0),
    "determinant-not-halved": qda(log_det=lambda self, C: 2 * QDA.log_det(self, C)),
    "determinant-underflows": qda(log_det=lambda self, C: np.log(np.linalg.det(C))),
    "densities-underflow": qda(
        choose=lambda self, merits: QDA.choose(self, merits if self.costs is not None else np.exp(merits))
    ),
    "qda-one-pass": qda(scatter=one_pass),
    "count-in-16-bits": qda(default_priors=lambda self: self.counts % 2**16 / self.counts.sum()),
    "median-centroid": centroid(mean=lambda self, rows: np.median(rows, axis=0)),
    "integer-centroid": centroid(
        convert=lambda self, X: X, mean=lambda self, rows: rows.mean(axis=0).astype(rows.dtype)
    ),
    "manhattan-centroid": centroid(
        squared=lambda self, gaps, C: abs(gaps).sum(1) if C is None else LDA.squared(self, gaps, C)
    ),
    "expanded-square": knn(squared=expanded),
    "expanded-square-float32": knn(squared=expanded, dtype=np.float32),
    "expanded-for-wide-data": knn(squared=lambda self, X: (expanded if X.shape[1] > 15 else KNN.squared)(self, X)),
    "k-plus-one": knn(order=lambda self, squared: np.argsort(squared, axis=1)[:, : self.k + 1]),
    "zero-distance-skipped": knn(order=lambda self, squared: KNN.order(self, np.where(squared == 0, np.inf, squared))),
    "distances-rounded": knn(squared=lambda self, X: KNN.squared(self, X).round(12)),
    "large-number-for-infinity": knn(squared=lambda self, X: np.minimum(KNN.squared(self, X), 1e10)),
    "weights-of-squared-distance": knn(weigh=lambda self, squared, chosen: KNN.weigh(self, squared**2, chosen)),
    "epsilon-in-weights": knn(
        weigh=lambda self, squared, chosen: KNN.weigh(self, (np.sqrt(squared) + 1e-8) ** 2, chosen)
    ),
    "thousandth-in-weights": knn(
        weigh=lambda self, squared, chosen: KNN.weigh(self, (np.sqrt(squared) + 1e-3) ** 2, chosen)
    ),
    "integers-promoted-to-float32": knn(convert=promoted),
    "duplicates-dropped": knn(select=deduplicated),
    "bytes-wrap": knn(convert=lambda self, X: X),
    "votes-in-a-byte": knn(
        votes=lambda self, X: KNN.votes(self, X) % 256 if self.weights == "uniform" else KNN.votes(self, X)
    ),
    "index-in-16-bits": knn(order=lambda self, squared: KNN.order(self, squared) % 2**16),
    "last-row-block-dropped": knn(
        select=lambda self, X, y: (X[: len(X) // 1024 * 1024 or None], y[: len(X) // 1024 * 1024 or None])
    ),
    "feature-remainder-dropped": knn(convert=unrolled),
    "labels-taken-for-indices": knn(choose=lambda self, merits: merits.argmax(axis=1) + self.classes_[0]),
}


class NaiveBayes(QDA):
    """It multiplies the features' densities, where it should add their logs."""

    def __init__(self, diagonal=False):
        super().__init__()
        self.diagonal = diagonal

    def scores(self, X):
        if not self.diagonal:
            return super().scores(X)
        densities = [stats.norm.pdf(self.convert(X), rows.mean(0), rows.std(0)).prod(1) for rows in self.groups]
        return np.log(np.transpose(densities) * self.pi)


FAULTY["naive-bayes-underflows"] = NaiveBayes

FAULTY_IN_VALUES_ONLY = {
    "doubled-log-odds": lda(
        predict_proba=lambda self, X: special.softmax(self.scores(X) * (2 if len(self.means) == 2 else 1), axis=1)
    ),
    "relative-jitter": lda(regularised=lambda self, C: LDA.regularised(self, C) * (1 + 1e-9 * np.eye(len(C)))),
    "naive-softmax": lda(predict_proba=naive_posterior),
    "log-of-posterior": lda(predict_log_proba=lambda self, X: np.log(self.predict_proba(X))),
    "clipped-posterior": qda(predict_proba=lambda self, X: QDA.predict_proba(self, X).clip(1e-10, 1)),
    "smoothed-votes": knn(
        predict_proba=lambda self, X: (KNN.predict_proba(self, X) + 1e-3) / (1 + 1e-3 * len(self.classes_))
    ),
}


def centred(X, dtype=float):
    return np.asarray(X, dtype) - np.asarray(X, dtype).mean(axis=0)


def covariance(X, ddof=0):
    return centred(X).T @ centred(X) / (len(X) - ddof)


def quadratic(queries, mean, inverse):
    gaps = np.asarray(queries) - mean.astype(float)
    return (gaps @ inverse * gaps).sum(axis=1)


def zca_cor(X):
    scale = centred(X).std(axis=0)
    values, vectors = np.linalg.eigh(covariance(X) / np.outer(scale, scale))
    return vectors / np.sqrt(values) @ vectors.T / scale


def by_cholesky(queries, mean, C, dtype):
    gaps = queries.astype(dtype) - mean.astype(dtype)
    return np.linalg.norm(linalg.solve_triangular(np.linalg.cholesky(C.astype(dtype)), gaps.T, lower=True), axis=0)


def distances(queries, X, metric="euclidean", dtype=float):
    if not isinstance(metric, str):
        raise NotImplementedError("no covariance as a metric")
    queries, X = np.asarray(queries, dtype), np.asarray(X, dtype)
    if metric in ("cosine", "inner-product"):
        products = queries @ X.T
        return (
            -products
            if metric != "cosine"
            else 1 - products / np.outer(*(linalg.norm(a, axis=1) for a in (queries, X)))
        )
    order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[metric]
    return np.array([np.linalg.norm(X - query, order, axis=1) for query in queries])


def search(X, queries, k, metric="euclidean", dtype=float, listed=lambda far, k: np.argsort(far, axis=1)[:, :k]):
    far = distances(queries, X, metric, dtype)
    indices = listed(far, k)
    return np.take_along_axis(far, indices, axis=1), indices


def searching(**changes):
    return lambda X, queries, k, metric="euclidean": search(X, queries, k, metric, **changes)


def pruning_too_much(X, queries, k):
    """Look only at the rows that are nearest in the first feature."""
    far, across = distances(queries, X), distances(np.asarray(queries)[:, :1], np.asarray(X)[:, :1])
    np.put_along_axis(far, np.argsort(across, axis=1)[:, max(700, k) :], np.inf, axis=1)
    return np.argsort(far, axis=1)[:, :k]


def ascending_pca(covariance, kind="pca"):
    if kind != "pca":
        raise NotImplementedError
    return ec.whitening_matrix(covariance, "pca")[::-1]


def log_density(queries, mean, C, constant=2 * np.pi, log_det=lambda C: np.linalg.slogdet(C)[1]):
    return -(by_cholesky(np.asarray(queries), mean, C, float) ** 2 + log_det(C) + len(C) * np.log(constant)) / 2


def expanded_distances(queries, X):
    return np.sqrt(expanded(variant(KNN, X=np.asarray(X, float)), np.asarray(queries, float)))


def cosine_in_the_datas_type(queries, X, metric="euclidean"):
    if metric != "cosine" or np.asarray(X).dtype != np.float32:
        return distances(queries, X, metric)
    return 1 - queries @ X.T / np.sqrt(np.outer((queries**2).sum(1), (X**2).sum(1)))


def float32_covariance(X):
    gaps = np.float32(X) - np.float32(X).mean(axis=0, dtype=float).astype(np.float32)
    return np.float32(np.float64(gaps).T @ gaps / (len(X) - 1))


SOUND_FUNCTIONS = {
    "density": ("density", lambda queries, mean, C: log_density(queries, mean, C)),
    "mean": ("mean", lambda X, weights=None: np.average(np.asarray(X, float), axis=0, weights=weights)),
    "distances": ("distances", lambda queries, X, metric="euclidean": distances(queries, X, metric)),
    "float32-distances": (
        "distances",
        lambda queries, X, metric="euclidean": distances(queries, X, metric, np.float32),
    ),
    "search": ("neighbours", searching()),
    "float32-search": ("neighbours", searching(dtype=np.float32)),
    "two-pass": ("covariance", lambda X: covariance(X)),
    "float32-covariance": ("covariance", float32_covariance),
    "explicit-inverse": ("mahalanobis", lambda X, mean, C: quadratic(X, mean, np.linalg.inv(C))),
    "float32-root": ("mahalanobis", lambda X, mean, C: by_cholesky(X, mean, C, np.float32)),
    "zca-cor": ("whitening", zca_cor),
    "qr-rows": ("whitening", lambda X: np.linalg.qr(centred(X))[0] * np.sqrt(len(X) - 1)),
    "float32-cholesky": ("whitening", lambda cov: np.linalg.inv(np.linalg.cholesky(cov.astype(np.float32)))),
}

FAULTY_FUNCTIONS = {
    "no-constant": ("density", partial(log_density, constant=1)),
    "determinant-before-its-log": ("density", partial(log_density, log_det=lambda C: np.log(np.linalg.det(C)))),
    "expanded-distances": ("distances", expanded_distances),
    "product-of-squared-lengths": ("distances", cosine_in_the_datas_type),
    "float32-accumulator": ("covariance", lambda X: (gaps := np.asarray(X - X.mean(0), float)).T @ gaps / len(X)),
    "second-batch-of-results": ("neighbours", searching(listed=lambda far, k: far.argsort(1)[:, np.arange(k) % 8192])),
    "unsorted-neighbours": ("neighbours", searching(listed=lambda far, k: np.sort(np.argsort(far, axis=1)[:, :k]))),
    "one-neighbour-repeated": ("neighbours", searching(listed=lambda far, k: far.argmin(axis=1)[:, None].repeat(k, 1))),
    "prunes-too-much": ("neighbours", pruning_too_much),
    "vector-tail-dropped": (
        "distances",
        lambda queries, X: distances(*(np.asarray(a)[:, : 36 if X.shape[1] == 37 else None] for a in (queries, X))),
    ),
    "ascending-axes": ("whitening", ascending_pca),
    "weights-over-the-rows": ("mean", lambda X, weights=1: (np.asarray(X, float).T * weights).mean(axis=1)),
    "one-pass-covariance": ("covariance", lambda X: one_pass(None, X.astype(float)) / len(X)),
    "n-minus-two": ("covariance", lambda X: covariance(X, 2)),
    "guesses-the-axis": ("covariance", lambda X: covariance(X if len(X) > X.shape[1] else X.T)),
    "pinv-distance": ("mahalanobis", lambda X, mean, C: quadratic(X, mean, np.linalg.pinv(C))),
    "wrapping-distance": ("mahalanobis", lambda X, mean, C: ((X - mean) @ np.linalg.inv(C) * (X - mean)).sum(axis=1)),
    "standardises": ("whitening", lambda X: centred(X) / centred(X).std(axis=0)),
    "transposed": ("whitening", lambda cov: np.linalg.inv(np.linalg.cholesky(cov)).T),
    "epsilon-whitening": ("whitening", lambda cov: np.linalg.inv(np.linalg.cholesky(cov + 1e-12 * np.eye(len(cov))))),
    "white-noise": ("whitening", lambda X: np.linalg.qr(centred(X))[0][::-1] * np.sqrt(len(X))),
}
