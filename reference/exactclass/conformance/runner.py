"""The one runner behind `check`, the command line and the pytest helper."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

from ..errors import InputError
from ..inputs import options
from ..judging.conventions import CHOICES
from ..judging.leeway import PRECISIONS
from ..progress import steps
from . import standards
from .cases import METHODS, Case, Reply
from .diagnosis import causes
from .outcomes import CONVENTIONS, Outcome, Standard, judged
from .protocol import Program
from .results import MOST_EXAMPLES, CheckReport
from .shrinking import shrunk
from .subjects import InProcess, Subject
from .suite import PROBE, suite

_MOST_TIMEOUTS_IN_A_ROW = 5


def is_matched(name: str, globs: Collection[str]) -> bool:
    """Match a case's name, or any tail of it: `core/*` and `timestamps` both work."""
    return any(fnmatchcase(name, glob) or fnmatchcase(name, f"*/{glob}") for glob in globs)


@dataclass(frozen=True, eq=False)
class Plan:
    """How to run. The fields are the arguments of `check`."""

    precision: str | None = None
    pin: Mapping[str, Any] = field(default_factory=dict)
    run: Collection[str] = ("*",)
    skip: Collection[str] = ()
    expected_failures: Mapping[str, str] = field(default_factory=dict)
    timeout: float = 30
    shrink: bool = True

    def __post_init__(self) -> None:
        if self.precision is not None:
            options.choice(self.precision, "precision", PRECISIONS)
        if not isinstance(self.pin, Mapping):
            raise InputError("pin must be a dict, such as {'unbiased': True}")
        for name, value in self.pin.items():
            if value not in list(CHOICES[options.choice(name, "a key of pin", tuple(CHOICES))]):
                raise InputError(f"pin[{name!r}] must be one of {list(CHOICES[name])}")
        if not isinstance(self.expected_failures, Mapping) or not all(
            isinstance(reason, str) and reason.strip() for reason in self.expected_failures.values()
        ):
            raise InputError("expected failures must give a reason for each case or glob")
        if not 0 < self.timeout < 1e6:
            raise InputError("timeout must be above 0 and below a million seconds")


def check(
    make: Callable[..., Any] | Sequence[str],
    method: str,
    *,
    precision: str | None = None,
    pin: Mapping[str, Any] | None = None,
    run: str | Collection[str] = "*",
    skip: str | Collection[str] = (),
    expected_failures: Mapping[str, str] | None = None,
    timeout: float = 30,
    shrink: bool = True,
) -> CheckReport:
    """Run an implementation on our cases, and say whether it is right and why not.

    Parameters
    ----------
    make
        For a classifier, `make(**options)` gives an object with `fit` and `predict`, and perhaps
        `predict_proba` and `predict_log_proba`. Options are named as in our own models, are passed only
        where a case needs them (k always), and are binding. `NotImplementedError`, or having no parameter of that
        name, skips the case.

        For the other methods it is a function, or a factory of one: `covariance(X)`;
        `mahalanobis(queries, mean, covariance)`; `whitening(X)` giving W or the whitened rows. A
        whitening whose first parameter is named `covariance` gets that in place of X. A factory may
        also give an object with `fit`, and then `covariance_`, `mahalanobis` or `transform`.

        A list of strings is a command that speaks the JSON-lines protocol.
    method : str
        "knn", "minimum-distance", "lda", "qda", "covariance", "mahalanobis" or "whitening".
    precision : "float64" or "float32"
        By default, what the implementation shows on ordinary data.
    pin : dict
        Conventions to insist on, among "unbiased", "pooling", "ties" and "squared".
    run : glob or list of globs
        Which cases to run, such as "core/*".
    skip : glob or list of globs
        Which of those to leave out.
    expected_failures : dict
        A reason for each glob of cases that are known to fail.
    timeout : float
        Seconds for one case.
    shrink : bool
        Whether to reduce each kind of failure to a small example.

    Examples
    --------
    >>> import numpy as np
    >>> report = check(lambda X: np.cov(X, rowvar=False), "covariance")
    >>> report.ok, report.convention
    (True, 'the unbiased divisor')
    """
    run, skip = ([globs] if isinstance(globs, str) else globs for globs in (run, skip))
    plan = Plan(precision, pin or {}, run, skip, expected_failures or {}, timeout, shrink)
    return run_suite(subject_of(make), options.choice(method, "method", METHODS), plan)


def subject_of(make: Callable[..., Any] | Sequence[str]) -> Subject:
    """Wrap a factory or a command."""
    if callable(make):
        return InProcess(make)
    if isinstance(make, list | tuple) and make:
        return Program([str(word) for word in make])
    raise InputError("make must be a class or function that makes the model, or a command as a list of strings")


def run_suite(
    subject: Subject, method: str, plan: Plan, name: str = "", cases: Sequence[Case] | None = None
) -> CheckReport:
    """Ask, work out the standard, judge, explain and shrink. `cases` replaces the suite."""
    chosen = [case for case in (suite(method) if cases is None else cases) if is_matched(case.name, plan.run)]
    pinned = {option: value for option, value in plan.pin.items() if option in CONVENTIONS[method]}
    standard = Standard(CONVENTIONS[method] | pinned, plan.precision or "float64", shown=tuple(pinned))
    try:
        replies = _replies(subject, chosen, plan, f"Checking {name or method}")
        if any(not reply.trouble for reply in replies.values()):
            probe = next(case for case in suite(method) if case.title == PROBE)
            reply = (
                replies[probe] if probe in replies and not replies[probe].trouble else subject.ask(probe, plan.timeout)
            )
            standard = replace(standard, printing=standards.printing_of(reply) if subject.prints_numbers else None)
            standard = replace(standard, precision=plan.precision or standards.precision_of(probe, reply, standard))
        standard = standards.with_convention(replies, standard)
        outcomes = [judged(case, replies[case], standard) for case in chosen]
        excuses = {
            case.name: reason
            for case in chosen
            for glob, reason in plan.expected_failures.items()
            if is_matched(f"{name}/{case.name}", [glob])
        }
        report = CheckReport(name or method, outcomes, standard, excuses)

        def rerun(case: Case) -> Outcome:
            """Fail a new case only if it fails under every convention that the run leaves open."""
            reply = subject.ask(case, min(plan.timeout, 5))
            results = (judged(case, reply, each) for each in standard.variants())
            first = next(results)
            return (
                next((each for each in results if each.verdict in ("exact", "rounding")), first)
                if first.failed
                else first
            )

        found = causes(report.failures, standard, rerun)
        for index in steps(range(min(len(found), MOST_EXAMPLES) * plan.shrink), "Shrinking"):
            if found[index].example.verdict != "timed out":
                found[index] = replace(found[index], example=shrunk(found[index].example, rerun))
        return replace(report, causes=found)
    finally:
        subject.close()


def _replies(subject: Subject, cases: Sequence[Case], plan: Plan, description: str) -> dict[Case, Reply]:
    replies, timeouts = {}, 0
    for case in steps(cases, description):
        if is_matched(case.name, plan.skip):
            replies[case] = Reply(trouble="skipped", detail="left out on request")
        elif timeouts >= _MOST_TIMEOUTS_IN_A_ROW:
            replies[case] = Reply(trouble="timed out", detail=f"not run, after {timeouts} timeouts in a row")
        else:
            replies[case] = subject.ask(case, plan.timeout)
            timeouts = (timeouts + 1) * (replies[case].trouble == "timed out")
    return replies
