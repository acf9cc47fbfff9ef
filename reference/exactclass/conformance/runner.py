"""The one runner behind `check`, the command line and the pytest helper."""

import secrets
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, TypeAlias

from ..errors import InputError
from ..inputs.parameters import require
from ..judging.precision import PRECISIONS, coarsest_of
from ..judging.printing import Printing
from ..judging.quantities import catalogue
from ..judging.tolerances import tolerances_of
from ..judging.verdicts import Standard
from ..models.methods import MODELS
from ..progress import steps
from ..spec.data import one_of
from . import standards
from .cases import METHODS, Case, Reply, is_matched
from .diagnosis import Remedy, causes
from .expectations import Expectations
from .outcomes import Outcome, Terms, is_beyond, judged, unjudged
from .plan import Plan
from .processes import Subject
from .protocol import Program
from .questions import option_names, own_convention, require_defined
from .results import MOST_EXAMPLES, CheckReport
from .shrinking import shrunk
from .suite import probe_of, suite
from .suite.boundaries import with_close_calls
from .suite.drawn import drawn_cases
from .worker import Named, Worker

Make: TypeAlias = Callable[..., Any] | Sequence[str]

# When its process has been lost so many times in a row, no more cases are run.
_MOST_IN_A_ROW = {"timed out": 5, "crashed": 50}
# Experiments and invalid input are small, so an answer that takes longer than this will not come.
_SECONDS_FOR_A_SMALL_CASE = 5
_MOST_FOUND_BY_SEARCH = 5
_DECISIONS = ("labels", "indices")


def check(
    make: Make,
    method: str,
    *,
    atol: Any = None,
    rtol: Any = None,
    precision: str | None = None,
    pin: Mapping[str, Any] | None = None,
    fixed: Mapping[str, Any] | None = None,
    limits: Mapping[str, int] | None = None,
    ignore: str | Collection[str] = (),
    digits: int | None = None,
    min_recall: float | None = None,
    run: str | Collection[str] = "*",
    skip: str | Collection[str] = (),
    expected_failures: Mapping[str, str] | str | PathLike[str] | None = None,
    strict: bool = False,
    search: float = 0,
    seed: int | None = None,
    timeout: float = 30,
    shrink: bool = True,
    **options: Any,
) -> CheckReport:
    """Run an implementation on our cases, and say whether it is right and why not.

    Parameters
    ----------
    make
        For a classifier, `make(**options)` gives an object with `fit` and `predict`. Its other methods and attributes
        are judged too, where they hold a known quantity. Options are named as in our own models, are passed only where
        a case needs them (k always), and are binding. `NotImplementedError`, or having no parameter of that name, skips
        the case.

        For "neighbours" it gives an object with `fit(X)` and `kneighbors(queries)`, or is a function
        `search(X, queries, k)`. Either returns `(distances, indices)`, or the indices alone.

        For the other methods it is a function, or a factory of one: `distances(queries, X)`; `mean(X)`;
        `covariance(X)`; `mahalanobis(queries, mean, covariance)`; `density(queries, mean, covariance)` giving
        log-densities; `whitening(X)` giving W or the whitened rows. A whitening whose first parameter is named
        `covariance` gets that in place of X. A factory may also give an object with `fit`, and then `location_`,
        `covariance_`, `mahalanobis`, `score_samples` or `transform`.

        Python code is pickled, and runs in a process of its own.

        A list of strings is a command that speaks the JSON-lines protocol.
    method : str
        "knn", "neighbours", "minimum-distance", "lda", "qda", "distances", "mean", "covariance", "mahalanobis",
        "density" or "whitening".
    atol, rtol : number, or a dict by quantity
        The accuracy that you need, as in `judge`. Where sound code cannot meet it, a case keeps its allowance.
    precision : "float64", "float32", "float16" or "bfloat16"
        By default float64, unless its answers have a coarser type, or stay the same when its input is rounded to one.
    pin : dict
        Conventions to insist on, such as {"unbiased": True}.
    fixed : dict
        Options that it always has, such as {"priors": "equal"}, {"metric": "cosine"} or {"axes": "ascending"}.
    limits : dict
        The most "rows", "features", "queries", "classes" or "k" that it takes. Larger cases are skipped.
    ignore : names
        Quantities to leave out, such as "probabilities"; or "side_effects".
    digits : int
        To how many digits it prints. A program's answers show that, but fewer than four have to be declared.
    min_recall : number from 0 to 1
        Lets a search be approximate, if it finds at least this share of the neighbours in each case.
    run, skip : glob or list of globs
        Which cases to run, such as "core/*", and which of those to leave out.
    expected_failures : path or dict
        A file that `write_expected_failures` wrote, or a reason for each glob of cases that may fail in any way.
    strict : bool
        Whether an answer to invalid input is a failure. By default it is only shown.
    search, seed
        For how many seconds to draw fresh cases afterwards, and from which seed. The report names the seed.
    timeout : float
        Seconds for one case.
    shrink : bool
        Whether to reduce each of the first three causes to a small example.
    **options
        Any convention or option by its own name, such as `squared=False`. That is short for `fixed=`.

    Examples
    --------
    >>> import numpy as np
    >>> report = check(lambda X: np.cov(X, rowvar=False), "covariance")
    >>> report.ok, report.convention
    (True, 'the unbiased divisor')
    >>> check(lambda X: np.cov(X, rowvar=False), "covariance", run="core/correlated", unbiased=False).verdict
    'WRONG'
    """
    run, skip, ignore = ([each] if isinstance(each, str) else each for each in (run, skip, ignore))
    for name, given in ("pin", pin), ("fixed", fixed), ("limits", limits):
        require(isinstance(given or {}, Mapping), f"{name} must be a dict")
    for name in options.keys() - {*own_convention(one_of(method, "method", METHODS)), *option_names(method)}:
        raise InputError(f"check has no argument {name}, and {method} has no such option")
    # A convention is pinned, which leaves the cases that ask for its other values in the run.
    conventions = {name: options.pop(name) for name in options.keys() & own_convention(method).keys()}
    plan = Plan(
        precision=precision,
        pin={**(pin or {}), **conventions},
        fixed={**(fixed or {}), **options},
        run=run,
        skip=skip,
        expected_failures=Expectations.of(expected_failures or {}),
        timeout=timeout,
        shrink=shrink,
        limits=limits or {},
        ignore=ignore,
        digits=digits,
        min_recall=min_recall,
        strict=strict,
        search=search,
        seed=seed,
        atol=atol,
        rtol=rtol,
    )
    return run_suite(subject_of(make), method, plan)


