"""Times scikit-learn's tree, LightGBM's tree, or a single-rule filter compiled by numba. Prints one line of JSON."""
import json
import sys
import time

import numpy as np


def time_median(job, repeat_count):
    seconds = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def time_sklearn_tree(path, d, k):
    from sklearn.tree import DecisionTreeRegressor

    table = np.fromfile(path).reshape(int(d) + 1, -1)
    x = np.asfortranarray(table[:-1].T, dtype=np.float32)
    model = DecisionTreeRegressor(min_samples_split=8 * int(k), min_samples_leaf=3 * int(k))
    seconds, fitted = time_median(lambda: model.fit(x, table[-1]), 1)
    return {"seconds": seconds, "leaves": int(fitted.get_n_leaves())}


def time_lightgbm_tree(path, d, k, leaves):
    """Times one LightGBM tree on one thread, including binning, with the faster of its two histogram layouts."""
    import lightgbm

    table = np.fromfile(path).reshape(int(d) + 1, -1)
    x, y = np.ascontiguousarray(table[:-1].T), table[-1]
    min_leaf_size = round(2.4 * int(k))
    options = dict(num_leaves=int(leaves), min_data_in_leaf=min_leaf_size, learning_rate=1, num_threads=1, verbose=-1)

    def create_job(layout):
        return lambda: lightgbm.train({**options, layout: True}, lightgbm.Dataset(x, y), 1, keep_training_booster=True)

    runs = [time_median(create_job(layout), 5) for layout in ["force_col_wise", "force_row_wise"]]
    seconds, booster = min(runs, key=lambda run: run[0])
    return {"seconds": seconds, "leaves": booster.dump_model()["tree_info"][0]["num_leaves"]}


def time_numba_filter(path, rate):
    from numba import njit

    @njit(fastmath=True)
    def compute_log_evidence(gaps, labels, likelihoods, weights, rate):
        state = weights.copy()
        total, log_total = 1.0, 0.0
        for i in range(len(gaps)):
            jump_probability = -np.expm1(-rate * gaps[i])
            carry_factor = (1 - jump_probability) / total
            likelihood = likelihoods[labels[i]]
            total = 0.0
            for k in range(len(state)):
                state[k] = (carry_factor * state[k] + jump_probability * weights[k]) * likelihood[k]
                total += state[k]
            log_total += np.log(total)
        return log_total

    from scipy.special import roots_legendre

    x, y = np.fromfile(path).reshape(2, -1)
    order = np.argsort(x)
    nodes, weights = roots_legendre(int(3.5 * len(x) ** 0.5 + 8))
    likelihoods = np.array([(1 - nodes) / 2, (1 + nodes) / 2])
    args = (np.diff(x[order], prepend=x.min()), y[order].astype(np.int64), likelihoods, weights / 2, float(rate))
    seconds, value = time_median(lambda: compute_log_evidence(*args), 5)
    return {"seconds": seconds, "value": value}


BENCHMARKS = {"tree": time_sklearn_tree, "lightgbm": time_lightgbm_tree, "filter": time_numba_filter}
print(json.dumps(BENCHMARKS[sys.argv[1]](*sys.argv[2:])))
