"""Split conformal prediction, with and without local scaling, after Lei and others (2018)."""

import numpy as np
from numpy.polynomial import Polynomial


def draw_sample(size, heteroscedasticity, rng):
    x = rng.uniform(size=size)
    return {"x": x, "y": np.sin(2 * np.pi * x) + np.exp(heteroscedasticity * (x - 1)) * rng.normal(size=size)}


def generate(n, heteroscedasticity, rng):
    return {"data": draw_sample(n, heteroscedasticity, rng), "truth": draw_sample(1000, heteroscedasticity, rng)}


def fit_base_model(data):
    """Fits the mean and the log spread on one half of the data, and keeps the other half for calibration."""
    (x, calibration_x), (y, calibration_y) = np.array_split(data["x"], 2), np.array_split(data["y"], 2)
    mean = Polynomial.fit(x, y, 5)
    log_spread = Polynomial.fit(x, np.log(np.abs(y - mean(x))), 1)
    return {"mean": mean, "log_spread": log_spread, "x": calibration_x, "y": calibration_y}


def calibrate(data, confidence, get_spread):
    """Returns a function from x to the limits of its prediction interval."""
    residuals = np.abs(data["y"] - data["mean"](data["x"])) / get_spread(data["x"])
    rank = int(np.ceil(round(confidence * (len(residuals) + 1), 9)))
    radius = np.sort(np.append(residuals, np.inf))[rank - 1]
    return lambda x: (data["mean"](x) - radius * get_spread(x), data["mean"](x) + radius * get_spread(x))


def constant(data, confidence):
    return calibrate(data, confidence, np.ones_like)


def scaled(data, confidence):
    return calibrate(data, confidence, lambda x: np.exp(data["log_spread"](x)))


def score_intervals(fit, truth, quartile):
    lower, upper = fit(truth["x"])
    is_covered = (lower <= truth["y"]) & (truth["y"] <= upper)
    bins = [np.ceil(4 * truth["x"]) == number for number in quartile]
    return {
        "covered": [is_covered[members].mean() for members in bins],
        "length": [(upper - lower)[members].mean() for members in bins],
    }