def subject_of(make: Make | Named) -> Subject:
    """Wrap a factory or a command."""
    if callable(make) or isinstance(make, Named):
        return Worker(make)
    if isinstance(make, list | tuple) and make:
        return Program([str(word) for word in make])
    raise InputError("make must be a class or function that makes the model, or a command as a list of strings")


def run_suite(
    subject: Subject,
    method: str,
    plan: Plan,
    name: str = "",
    cases: Sequence[Case] | None = None,
    remedies: Sequence[Remedy] = (),
) -> CheckReport:
    """Ask, work out the terms, judge, explain and shrink. `cases` replaces the suite."""
    run = _Run(subject, method, plan, name)
    try:
        return run.report(cases, remedies)
    finally:
        for each in subject, *run.others.values():
            each.stop()


class _Run:
    def __init__(self, subject: Subject, method: str, plan: Plan, name: str) -> None:
        self.others: dict[str, Subject] = {}  # those that remedies start
        self.subject, self.method, self.plan, self.name = subject, method, plan, name
        self._losses: list[Reply] = []  # of its process, since the last reply
        pinned, fixed = plan.declared(method)
        names = [each.name for each in catalogue.of_model(method)] if method in MODELS else ["values"]
        self._precision = plan.precision or plan.expected_failures.precision
        precision = PRECISIONS[self._precision or "float64"]
        tolerances = tolerances_of(plan.atol, plan.rtol, names, names)
        standard = Standard(precision, tolerances, plan.min_recall, keeps_allowances=True)
        printing = {name: Printing.declared(plan.digits) for name in names if plan.digits and name not in _DECISIONS}
        convention = own_convention(method) | pinned
        self.terms = Terms(convention, standard, tuple(pinned), fixed, tuple(plan.ignore), printing)
        self.probe = with_close_calls(probe_of(method), fixed)
        require_defined(self.probe, self.terms.settings)

    def report(self, cases: Sequence[Case] | None, remedies: Sequence[Remedy]) -> CheckReport:
        plan, probed = self.plan, self._ask(self.probe, self.plan.timeout)
        self._find_printing({self.probe: probed})
        if not self._precision:
            self.terms = self.terms.at(standards.precision_of(self.probe, self._experiment, self.terms))
        chosen = [case for case in (suite(self.method) if cases is None else cases) if self._is_chosen(case)]
        replies = dict(map(self._asked, steps(chosen, f"Checking {self.name or self.method}")))
        self._find_printing({self.probe: probed, **replies})
        self.terms = standards.with_convention(replies, self.terms)
        outcomes = [self._judged(case, reply) for case, reply in steps(list(replies.items()), "Judging")]
        outcomes += self._searched(outcomes, secrets.randbelow(10**6) if plan.seed is None else plan.seed)

        excuses = plan.expected_failures.excuses(outcomes, self.name)
        probe = judged(self.probe, probed, self.terms)
        report = CheckReport(self.name or self.method, outcomes, self.terms, plan, excuses, probe)
        found = causes(report.failures, outcomes, self._experiment, remedies, is_replay=cases is not None)
        for index in steps(range(min(len(found), MOST_EXAMPLES) * plan.shrink), "Shrinking"):
            if found[index].example.verdict != "timed out" and found[index].example.case.tier != "invalid":
                found[index] = replace(found[index], example=shrunk(found[index].example, self._experiment))
        return replace(report, causes=found)

    def _is_chosen(self, case: Case) -> bool:
        return case.precision in ("", self.terms.standard.precision.name) and is_matched(case.name, self.plan.run)

    def _find_printing(self, replies: Mapping[Case, Reply]) -> None:
        if self.subject.is_program and not self.plan.digits:
            printing = standards.printing_of(unjudged(*each, self.terms) for each in replies.items())
            self.terms = replace(self.terms, printing=printing)

    def _ask(self, case: Case, timeout: float, subject: Subject | None = None) -> Reply:
        for trouble, most in _MOST_IN_A_ROW.items():
            if len(losses := [each for each in self._losses if each.trouble == trouble]) >= most:
                first, note = losses[-1].detail.partition("\n")[0], f"that happened {most} times in a row"
                return replace(losses[-1], detail=f"{first}\nthis case was not run, as {note}")
        reply = (subject or self.subject).ask(self.plan.as_asked(case), timeout, self.plan.ignore)
        self._losses = [*self._losses, reply] if reply.has_ended else []
        if standards.keeps_data_type(case, reply, lambda twin: self._ask(twin, timeout, subject)):
            return replace(reply, works_in=case.X.dtype.name)
        return reply

    def _experiment(self, case: Case, make: Make | None = None) -> Outcome:
        """Run a new case, on the implementation or on another that `make` gives."""
        if make is not None and repr(make) not in self.others:
            self.others[repr(make)] = subject_of(make)
        reply = self._ask(case, min(self.plan.timeout, _SECONDS_FOR_A_SMALL_CASE), self.others.get(repr(make)))
        return judged(case, reply, self.terms)

    def _asked(self, case: Case) -> tuple[Case, Reply]:
        """Give a case as it was asked, with its close calls, and the reply."""
        if reason := self.plan.reason_to_skip(case):
            return case, Reply(trouble="skipped", detail=reason)
        if case.form and self.subject.is_program:
            return case, Reply(trouble="skipped", detail="beyond the protocol: layouts, and state between calls")
        if case.tier == "invalid":
            return case, self._ask(case, min(self.plan.timeout, _SECONDS_FOR_A_SMALL_CASE))
        reply = self._ask(case := with_close_calls(case, self.terms.fixed), self.plan.timeout)
        terms = self.terms.at(coarsest_of([self.terms.standard.precision.name, reply.works_in]))
        if reply.trouble != "skipped" and is_beyond(case, terms if case.is_one_of_many else self.terms):
            return case, Reply(trouble="skipped", detail=f"beyond {terms.standard.precision.name}")
        return case, reply

    def _judged(self, case: Case, reply: Reply) -> Outcome:
        outcome = judged(case, reply, self.terms)
        if self.plan.strict and case.tier == "invalid" and outcome.verdict == "answered undefined":
            return replace(outcome, verdict="wrong", kind="invalid input")
        return outcome

    def _searched(self, outcomes: list[Outcome], seed: int) -> list[Outcome]:
        """Draw cases like those that passed, until the time is up or a few have failed."""
        deadline, found = time.monotonic() + self.plan.search, list[Outcome]()
        patterns = [each.case for each in outcomes if each.passed and each.trial and each.case.tier == "core"]
        for case in drawn_cases(patterns, seed) if self.plan.search and patterns else ():
            if time.monotonic() > deadline or sum(each.failed for each in found) >= _MOST_FOUND_BY_SEARCH:
                break
            outcome = judged(*self._asked(case), self.terms)
            # Only a failure is kept whole, so that a long search takes no more memory than a short one.
            bare = Case(case.method, case.tier, case.title, case.catches, case.X[:0, :0].copy())
            found += [outcome] if outcome.failed else [Outcome(bare, Reply(), outcome.verdict)] * outcome.passed
        return found
