"""The exact reference for distance-based classification.

Every input number is taken at its exact value. A decision is the one that real-number arithmetic
gives, a returned float is the nearest to the true value, and what is undefined is refused.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Type checkers read these imports. At run time each name loads on first use, which keeps `import exactclass` quick.
if TYPE_CHECKING:
    from .conformance.diagnosis import Cause as Cause
    from .conformance.outcomes import Outcome as Outcome
    from .conformance.results import CheckReport as CheckReport
    from .conformance.runner import check as check
    from .errors import InputError as InputError
    from .errors import LimitError as LimitError
    from .errors import NotFittedError as NotFittedError
    from .errors import SingularCovarianceError as SingularCovarianceError
    from .judging.judge import judge as judge
    from .judging.report import Report as Report
    from .judging.verdicts import Mistake as Mistake
    from .models.centroids import Parameters as Parameters
    from .models.classifier import Classifier as Classifier
    from .models.explanation import Explanation as Explanation
    from .models.functions.distances import density as density
    from .models.functions.distances import euclidean as euclidean
    from .models.functions.distances import log_density as log_density
    from .models.functions.distances import mahalanobis as mahalanobis
    from .models.functions.distances import squared_euclidean as squared_euclidean
    from .models.functions.distances import squared_mahalanobis as squared_mahalanobis
    from .models.functions.distances import squared_standardised as squared_standardised
    from .models.functions.estimation import covariance as covariance
    from .models.functions.estimation import mean as mean
    from .models.functions.estimation import pooled_covariance as pooled_covariance
    from .models.functions.estimation import pseudo_inverse as pseudo_inverse
    from .models.functions.estimation import regularised as regularised
    from .models.functions.pairwise import distances as distances
    from .models.functions.whitening import Contour as Contour
    from .models.functions.whitening import contour as contour
    from .models.functions.whitening import whiten as whiten
    from .models.functions.whitening import whitening_map as whitening_map
    from .models.functions.whitening import whitening_matrix as whitening_matrix
    from .models.knn import KNN as KNN
    from .models.lda import LDA as LDA
    from .models.minimum_distance import MinimumDistance as MinimumDistance
    from .models.neighbours import Neighbours as Neighbours
    from .models.qda import QDA as QDA

__version__ = "0.3.0"

_MODULES = {
    "errors": "InputError LimitError NotFittedError SingularCovarianceError",
    "models.classifier": "Classifier",
    "models.knn": "KNN",
    "models.neighbours": "Neighbours",
    "models.minimum_distance": "MinimumDistance",
    "models.lda": "LDA",
    "models.qda": "QDA",
    "models.centroids": "Parameters",
    "models.explanation": "Explanation",
    "models.functions.estimation": "covariance mean pooled_covariance pseudo_inverse regularised",
    "models.functions.distances": "density euclidean log_density mahalanobis "
    "squared_euclidean squared_mahalanobis squared_standardised",
    "models.functions.pairwise": "distances",
    "models.functions.whitening": "Contour contour whiten whitening_map whitening_matrix",
    "judging.judge": "judge",
    "judging.report": "Report",
    "judging.verdicts": "Mistake",
    "conformance.runner": "check",
    "conformance.results": "CheckReport",
    "conformance.outcomes": "Outcome",
    "conformance.diagnosis": "Cause",
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'exactclass' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
