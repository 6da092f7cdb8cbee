"""Tells whether arrays add up to another, apart from rounding."""

from collections.abc import Sequence

import numpy as np

_ROUNDINGS = 1000  # of the largest term: what a sum of a few thousand products can collect


def compare(terms: Sequence[np.ndarray], expected: np.ndarray) -> tuple[float, bool]:
    """The largest difference between the terms' sum and `expected`, and whether it is rounding."""
    arrays = [np.asarray(array) for array in (*terms, expected)]
    with np.errstate(invalid="ignore"):
        total = np.sum(np.broadcast_arrays(*terms), axis=0)
        gap = float(np.where(total == expected, 0, np.abs(total - 1.0 * expected)).max())
    epsilon = max(np.finfo(np.result_type(array, np.float32)).eps for array in arrays)
    largest = max(np.abs(array[np.isfinite(array)]).max(initial=0) for array in arrays)
    return gap, bool(gap <= _ROUNDINGS * epsilon * largest)
