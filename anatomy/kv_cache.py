"""Runs the shipped decoder on new tokens only, with the keys and values of the earlier ones.

This relies on the mask, and on attention being the one place where rows meet. An edit may undo
either, so edited code never comes here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np

from anatomy.trace.matmul import matmul
from anatomy.views import Stack
from anatomy.weights import Group


@dataclass(frozen=True)
class Past:
    """What the last pass read, and what it leaves for the next."""

    source: tuple[int, ...] = ()
    target: tuple[int, ...] = ()
    memory: np.ndarray | None = None  # the encoder's output
    products: Mapping[str, np.ndarray] = field(default_factory=dict)  # by their W_K or W_V


def advance(
    past: Past, code: dict[str, Any], w: Mapping[str, Group], ids: Mapping[Stack, Sequence[int]]
) -> tuple[np.ndarray, Past]:
    """The last token's hidden state. `code` is the namespace of a plain run, and is changed."""
    source, target = tuple(ids.get("encoder", ())), tuple(ids["decoder"])
    if source != past.source:
        past = Past(source, memory=code["encoder"](np.array(source), w["encoder"]))
    pairs = zip(past.target, target[:-1], strict=False)
    known = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    kept: dict[int, str] = {}
    for group in w.values():
        for key in {"W_K", "W_V"} & group.keys():
            group[key] = group[key].view()  # an object of its own, even if weights are shared
            kept[id(group[key])] = f"{group.path}.{key}"
    products: dict[str, np.ndarray] = {}
    stack = code["stack"]

    def multiply(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
        name = kept.get(id(weight))
        if name is None:
            return matmul(x, weight, len(target))
        if x is past.memory:
            products[name] = past.products[name] if past.products else matmul(x, weight)
        else:
            earlier = [past.products[name][:known]] if known else []
            products[name] = np.concatenate([*earlier, matmul(x, weight, len(target))])
        return products[name]

    def new_rows(x: np.ndarray, group: Group, mask: np.ndarray, memory: Any, *bias: Any) -> Any:
        return stack(x[known:], group, mask[known:], memory, *(each[:, known:] for each in bias))

    code.update(__matmul__=multiply, stack=new_rows)
    hidden = code["decoder"](np.array(target), w["decoder"], past.memory)
    code.update(__matmul__=matmul, stack=stack)
    return hidden[-1:], Past(source, target, past.memory, products)
