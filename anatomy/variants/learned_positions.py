"""Positions from a table of weights, one row for each place."""

from anatomy.model import Array, Weights


def positions(length: int, w: Weights) -> Array:
    return w.W_P[:length]
