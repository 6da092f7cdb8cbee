"""GELU by its definition, as in BERT, in place of the tanh approximation."""

import numpy as np

from anatomy.model import Array


def erf(x: Array) -> Array:
    """numpy has no erf. This is within 1.5e-7 of it (Abramowitz and Stegun, 7.1.26)."""
    t = 1 / (1 + 0.3275911 * np.abs(x))
    series = 0.254829592 + t * (
        -0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))
    )
    return np.sign(x) * (1 - t * series * np.exp(-(x**2)))


def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + erf(x / 2**0.5))
