"""The indexes of the results, the formulas and the axioms."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from exactclass_proofs.checks.worked import Example
from exactclass_proofs.coverage import all_formulas
from exactclass_proofs.entry import Entry
from exactclass_proofs.kernel.axioms import AXIOMS
from exactclass_proofs.results import CATALOGUE
from exactclass_proofs.solver.proposition import Proposition
from exactclass_proofs.writing.page import Theorem

from . import boxes, listings

# Every result of these kinds is printed on a page. One of any other kind needs only its row in the index.
PRINTED_KINDS = (Theorem, Proposition, Example)
_TESTS = Path(__file__).parents[2] / "tests"

# For each formula: the public name that reaches it, and a test that compares that with an independent answer.
_REACHED = {
    "functions/test_against_numpy.py::test_estimates": {
        "mean": "ec.mean",
        "scatter covariance unbiased_covariance": "ec.covariance",
        "prior_pooled_covariance": "ec.pooled_covariance",
        "shrunk ridged blended": "ec.regularised",
        "pseudo_solve": "ec.pseudo_inverse",
    },
    "functions/test_against_numpy.py::test_distances_and_densities": {
        name: f"ec.{name}"
        for name in ("squared_euclidean", "squared_standardised", "squared_mahalanobis", "density", "log_density")
    }
    | {"distance": "ec.mahalanobis", "log_density_at": "ec.log_density"},
    "functions/test_against_numpy.py::test_whitenings": {
        "whitened": "ec.whiten",
        "mapped_covariance pca_whitening zca_whitening cholesky_whitening": "ec.whitening_matrix",
        "correlation standardised_whitening": "ec.whitening_matrix",
        "map_between": "ec.whitening_map",
        "half_length": "ec.contour",
    },
    "functions/test_against_numpy.py::test_discriminants": {
        "shares": "LDA.priors_",
        "linear_function lda_coefficients": "LDA.scores",
        "posterior": "LDA.predict_proba",
        "log_posterior": "LDA.predict_log_proba",
        "expected_costs": "LDA.expected_costs",
        "lda_distance_form penalised_distance": "LDA.penalised_distances",
        "boundary": "LDA.boundary",
        "separation": "LDA.separation",
        "between_scatter": "LDA.fisher_directions",
        "qda_score quadratic_score": "QDA.scores",
    },
    "functions/test_against_numpy.py::test_neighbours": {
        "inverse_distance_weight inverse_square_weight": "KNN.predict_proba"
    },
    "models/test_against_oracle.py": {
        "minimum_distance_score": "MinimumDistance.scores",
        "expanded_square cosine_from_products": "KNN.kneighbors",
        "scatter_from_moments excess second_order_excess": "LDA.fit",
        "manhattan chebyshev cosine_distance negated_inner_product": "KNN(metric=…)",
        "with_epsilon": "LDA(epsilon=…)",
        "diagonal_part": "LDA(diagonal=True)",
        "ledoit_wolf_terms ledoit_wolf_shrinkage trace_of_square": "LDA(shrinkage=…)",
        "log_pseudo_determinant": "QDA(singular=…)",
    },
    "models/test_estimator_interface.py::test_lda_is_a_step_of_a_pipeline": {"fisher_coordinates": "LDA.transform"},
    "soak/forms.py::low_rank": {
        "capacitance woodbury_correction": "QDA(ridge=…)",
    },
    "judging/test_fitted.py::test_functions": {"counted_weights": "ec.covariance"},
}


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Search leaves a table out, since its rows only point to the pages that should be found."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table data-search-exclude><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _indexed(entry: Entry, pages: Mapping[str, str]) -> list[str]:
    name, proof = entry.name, [listings.link(entry.write, "source")]
    if name not in pages:
        statement = f"{escape(entry.title)}. {boxes.words(entry.summary)}"
    else:
        statement = boxes.link(name, pages)
        if "Proof" in boxes.sections(name):
            proof.insert(0, f'<a href="{pages[name]}.html#{name}-proof">steps</a>')
    code = ", ".join(map(listings.link, listings.about(entry))) or "Algebra alone"
    return [f'{statement}<br><small id="index-{name}">{name}</small>', ", ".join(proof), code]


def index(pages: Mapping[str, str]) -> dict[str, str]:
    """Give a table for each kind of result, with its rows in the order of the pages."""
    unprinted = [name for name in CATALOGUE if name not in pages]
    if missing := [name for name in unprinted if isinstance(CATALOGUE[name], PRINTED_KINDS)]:
        raise RuntimeError(f"no page prints {', '.join(missing)}")
    rows: dict[str, list[list[str]]] = {type(entry).__name__: [] for entry in CATALOGUE.values()}
    for name in (*pages, *unprinted):
        rows[type(CATALOGUE[name]).__name__].append(_indexed(CATALOGUE[name], pages))
    return {f"{kind}s": table(["Statement", "Proof", "About"], each) for kind, each in rows.items()}


def axioms() -> str:
    """State each axiom of the kernel."""
    rows = [(f'<code id="{name}">{name}</code>', escape(rule.__doc__ or "")) for name, rule in AXIOMS.items()]
    return table(["Axiom", "Statement"], rows)


def formulas(pages: Mapping[str, str]) -> str:
    """Lead from each formula to its public name, the first theorem or proposition about it, and its test."""
    reached = {}
    for test, publics in _REACHED.items():
        file, _, function = test.partition("::")
        if f"def {function}" not in (_TESTS / file).read_text("utf-8"):
            raise RuntimeError(f"there is no test {test}")
        reached |= {name: (public, test) for names, public in publics.items() for name in names.split()}
    general = [CATALOGUE[name] for name in pages if not isinstance(CATALOGUE[name], Example)]
    rows = []
    for formula in all_formulas():
        public, test = reached[formula.__name__]
        first = next(entry.name for entry in general if formula in listings.about(entry))
        place = "<br>".join(f"<code>{part}</code>" for part in Path(test).name.split("::"))
        rows.append((f"{listings.link(formula)}<br><code>{public}</code>", boxes.link(first, pages), place))
    return table(["Formula, and public name", "Result", "Test"], rows)
