"""Minimum distance, LDA, QDA and the whitenings.

| Step | Modules |
|---|---|
| Sum the rows and their products: in floats with a bound, or exactly | `moments` |
| Weigh those into a covariance | `estimates` |
| Prove that it can be solved with, and find a verified whitener | `covariance`, with `whitener` and `cholesky` |
| Score the queries: in floats with a bound, on balls, or exactly | `scores`, with `filters` and `parameters` |
| Turn scores into labels and posteriors | `decisions` |

`whitenings` gives the named kinds of whitening, and `fisher` Fisher's directions. Both get their eigenvectors from
`spectrum`, with `jacobi` and `eigenpairs`.
"""
