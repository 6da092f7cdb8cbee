"""Fills a plan's weights from a checkpoint's tensors, once every key and shape has been checked."""

import math
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from anatomy.checkpoints.plan import LoadPlan, TensorSource
from anatomy.checkpoints.tensors import Tensor, check_numbers, list_tensors, read
from anatomy.core.errors import CheckpointError

# Added when a model is saved with a head on top.
_PREFIX = re.compile(r"^(transformer|bert|model)\.")
_TABLES = ("W_E", "W_P", "W_S", "W_R")  # looked up by row, where other matrices are multiplied


def tensors_in(paths: Iterable[Path]) -> dict[str, Tensor]:
    return {_PREFIX.sub("", t.key): t for path in paths for t in list_tensors(path)}


def has_all(sources: Iterable[TensorSource], stored: dict[str, Tensor]) -> bool:
    try:
        return all(_find(source, stored) for source in sources)
    except CheckpointError:
        return False


def read_weights(plan: LoadPlan, stored: dict[str, Tensor]) -> dict[str, np.ndarray]:
    chosen = {name: _find(source, stored) for name, source in plan.sources.items()}
    used = set(chosen.values())
    for key, tensor in stored.items():
        if tensor not in used and re.match(plan.body, key):
            raise CheckpointError("checkpoint.extra_tensor", key=tensor.key)
    weights: dict[str, np.ndarray] = {}
    # Largest first: in the browser, small blocks then fill the room that reading has freed.
    for tensor in sorted(used, key=lambda tensor: (-math.prod(tensor.shape), tensor.key)):
        values = read(tensor)
        for name in (name for name in chosen if chosen[name] == tensor):
            weights[name] = _arranged(name, values, plan.sources[name])
    return _sharing_tables({name: weights[name] for name in plan.sources})


def _find(source: TensorSource, stored: dict[str, Tensor]) -> Tensor:
    tensor = next((stored[key] for key in source.keys if key in stored), None)
    if tensor is None:
        raise CheckpointError("checkpoint.no_tensor", key=source.keys[0])
    if tensor.shape != source.shape:
        raise CheckpointError(
            "checkpoint.shape", key=tensor.key, shape=[*tensor.shape], expected=[*source.shape]
        )
    check_numbers(tensor)
    return tensor


def _arranged(name: str, values: np.ndarray, source: TensorSource) -> np.ndarray:
    """Gives a matrix contiguous columns, which is the quickest to multiply by in the browser."""
    if source.transposed:
        return values.T
    if source.columns:
        values = values[..., slice(*source.columns)]
    if values.ndim == 1 or name.endswith(_TABLES):
        return values
    return np.frombuffer(values.T.tobytes(), np.float32).reshape(values.T.shape).T


def _sharing_tables(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Makes tied tables one array, even if the file stores a copy under each name."""
    table = next(values for name, values in weights.items() if name.endswith("W_E"))
    for name, same in (("decoder.W_E", table), ("decoder.W_U", table.T), ("encoder.W_U", table.T)):
        apart = name in weights and not np.may_share_memory(weights[name], same)
        if apart and np.array_equal(weights[name], same):
            weights[name] = same
    return weights
