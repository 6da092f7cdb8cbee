"""Arranges a preset's flat, dotted weights into the groups that the model's functions receive."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from anatomy.model import Weights
from anatomy.trace.record import StepPrefix


class Group(Weights, StepPrefix):
    def __init__(self, path: str, settings: Mapping[str, Any]) -> None:
        super().__init__()
        vars(self).update(settings, path=path, blocks=[])

    def __getattr__(self, name: str) -> np.ndarray:
        if name not in self:
            known = ", ".join([*self, *(key for key in vars(self) if key != "path")])
            raise AttributeError(f"{vars(self).get('path')} has no {name}; it has {known}")
        return self[name]


def arrange(
    weights: Mapping[str, np.ndarray],
    settings: Mapping[str, Any],
    give: Callable[[str, np.ndarray], Any],
) -> dict[str, Group]:
    """Every group by its path. `give` makes what the program receives for a weight."""
    groups: dict[str, Group] = {}
    for name, array in weights.items():
        path, _, short = name.rpartition(".")
        _group(groups, path, settings)[short] = give(name, array)
    for group in groups.values():
        group.blocks.sort(key=lambda block: (len(block.path), block.path))
    return groups


def _group(groups: dict[str, Group], path: str, settings: Mapping[str, Any]) -> Group:
    """Not a closure: one that calls itself is a cycle, which keeps a dropped run's arrays alive."""
    if path not in groups:
        groups[path] = Group(path, settings)
        parent, _, name = path.rpartition(".")
        if name.isdigit():
            _group(groups, parent, settings).blocks.append(groups[path])
        elif parent:
            setattr(_group(groups, parent, settings), name, groups[path])
    return groups[path]
