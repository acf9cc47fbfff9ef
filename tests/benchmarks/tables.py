"""The fixed jobs, under the headings of the manual's page on performance. A job may name its own peers."""

from functools import partial

from .jobs import Job

GAUSSIAN = ("LDA", "QDA", "Minimum distance")
embeddings = partial(Job, kind="embeddings", dtype="float32")
shrunk = {"shrinkage": 0.1}
search = [
    *(embeddings("k-NN", "labels", 50_000, 384, 2000, options={"metric": each}) for each in ("euclidean", "cosine")),
    *(
        embeddings("Neighbours", "lists", 50_000, 384, 2000, options={"k": 10, "metric": each})
        for each in ("euclidean", "cosine", "inner-product")
    ),
]

TABLES = {
    "Labels": [
        *(
            Job(method, "labels", *shape)
            for method in GAUSSIAN
            for shape in ((100_000, 50), (1_000_000, 20), (20_000, 300))
        ),
        Job("Minimum distance", "labels", 50_000, 64, 10_000, 1000),
        Job("LDA", "labels", 60, 2000, 100, 3, options={"singular": "pseudo-inverse"}),
        *(
            (Job("LDA", "labels", 100_000, 50, kind=kind, options={"singular": "pseudo-inverse"}), ["scikit-learn svd"])
            for kind in ("one-hot columns", "rows that sum to 1")
        ),
        Job("LDA", "labels", 60_000, 784, kind="pixels", options=shrunk),
        *(Job("k-NN", "labels", 50_000, width, 5000) for width in (2, 4, 8, 16, 50, 200, 784)),
        Job("k-NN", "labels", 200_000, 3, 100_000),
        *(Job(method, "labels", 150, 4, classes=3, kind="two decimals") for method in ("LDA", "QDA", "k-NN")),
    ],
    "Searches": [
        *search,
        *((job, ["FAISS"]) for job in search[2:]),
        (embeddings("Neighbours", "lists", 1_000_000, 128, 2000, options={"k": 100}), ["FAISS"]),
        *(
            Job("Neighbours", "lists", 20_000, 50, 1000, options={"metric": each})
            for each in ("manhattan", "chebyshev")
        ),
        *(Job("k-NN", "labels", 10_000, 1000, 1000, kind=kind) for kind in ("words", "unit words")),
        Job("k-NN", "labels", 2000, 2000, kind="identity"),
        Job("k-NN", "labels", 5000, 6, 10_000, kind="counts", options={"k": 30, "weights": "distance"}),
        *(
            Job("k-NN", "probabilities", 20_000, 50, 2000, kind=kind, options={"weights": "distance"})
            for kind in ("Gaussian", "times 2^-440", "times 2^540")
        ),
    ],
    "Correctly rounded values": [
        job
        for output in ("probabilities", "judged", "judged to 1e-6")
        for job in (
            Job("LDA", output, 100_000, 50),
            Job("QDA", output, 100_000, 50),
            embeddings("LDA", output, 5000, 768, 1000),
            embeddings("QDA", output, 5000, 768, 200, options=shrunk),
            Job("LDA", output, 60, 2000, 100, 3, options=shrunk),
            Job("LDA", output, 50_000, 32, 2000, 1000),
            Job("QDA", output, 50_000, 16, 2000, 1000),
        )
    ],
    "Fisher's coordinates": [
        Job("LDA", "coordinates", 100_000, 50),
        embeddings("LDA", "coordinates", 5000, 768, 1000),
        Job("LDA", "coordinates", 20_000, 384, 1000, 1000),
    ],
    "Functions": [
        *(Job("", function, 100_000, 50) for function in ("mean", "covariance", "mahalanobis", "log_density")),
        Job("", "distances", 5000, 50, 1000),
        *(
            Job("", "whitening_matrix", 5 * width, width, options={"kind": kind})
            for kind in ("cholesky", "zca")
            for width in (50, 300)
        ),
    ],
    "True ties": [
        Job(method, "labels", 4 * width, width, 1, 2, "a true tie")
        for method, width in (("LDA", 20), ("LDA", 100), ("LDA", 300), ("LDA", 500), ("QDA", 100), ("QDA", 300))
    ],
    "Files": [
        Job("LDA", "labels", 528, 10, 462, 11, "two decimals", interface="csv"),
        *(Job("LDA", "labels", 100_000, 50, kind=kind, interface="csv") for kind in ("two decimals", "Gaussian")),
        Job("Neighbours", "lists", 20_000, 20, 5000, options={"k": 10}, interface="csv"),
        embeddings("Neighbours", "lists", 50_000, 384, 2000, interface="npy"),
        Job("LDA", "labels", 10_000, 50, 2_000_000, interface="mapped"),
    ],
}
