"""Puts off all but the last row of a product until another row is read."""

from functools import cached_property
from typing import Any

import numpy as np

from anatomy.trace.matmul import matmul


class Deferred:
    """`x @ w`, as a node stores it. Calling it gives the whole array."""

    def __init__(self, x: np.ndarray, w: np.ndarray) -> None:
        self.x, self.w = x, w
        # Right in its last row only, so it is for code that is known to read no other.
        self.stand_in = np.broadcast_to(matmul(x[-1:], w), (len(x), w.shape[1]))

    @cached_property
    def whole(self) -> np.ndarray:
        product = matmul(self.x, self.w)
        product[-1] = self.stand_in[-1]  # BLAS rounds one row otherwise than many
        product.setflags(write=False)
        return product

    def __call__(self) -> np.ndarray:
        return self.whole

    def __getitem__(self, index: tuple[Any, ...]) -> Any:
        is_last = np.all(np.equal(index[0], len(self.x) - 1))
        return (self.stand_in if is_last else self.whole)[index]
