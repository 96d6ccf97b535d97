"""Everyday work in NumPy, SciPy, scikit-learn, pandas and xarray, with a hash of each result."""

import hashlib
import sys

import numpy as np
import pandas as pd
import xarray as xr
from scipy import fft, integrate, interpolate, optimize, signal, special, stats
from sklearn import cluster, decomposition, linear_model, mixture, neural_network

random = np.random.default_rng(15)
X = random.standard_normal((4000, 60)) * random.lognormal(size=60)
Y = X @ random.standard_normal(60) + random.standard_normal(4000)
LABELS = Y + 5 * random.standard_normal(4000) > 0
POSITIVE = random.gamma(2, 3, 4000)


def linear():
    models = linear_model.LinearRegression(), linear_model.Ridge(), linear_model.Lasso(0.01)
    return [model.fit(X, Y).coef_ for model in models]


def logistic():
    return [linear_model.LogisticRegression(max_iter=900).fit(X, LABELS).predict_proba(X)]


def pca():
    solvers = "full", "randomized", "covariance_eigh"
    return [decomposition.PCA(5, svd_solver=s, random_state=0).fit_transform(X) for s in solvers]


def kmeans():
    return [cluster.KMeans(8, n_init=3, random_state=0).fit(X).cluster_centers_]


def gaussian_mixture():
    return [mixture.GaussianMixture(3, random_state=0).fit(X[:, :10]).score_samples(X[:, :10])]


def perceptron():
    model = neural_network.MLPClassifier(40, "tanh", random_state=0)
    for _ in range(5):
        model.partial_fit(X.astype(np.float32), LABELS, classes=[False, True])
    return model.coefs_


def optimisers():
    start, t = np.linspace(-1, 1, 12), np.linspace(0, 5, 400)
    found = [optimize.minimize(optimize.rosen, start, method=m).x for m in ("BFGS", "L-BFGS-B")]
    data = 3 * np.exp(-t) + X[:400, 0] / 99
    return [*found, *optimize.curve_fit(lambda t, a, b: a * np.exp(-b * t), t, data)]


def integrators():
    def pendulum(t, y):
        return [y[1], np.cos(t) - np.sin(y[0])]

    paths = [integrate.solve_ivp(pendulum, (0, 30), [1, 0], m).y for m in ("RK45", "BDF", "LSODA")]
    return [*paths, integrate.quad(lambda x: np.tanh(x) * np.exp(-x), 0, np.inf)]


def distributions():
    kinds = stats.norm(), stats.t(5), stats.gamma(2), stats.beta(2, 3)
    values = [f(POSITIVE / 50) for d in kinds for f in (d.pdf, d.cdf, d.ppf)]
    return [*values, stats.gamma.fit(POSITIVE), stats.gaussian_kde(Y)(Y[:300]), special.softmax(X)]


def signals():
    spline = interpolate.CubicSpline(np.arange(4000), Y)
    spectrum = fft.fft(X) * np.fft.fft(X[::-1])
    return [np.abs(spectrum), signal.welch(Y)[1], np.convolve(Y, X[0]), spline(POSITIVE)]


def tables():
    table = pd.DataFrame(X[:, :12]).mask(X[:, 12:24] > 2).assign(key=np.round(POSITIVE))
    windows = np.log1p(table.abs()).rolling(20, min_periods=1)
    parts = table.describe(), table.corr(), table.groupby("key").std(), windows.mean()
    return [*parts, table.sort_values("key").cumsum()]


def grids():
    grid = xr.DataArray(X.reshape(40, 100, 60).astype(np.float32), dims=("time", "y", "x"))
    weights = np.cos(xr.DataArray(np.linspace(-1, 1, 100, dtype=np.float32), dims="y"))
    return [np.exp(grid / 9).std(("time", "x")), grid.weighted(weights).mean(("y", "x"))]


TASKS = [linear, logistic, pca, kmeans, gaussian_mixture, perceptron]
TASKS += [optimisers, integrators, distributions, signals, tables, grids]

if __name__ == "__main__":
    for task in TASKS:
        if task.__name__ in sys.argv[1:] or not sys.argv[1:]:
            arrays = [np.nan_to_num(np.asarray(result, np.float64)) for result in task()]
            print(
                task.__name__, hashlib.sha256(b"".join(map(np.ndarray.tobytes, arrays))).hexdigest()
            )
