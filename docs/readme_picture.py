"""Draw the README's picture: `python docs/readme_picture.py`."""

from pathlib import Path

from matplotlib import pyplot
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import exactclass as ec
from exactclass import plot

iris = load_iris()
X, y = iris.data[50:, :2], iris.target[50:]
ours, theirs = ec.LDA().fit(X, y), LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)

figure, (left, right) = pyplot.subplots(1, 2, figsize=(7, 3.6), layout="constrained")
plot.close_up(ours, *ours.means_, theirs.predict, ax=left).set_title("scikit-learn's LDA (lsqr)")
plot.close_up(ours, *ours.means_, ax=right).set_title("exactclass")
figure.savefig(Path(__file__).parent / "assets/boundary.png", dpi=120, metadata={"Software": None})
