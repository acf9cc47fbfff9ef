"""Judge two real runs of scikit-learn's LDA on iris, then check all its solvers on our cases."""

from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import exactclass as ec
from exactclass.cli.main import main

iris = load_iris()
species = iris.target_names[iris.target]

for title, X, solver in [
    ("scikit-learn's default solver on iris", iris.data, "svd"),
    ('solver="lsqr" on iris + 1.7e9, the size of a Unix timestamp', iris.data + 1.7e9, "lsqr"),
]:
    theirs = LinearDiscriminantAnalysis(solver=solver).fit(X, species)
    print(f"\n{title}:")
    print(ec.judge(ec.LDA().fit(X, species), X, theirs.predict(X), theirs.predict_proba(X)))

print("\nThe conformance kit on every solver of scikit-learn (`exactclass check sklearn`):", flush=True)
main(["check", "sklearn"])  # its status of 1 is about scikit-learn, not about this demo
