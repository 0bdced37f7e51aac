import numpy as np


def generate(n, sd_ratio, difference, rng):
    """A quarter of the observations are treated, and their standard deviation is sd_ratio times the controls'."""
    treated = np.arange(n) < n // 4
    return {"treated": treated, "y": rng.normal(difference * treated, np.where(treated, sd_ratio, 1))}


def student(data):
    treated, control = data["y"][data["treated"]], data["y"][~data["treated"]]
    df = len(treated) + len(control) - 2
    pooled_variance = (len(treated) * treated.var() + len(control) * control.var()) / df
    se = np.sqrt(pooled_variance / len(treated) + pooled_variance / len(control))
    return {"estimate": treated.mean() - control.mean(), "se": se, "df": df}


def welch(data):
    treated, control = data["y"][data["treated"]], data["y"][~data["treated"]]
    treated_term = treated.var(ddof=1) / len(treated)
    control_term = control.var(ddof=1) / len(control)
    variance = treated_term + control_term
    df = variance**2 / (treated_term**2 / (len(treated) - 1) + control_term**2 / (len(control) - 1))
    return {"estimate": treated.mean() - control.mean(), "se": np.sqrt(variance), "df": df}
