"""The ways in which exactclass refuses to answer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """An argument is malformed. The message names the argument and the place."""


class LimitError(InputError):
    """The input is valid, but past a stated limit."""


class NotFittedError(InputError, AttributeError):
    """A model was used before `fit`."""


class SingularCovarianceError(ValueError):
    """A covariance has no inverse, so the answer is undefined.

    Attributes
    ----------
    rank : int
        The exact rank.
    dependent_columns : tuple of int
        Columns, counted from 0, that are constant or a linear function of the others.
    """

    def __init__(self, message: str, rank: int = 0, dependent_columns: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.rank = rank
        self.dependent_columns = tuple(dependent_columns)


@contextmanager
def missing_extra(package: str) -> Iterator[None]:
    """Say how to get a package, if importing it inside the block fails."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {package}: run `pip install {package}`", name=error.name) from error
