"""How far to trust a score, and how far a model should trust itself."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nlu_engine.decoder import compute_softmax
from nlu_engine.labels import Floats

RESAMPLE_COUNT = 1000


def bootstrap_interval(
    rows: NDArray[Any], statistic: Callable[[NDArray[Any]], ArrayLike], seed: int = 0
) -> NDArray[np.float64]:
    """The two ends of a 95% interval, from resampling the rows."""
    rng = np.random.default_rng(seed)
    samples = np.array([statistic(rng.choice(rows, len(rows))) for _ in range(RESAMPLE_COUNT)])
    return np.percentile(samples, [2.5, 97.5], axis=0)


def fit_temperature(logits: Floats, right: NDArray[np.bool_]) -> float:
    # Label smoothing by one example, so that a dev split without errors does not yield a confidence of 1.
    targets = right + (1 / right.shape[1] - right) / (len(right) + 1)
    return minimize_on_grid(
        np.geomspace(0.25, 4, 81), lambda value: -(targets * np.log(compute_softmax(logits / value) + 1e-30)).sum()
    )


def minimize_on_grid(grid: NDArray[np.float64], loss: Callable[[float], float]) -> float:
    return round(float(min(grid, key=loss)), 3)
