"""What each method means: from data to the set of admissible labels, in exact arithmetic and with no short cut.

Read `gaussians` for minimum distance, LDA and QDA, and `neighbours` for k-NN. `covariances` estimates Σ, and `metrics`
lists the distances. Each takes one query at a time, and may be slow. The models give the same answers far sooner.

A point is a column, as in `formulas`. A true tie is never broken: all its sides are admissible.

Examples
--------
>>> lda([[0], [2], [4], [6]], ["a", "a", "b", "b"], [[1], [3]]) == [{"a"}, {"a", "b"}]
True
"""

from .gaussians import lda, minimum_distance, qda
from .neighbours import knn, nearest_rows

__all__ = ["knn", "lda", "minimum_distance", "nearest_rows", "qda"]
