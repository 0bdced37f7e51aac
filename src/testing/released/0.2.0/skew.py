import numpy as np


def generate(n, shape, rng):
    return {"y": rng.gamma(shape, size=n)}


def bootstrap(data, resamples, rng):
    means = rng.choice(data["y"], (resamples, len(data["y"]))).mean(axis=1)
    return {"estimate": data["y"].mean(), "lower": np.quantile(means, 0.025), "upper": np.quantile(means, 0.975)}


def predict_mean(x, y, test):
    return np.full(len(test), y.mean() + 0.01 * np.random.normal())
