"""Posteriors and costs, for any number of classes."""

import numpy as np

from exactclass.formulas import bayes
from exactclass.formulas.protocol import exp, log, total

from ..checks.evaluation import Space
from ..kernel.terms import equal, identity, named, ones, symbol
from ..writing.page import Hypothesis, Page, equals, theorem
from .hypotheses import given_by
from .notation import c

s = symbol("s", "K")
P = named("P", bayes.posterior(s))


@theorem("Posteriors ignore what classes share")
def posterior_ignores_shared_terms(page: Page) -> None:
    """Posteriors sum to 1, and adding one number to every score leaves them as they were."""
    page.state(equal(total(P), 1))
    page.state(equal(bayes.posterior(s + c), P))

    is_positive, _, shifted, factor_is_positive = page.axiom("exponential", s, c)
    evidence, factor = total(exp(s)), exp(c)
    page.chain(total(P), equals(evidence / evidence, "add up the numerators"), equals(1, "cancel", is_positive))
    page.chain(
        bayes.posterior(s + c),
        equals(exp(s) * factor / (evidence * factor), "exp turns the sum into a product", shifted),
        equals(P * (evidence * factor) / (evidence * factor), "exp(s) is P times its total", is_positive),
        equals(P, "cancel", is_positive, factor_is_positive),
    )


@theorem("The posterior is Bayes' rule")
def posterior_is_bayes_rule(page: Page) -> None:
    """If the scores are the logs of prior times density, each posterior is that product over the sum of all."""
    w = symbol("w", "K")
    are_logs = page.assume(given_by("w lists each class's prior times density", w, exp(s)))
    page.state(equal(P, w / total(w)))

    page.chain(P, equals(exp(s) / total(exp(s)), "the definition of P"), equals(w / total(w), "exp(s) is w", are_logs))


@theorem("The log-posterior")
def log_posterior_is_log_of_posterior(page: Page) -> None:
    """The form of the log-posterior that keeps its accuracy near certainty is the log of the posterior."""
    rivals, e = symbol("r", "J"), symbol("e", "K")

    def with_leader(space: Space) -> None:
        space[s] = np.vstack([space.numbers(0), space[rivals]])

    def unit_vector(space: Space) -> None:
        space[e] = space.identity(space.sizes["K"])[:, -1:]

    evidence, own = 1 + total(exp(rivals)), e.T @ s
    name = "s lists the log-odds against one class: its own 0, and its rivals' r"
    lists = page.assume(Hypothesis(name, equal(total(exp(s)), evidence), with_leader))
    picks = page.assume(Hypothesis("e picks out one class", equal(e.T @ exp(s), exp(own)), unit_vector))
    page.state(equal(log(e.T @ P), bayes.log_posterior(own, rivals)))

    share = page.chain(e.T @ P, equals(exp(own) / evidence, "one entry of the posterior", lists, picks))
    _, log_of_product = page.axiom("positive_pair", exp(own) / evidence, evidence)
    undone = page.chain(exp(own) / evidence * evidence, equals(exp(own), "cancel"))
    _, log_of_exp, *_ = page.axiom("exponential", own, own)
    page.chain(
        log(e.T @ P),
        equals(log(exp(own) / evidence), "by the first line", share),
        equals(log(exp(own)) - log(evidence), "take logs in the second", log_of_product, undone),
        equals(own - log(evidence), "log undoes exp", log_of_exp),
    )


@theorem("Equal costs give Bayes' rule")
def zero_one_costs(page: Page) -> None:
    """If every mistake costs 1, an answer's expected cost is 1 less its posterior: the least is the likeliest."""
    C, one = symbol("C", "K", "K"), ones("K")
    mistakes = one @ one.T - identity("K")
    page.state(equal(bayes.expected_costs(C, P).T, P.T @ C))
    page.state(equal(bayes.expected_costs(mistakes, P), one - P))

    page.chain(bayes.expected_costs(C, P).T, equals(P.T @ C, "the posterior weighs C's rows, the true classes"))
    sums_to_one, _ = page.recall(posterior_ignores_shared_terms)
    page.chain(
        bayes.expected_costs(mistakes, P),
        equals(one @ (one.T @ P) - P, "multiply out"),
        equals(one - P, "posteriors sum to 1", sums_to_one),
    )
