"""Judge scikit-learn's LDA on iris, then check three of its classifiers on our cases."""

import sklearn
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import exactclass as ec
from exactclass.conformance.peers import peer
from exactclass.conformance.plan import Plan
from exactclass.conformance.runner import run_suite, subject_of
from exactclass.conformance.survey import survey_lines
from exactclass.text import for_console

iris = load_iris()
species = iris.target_names[iris.target]

for title, X, solver in [
    ("with its default solver, on iris", iris.data, "svd"),
    ('with solver="lsqr", on iris + 1,000', iris.data + 1e3, "lsqr"),
    ('with solver="lsqr", on iris + 1.7e9, the size of a Unix timestamp', iris.data + 1.7e9, "lsqr"),
]:
    theirs = LinearDiscriminantAnalysis(solver=solver).fit(X, species)
    report = ec.judge(ec.LDA().fit(X, species), X, theirs.predict(X), theirs.predict_proba(X))
    opening = report.lines()[: 2 if report.verdict == "IMPRECISE" else 1]
    print(for_console("\n".join([f"The LDA of scikit-learn {sklearn.__version__} {title}:", *opening, ""])), flush=True)

version, entries = peer("sklearn")
plan = Plan(skip=["sweep-*", "many-*"], shrink=False)  # the large cases take most of the time
reports = [
    run_suite(subject_of(entry.make), entry.method, plan, entry.name, remedies=entry.remedies)
    for entry in entries
    if entry.name in ("sklearn-knn-kd_tree", "sklearn-lda-lsqr", "sklearn-qda-eigen")
]
print(for_console("\n".join(survey_lines("sklearn", version, reports))))
print("A trade-off is the library's choice, and no fault. None of this says how often real data is affected.")
