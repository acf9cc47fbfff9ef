import numpy as np


class MyLDA:
    def fit(self, X, y):
        self.classes_, places = np.unique(y, return_inverse=True)
        self.means = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        deviations = X - self.means[places]
        self.precision = np.linalg.inv(deviations.T @ deviations / len(X))

    def predict(self, X):
        gaps = X[:, None] - self.means
        return self.classes_[(gaps @ self.precision * gaps).sum(axis=2).argmin(axis=1)]
