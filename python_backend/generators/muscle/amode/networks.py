"""Three small regressors, each with one hidden layer, for inputs and targets of unit variance."""

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from python_backend.generators.muscle.decoder import Arrays
from python_backend.generators.muscle.ridge import gaussian_kernel
from python_backend.generators.muscle.targets import Floats

_SVM_REGULARISATION = 100.0
_UNITS = 10


def fit_svm(x: Floats, y: Floats) -> Arrays:
    """A least-squares support vector machine with a Gaussian kernel."""
    variance = float(x.shape[1])
    system = np.ones((len(x) + 1, len(x) + 1))
    system[0, 0] = 0
    system[1:, 1:] = gaussian_kernel(x, x, variance) + np.eye(len(x)) / _SVM_REGULARISATION
    solution = solve(system, np.vstack([np.zeros(y.shape[1]), y]), assume_a="sym")
    return {"centres": x, "variance": np.array(variance), "output": solution}


def fit_radial_basis(x: Floats, y: Floats) -> Arrays:
    """Gaussian units placed by k-means, and a linear output by least squares."""
    centres = x[np.argsort(x[:, 0])[np.linspace(0, len(x) - 1, _UNITS).astype(int)]]
    for _ in range(20):
        nearest = gaussian_kernel(x, centres, x.shape[1]).argmax(axis=1)
        centres = np.array([x[nearest == unit].mean(axis=0) for unit in np.unique(nearest)])
    variance = max(pdist(centres), default=1.0) ** 2 / (2 * len(centres))
    network = {"centres": centres, "variance": np.array(variance)}
    return network | {"output": np.linalg.lstsq(_hidden(network, x), y, rcond=1e-4)[0]}


def fit_back_propagation(x: Floats, y: Floats) -> Arrays:
    """Sigmoid units and a linear output, trained on the back-propagated squared error."""
    inputs, split = _with_bias(x), (x.shape[1] + 1) * _UNITS

    def unpack(weights: Floats) -> Arrays:
        first, second = weights[:split], weights[split:]
        return {"input": first.reshape(-1, _UNITS), "output": second.reshape(_UNITS + 1, -1)}

    def error_and_gradient(weights: Floats) -> tuple[float, Floats]:
        network = unpack(weights)
        hidden = _hidden(network, x)
        error = hidden @ network["output"] - y
        back = error @ network["output"][1:].T * (1 - hidden[:, 1:] ** 2)
        gradient = np.append(inputs.T @ back, hidden.T @ error)
        return float(np.sum(error**2)) / 2 / len(x), gradient / len(x)

    start = np.random.default_rng(0).normal(0, 0.3, split + (_UNITS + 1) * y.shape[1])
    found = minimize(error_and_gradient, start, jac=True, method="CG", options={"maxiter": 300})
    return unpack(found.x)


FITS = {"svm": fit_svm, "rbf": fit_radial_basis, "bp": fit_back_propagation}


def predict(network: Arrays, x: Floats) -> Floats:
    y: Floats = _hidden(network, x) @ network["output"]
    return y


def _hidden(network: Arrays, x: Floats) -> Floats:
    if "input" in network:
        return _with_bias(np.tanh(_with_bias(x) @ network["input"]))
    return _with_bias(gaussian_kernel(x, network["centres"], float(network["variance"])))


def _with_bias(x: Floats) -> Floats:
    return np.hstack([np.ones((len(x), 1)), x])
