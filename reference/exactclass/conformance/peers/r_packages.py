"""R's MASS, class and stats, through the protocol."""

import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

from ...errors import InputError
from ...judging.tolerances import Tolerance
from ..diagnosis import Remedy
from ..outcomes import Outcome
from . import Entry

_SCRIPT = str(Path(__file__).with_name("adapter.R"))
_ADVICE = "on Debian, run `apt install r-base-core r-cran-mass r-cran-class r-cran-jsonlite`"


def version() -> str:
    if not shutil.which("Rscript"):
        raise InputError(f"Rscript is not on the PATH: {_ADVICE}")
    result = subprocess.run(["Rscript", _SCRIPT, "--versions"], capture_output=True, text=True, check=False)
    if result.returncode:
        raise InputError(f"R lacks MASS, class or jsonlite: {_ADVICE}")
    return result.stdout.strip()


def _is_within_the_fuzz(outcome: Outcome) -> bool:
    """A relative 1e-4 in a square is half of that in the distance."""
    fuzz = {"labels": Tolerance(rtol=Fraction(1, 20_000))}
    return outcome.trial is not None and not outcome.trial.with_tolerances(fuzz).worst.fails


def entries() -> list[Entry]:
    command = ["Rscript", _SCRIPT]
    near_ties = (
        "max.col takes posteriors within 1e-5 for a tie, and breaks it at random; the largest posterior is right"
    )
    by_posterior = Remedy("trade-off", near_ties, [*command, "--by-posterior"])
    tol = "tol drops, or refuses, directions of small variance; a smaller one fixes it"
    by_tol = Remedy("trade-off", tol, [*command, "--by-posterior", "--least-tol"])
    solve_tol = Remedy(
        "trade-off", "solve refuses a condition number past its tol", condition="computationally singular"
    )
    fuzz = "squared distances within a relative 1e-4 count as tied, and all of those vote; no option turns that off"
    return [
        Entry("mass-lda", "lda", command, [by_posterior, by_tol]),
        Entry("mass-qda", "qda", command, [by_posterior]),
        Entry("class-knn", "knn", command, [Remedy("trade-off", fuzz, test=_is_within_the_fuzz)]),
        Entry("cov", "covariance", command),
        Entry("mahalanobis", "mahalanobis", command, [solve_tol]),
    ]
