import numpy as np


class MyLDA:
    def fit(self, X, y):
        self.classes_, places = np.unique(y, return_inverse=True)
        self.means = np.array([X[y == k].mean(0) for k in self.classes_])
        deviations = X - self.means[places]
        self.precision = np.linalg.inv(deviations.T @ deviations / len(X))

    def predict(self, X):
        gaps = X[:, None] - self.means
        distances = (gaps @ self.precision * gaps).sum(axis=2)
        return self.classes_[distances.argmin(axis=1)]
