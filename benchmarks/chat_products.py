"""One row times each of a model's matrices, and nothing else. This file runs in the browser."""

import statistics
import time
from collections.abc import Callable

import numpy as np

from anatomy.checkpoints.architectures import read_plan
from anatomy.checkpoints.browser import kernel


def milliseconds(config: str, rounds: int) -> list[float]:
    """By the kernel that the page uses, and by numpy's quickest way."""
    sources = read_plan(config.encode()).sources.values()
    matrices = [np.full(each.shape, 0.01, np.float32) for each in sources if each.transposed]
    rows = [np.ones((1, matrix.shape[1]), np.float32) for matrix in matrices]
    products = [np.empty((1, len(matrix)), np.float32) for matrix in matrices]

    def timed(multiply: Callable[..., object]) -> float:
        start = time.perf_counter()
        for arrays in zip(rows, matrices, products, strict=True):
            multiply(*arrays)
        return 1000 * (time.perf_counter() - start)

    ways = kernel, lambda row, matrix, product: np.einsum("ik,jk->ij", row, matrix, out=product)
    return [statistics.median(timed(way) for _ in range(rounds)) for way in ways]
