"""Four standard regression methods. Each returns its predictions at the test points, and plim scores them."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor


def cart(x, y, test):
    """Fits a tree with cost-complexity pruning. Five-fold cross-validation chooses the penalty."""
    penalties = np.var(y) / len(y) * np.geomspace(1, 64, 7)
    search = GridSearchCV(
        DecisionTreeRegressor(min_samples_leaf=5), {"ccp_alpha": penalties}, scoring="neg_mean_squared_error"
    )
    return search.fit(x, y).predict(test)


def forest(x, y, test, min_leaf, trees=50):
    return RandomForestRegressor(trees, min_samples_leaf=min_leaf).fit(x, y).predict(test)


def neighbours(x, y, test, k):
    return KNeighborsRegressor(k).fit(x, y).predict(test)


def kernel(x, y, test, bandwidth):
    """Fits the Nadaraya-Watson estimator with a Gaussian kernel."""
    predictions = []
    for points in np.array_split(test, 16):
        squared_distances = pairwise_distances(points, x, "sqeuclidean")
        weights = np.exp((squared_distances.min(axis=1, keepdims=True) - squared_distances) / (2 * bandwidth**2))
        predictions.append(weights @ y / weights.sum(axis=1))
    return np.concatenate(predictions)
