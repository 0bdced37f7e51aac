"""Three multiple-testing procedures on independent tests, after Benjamini and Hochberg (1995)."""

import numpy as np
from scipy.stats import norm


def generate(tests, null_fraction, effect, rng):
    is_null = np.arange(tests) < round(null_fraction * tests)
    p = 2 * norm.sf(np.abs(rng.normal(size=tests) + effect * ~is_null))
    return {"data": p, "truth": is_null}


def step_up(p, thresholds):
    """Rejects up to the largest p-value that is at most the threshold of its rank."""
    ordered = np.sort(p)
    return p <= ordered[ordered <= thresholds].max(initial=-1)


def bonferroni(data, level):
    return [data <= one / len(data) for one in level]


def hochberg(data, level):
    return [step_up(data, one / np.arange(len(data), 0, -1)) for one in level]


def benjamini_hochberg(data, level):
    return [step_up(data, one * np.arange(1, len(data) + 1) / len(data)) for one in level]


def score_rejections(fit, truth):
    rejected = np.array(fit)
    false_count = rejected[:, truth].sum(axis=1)
    return {
        "fdr": false_count / np.maximum(rejected.sum(axis=1), 1),
        "fwer": false_count > 0,
        "tpr": rejected[:, ~truth].mean(axis=1),
    }
