"""Draw the README's picture: `python docs/readme_picture.py`."""

from pathlib import Path

from matplotlib import pyplot
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier

import exactclass as ec
from exactclass import plot

iris = load_iris()
X, y = iris.data[50:, 2:], iris.target[50:]
ours, theirs = ec.KNN(k=1).fit(X, y), KNeighborsClassifier(1, algorithm="brute").fit(X, y)
ends = [3.5, 1.5], [4.4, 2.5]

figure, (left, right) = pyplot.subplots(1, 2, figsize=(7, 3.6), layout="constrained")
plot.close_up(ours, *ends, theirs.predict, size=112, ax=left).set_title("scikit-learn's 1-NN (brute)")
plot.close_up(ours, *ends, size=112, ax=right).set_title("exactclass")
figure.savefig(Path(__file__).parent / "assets/boundary.png", dpi=120, metadata={"Software": None})
