"""The lasso and the relaxed lasso along their paths, after Hastie, Tibshirani and Tibshirani (2020)."""

import numpy as np
from sklearn.linear_model import lasso_path


def make_design(p, sparsity, rho, snr):
    covariance = float(rho) ** np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    beta = np.where(np.arange(p) < sparsity, 1.0, 0.0)
    sigma = np.sqrt(beta @ covariance @ beta / snr)
    return {"covariance": covariance, "factor": np.linalg.cholesky(covariance), "beta": beta, "sigma": sigma}


def get_coefficients(setup):
    return setup["beta"]


def generate(n, setup, rng):
    x = rng.normal(size=(n, len(setup["beta"]))) @ setup["factor"].T
    return {"x": x, "y": x @ setup["beta"] + setup["sigma"] * rng.normal(size=n)}


def fit_lasso(data, penalty):
    """Returns a column of coefficients for each penalty. scikit-learn orders its path by decreasing penalty."""
    _, path, _ = lasso_path(data["x"], data["y"], alphas=np.sort(penalty)[::-1], max_iter=10_000)
    return path[:, np.argsort(np.argsort(-np.asarray(penalty)))]


def fit_relaxed(data, penalty):
    """Averages each lasso fit with least squares on the variables that it selects."""
    path = fit_lasso(data, penalty)
    for coefficients in path.T:
        selected = coefficients != 0
        refitted = np.linalg.lstsq(data["x"][:, selected], data["y"], rcond=None)[0]
        coefficients[selected] = (coefficients[selected] + refitted) / 2
    return path


def score_path(fit, truth, setup):
    selected, errors = fit != 0, fit - truth[:, None]
    covariance = setup["covariance"]
    return {
        "risk": np.sum(errors * (covariance @ errors), axis=0) / (truth @ covariance @ truth),
        "fdr": selected[truth == 0].sum(axis=0) / np.maximum(selected.sum(axis=0), 1),
        "tpr": selected[truth != 0].mean(axis=0),
    }
