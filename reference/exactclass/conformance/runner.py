"""The one runner behind `check`, the command line and the pytest helper."""

import secrets
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..judging.precision import PRECISIONS
from ..judging.verdicts import Standard
from ..progress import steps
from ..spec.data import one_of
from . import standards
from .cases import METHODS, Case, Reply
from .diagnosis import Remedy, causes
from .outcomes import Outcome, Terms, is_beyond, judged
from .plan import Plan, is_matched
from .protocol import Program
from .questions import own_convention, require_defined
from .results import MOST_EXAMPLES, CheckReport
from .shrinking import shrunk
from .subjects import InProcess, Subject
from .suite import probe_of, suite
from .suite.boundaries import with_close_calls
from .suite.drawn import drawn_cases

_MOST_TIMEOUTS_IN_A_ROW = 5
# Experiments and invalid input are small, so an answer that takes longer than this will not come.
_SECONDS_FOR_A_SMALL_CASE = 5
_SECONDS_FOR_A_FORK = 2
_MOST_FOUND_BY_SEARCH = 5


def check(
    make: Callable[..., Any] | Sequence[str],
    method: str,
    *,
    precision: str | None = None,
    pin: Mapping[str, Any] | None = None,
    fixed: Mapping[str, Any] | None = None,
    limits: Mapping[str, int] | None = None,
    ignore: str | Collection[str] = (),
    digits: int | None = None,
    min_recall: float | None = None,
    run: str | Collection[str] = "*",
    skip: str | Collection[str] = (),
    expected_failures: Mapping[str, str] | None = None,
    strict: bool = False,
    search: float = 0,
    seed: int | None = None,
    timeout: float = 30,
    shrink: bool = True,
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
        `covariance(X)`; `mahalanobis(queries, mean, covariance)`; `whitening(X)` giving W or the whitened rows. A
        whitening whose first parameter is named `covariance` gets that in place of X. A factory may also give an object
        with `fit`, and then `location_`, `covariance_`, `mahalanobis` or `transform`.

        A list of strings is a command that speaks the JSON-lines protocol.
    method : str
        "knn", "neighbours", "minimum-distance", "lda", "qda", "distances", "mean", "covariance", "mahalanobis" or
        "whitening".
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
    expected_failures : dict
        A reason for each glob of cases that are known to fail.
    strict : bool
        Whether an answer to invalid input is a failure. By default it is only shown.
    search, seed
        For how many seconds to draw fresh cases afterwards, and from which seed. The report names the seed.
    timeout : float
        Seconds for one case.
    shrink : bool
        Whether to reduce each of the first three causes to a small example.

    Examples
    --------
    >>> import numpy as np
    >>> report = check(lambda X: np.cov(X, rowvar=False), "covariance")
    >>> report.ok, report.convention
    (True, 'the unbiased divisor')
    >>> check(lambda X: np.cov(X, rowvar=False), "covariance", run="core/correlated", pin={"unbiased": False}).verdict
    'WRONG'
    """
    run, skip, ignore = ([each] if isinstance(each, str) else each for each in (run, skip, ignore))
    declared = fixed or {}, limits or {}, ignore, digits, min_recall
    plan = Plan(
        precision, pin or {}, run, skip, expected_failures or {}, timeout, shrink, *declared, strict, search, seed
    )
    return run_suite(subject_of(make), one_of(method, "method", METHODS), plan)


def subject_of(make: Callable[..., Any] | Sequence[str]) -> Subject:
    """Wrap a factory or a command."""
    if callable(make):
        return InProcess(make)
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
    others: dict[str, Subject] = {}
    try:
        return _Run(subject, method, plan, name, others).report(cases, remedies)
    finally:
        for each in subject, *others.values():
            each.close()


class _Run:
    """`others` keeps the subjects that remedies start, for the caller to close."""

    def __init__(self, subject: Subject, method: str, plan: Plan, name: str, others: dict[str, Subject]) -> None:
        self.others = others
        self.subject, self.method, self.plan, self.name = subject, method, plan, name
        self._timeouts: list[Reply] = []  # since the last reply
        pinned, fixed = plan.declared(method)
        standard = Standard(PRECISIONS[plan.precision or "float64"], min_recall=plan.min_recall, keeps_allowances=True)
        self.terms = Terms(own_convention(method) | pinned, standard, tuple(pinned), fixed, tuple(plan.ignore))
        self.probe = with_close_calls(probe_of(method), fixed)
        require_defined(self.probe, self.terms.settings)

    def report(self, cases: Sequence[Case] | None, remedies: Sequence[Remedy]) -> CheckReport:
        plan = self.plan
        self._find_precision()
        chosen = [case for case in (suite(self.method) if cases is None else cases) if self._is_chosen(case)]
        replies = self._replies(chosen)
        if self.subject.is_program and not plan.digits:
            self._find_printing([self._once(self.probe), *(judged(*each, self.terms) for each in replies.items())])
        self.terms = standards.with_convention(replies, self.terms)
        outcomes = [self._judged(case, reply) for case, reply in steps(list(replies.items()), "Judging")]
        outcomes = standards.excused_by_conventions(outcomes, self.terms)
        seed = secrets.randbelow(10**6) if plan.seed is None else plan.seed
        outcomes += self._searched(outcomes, seed)

        names = [each.case.name for each in outcomes]
        excuses = {
            name: why
            for name in names
            for glob, why in plan.expected_failures.items()
            if is_matched(f"{self.name}/{name}", [glob])
        }
        report = CheckReport(self.name or self.method, outcomes, self.terms, plan, excuses, self._once(self.probe))
        found = causes(report.failures, outcomes, self.terms, self._fairly, remedies, is_replay=cases is not None)
        for index in steps(range(min(len(found), MOST_EXAMPLES) * plan.shrink), "Shrinking"):
            if found[index].example.verdict != "timed out" and found[index].example.case.tier != "invalid":
                found[index] = replace(found[index], example=shrunk(found[index].example, self._fairly))
        return replace(report, causes=found)

    def _is_chosen(self, case: Case) -> bool:
        return case.precision in ("", self.terms.standard.precision.name) and is_matched(case.name, self.plan.run)

    def _find_precision(self) -> None:
        if self.subject.is_program and not self.plan.digits:
            self._find_printing([self._once(replace(self.probe, is_experiment=True))])
        if not self.plan.precision:
            self.terms = self.terms.at(standards.precision_of(self.probe, self._once, self.terms))

    def _find_printing(self, outcomes: list[Outcome]) -> None:
        self.terms = replace(
            self.terms, standard=replace(self.terms.standard, printing=standards.printing_of(outcomes))
        )

    def _ask(self, case: Case, timeout: float, subject: Subject | None = None) -> Reply:
        if len(self._timeouts) >= _MOST_TIMEOUTS_IN_A_ROW:
            detail = (
                f"{self._timeouts[-1].detail}\nafter {len(self._timeouts)} timeouts in a row, no more cases were run"
            )
            return Reply(trouble="timed out", detail=detail)
        reply = (subject or self.subject).ask(self.plan.as_asked(case), timeout, self.plan.ignore)
        self._timeouts = [*self._timeouts, reply] if reply.trouble == "timed out" else []
        return reply

    def _once(self, case: Case) -> Outcome:
        return judged(case, self._ask(case, self.plan.timeout), self.terms)

    def _fairly(self, case: Case, make: Callable[..., Any] | Sequence[str] | None = None) -> Outcome:
        """Run a new case. It fails only if it does under every convention that the run leaves open."""
        if make is not None and repr(make) not in self.others:
            self.others[repr(make)] = subject_of(make)
        reply = self._ask(case, min(self.plan.timeout, _SECONDS_FOR_A_SMALL_CASE), self.others.get(repr(make)))
        results = (judged(case, reply, each) for each in self.terms.variants())
        first = next(results)
        return next((each for each in results if each.passed), first) if first.failed else first

    def _replies(self, cases: Sequence[Case]) -> dict[Case, Reply]:
        replies, can_fork = dict[Case, Reply](), None
        for case in steps(cases, f"Checking {self.name or self.method}"):
            if reason := self.plan.reason_to_skip(case):
                replies[case] = Reply(trouble="skipped", detail=reason)
            elif case.form and self.subject.is_program:
                replies[case] = Reply(trouble="skipped", detail="beyond the protocol: layouts, and state between calls")
            elif case.tier == "invalid":
                # Some thread pools hang in a fork, which says nothing about the input. A valid case tells.
                seconds = min(
                    self.plan.timeout, _SECONDS_FOR_A_SMALL_CASE if self.subject.is_program else _SECONDS_FOR_A_FORK
                )
                if can_fork is None:
                    can_fork = (
                        not self._timeouts and not self.subject.ask_apart(self.probe, seconds, self.plan.ignore).trouble
                    )
                ask = self.subject.ask_apart if can_fork else self.subject.ask if self.plan.strict else None
                unsafe = Reply(
                    trouble="skipped", detail="it could not be run in a process of its own; strict runs it in this one"
                )
                replies[case] = ask(self.plan.as_asked(case), seconds, self.plan.ignore) if ask else unsafe
            elif is_beyond(case := with_close_calls(case, self.terms.fixed), self.terms):
                replies[case] = Reply(trouble="skipped", detail=f"beyond {self.terms.standard.precision.name}")
            else:
                replies[case] = self._ask(case, self.plan.timeout)
        offered = {
            each for case, reply in replies.items() if reply.trouble in (None, "timed out") for each in case.needs
        }
        for case, reply in replies.items():
            if reply.trouble != "skipped" and (lacking := [each for each in case.needs if each not in offered]):
                replies[case] = Reply(trouble="skipped", detail=f"it takes no {lacking[0]}: {reply.detail}")
        return replies

    def _judged(self, case: Case, reply: Reply) -> Outcome:
        outcome = judged(case, reply, self.terms)
        if self.plan.strict and case.tier == "invalid" and outcome.verdict == "answered undefined":
            return replace(outcome, verdict="wrong", kind="invalid input")
        return outcome

    def _searched(self, outcomes: list[Outcome], seed: int) -> list[Outcome]:
        """Draw cases like those that passed, until the time is up or a few have failed."""
        deadline, found = time.monotonic() + self.plan.search, list[Outcome]()
        patterns = [
            each.case for each in outcomes if each.passed and each.case.tier == "core" and not each.reply.trouble
        ]
        for case in drawn_cases(patterns, seed) if self.plan.search and patterns else ():
            if time.monotonic() > deadline or sum(each.failed for each in found) >= _MOST_FOUND_BY_SEARCH:
                break
            if not self.plan.reason_to_skip(case) and not is_beyond(
                case := with_close_calls(case, self.terms.fixed), self.terms
            ):
                outcome = self._fairly(case)
                # Only a failure is kept whole, so that a long search takes no more memory than a short one.
                found += [outcome] if outcome.failed else [_tallied(outcome)] * outcome.passed
        return found


def _tallied(outcome: Outcome) -> Outcome:
    case = outcome.case
    return Outcome(
        Case(case.method, case.tier, case.title, case.catches, case.X[:0, :0].copy()), Reply(), outcome.verdict
    )
