"""Takes the cells that an expression's indices name out of a step, a weight or a list."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from anatomy.core.errors import StepError
from anatomy.core.names import LOSS, LOSS_PATH, resolve
from anatomy.core.types import Index, Region, Setup
from anatomy.course.language.environment import Environment
from anatomy.course.language.syntax import Expression
from anatomy.course.language.values import Numbers, Places, Ruler, Value, as_whole
from anatomy.runtime.cells import Key
from anatomy.runtime.passes import holding
from anatomy.runtime.run import Run

_OPEN = Expression("word")  # the end of a range that gives none

# Evaluates one index along a ruler, where it may be at most the given number.
Locate = Callable[[Expression, Ruler, int], int]


def of_run(
    env: Environment, setup: Setup, name: str, indices: Sequence[Expression], locate: Locate
) -> tuple[Numbers, Region]:
    if name == LOSS_PATH and name not in env.run(setup):
        name = LOSS
    run = holding(env.run(setup), name)
    name = resolve(name, [*run.steps, *run.model.preset.weights])
    ruler = partial(ruler_of, env, setup, run, name)
    value, box = _select(Numbers(run[name], ()), ruler, indices, locate)
    return value, Region(name, tuple(r.start for r in box), tuple(r.stop for r in box))


def ruler_of(env: Environment, setup: Setup, run: Run, name: str, axis: int, lead: Index) -> Ruler:
    key = (run, name, axis, lead)
    if key not in env.rulers:
        labels = cache(lambda lang: run.labels(name, axis, lang, lead))
        preset = setup.design.preset
        whose = cache(lambda: f"{preset} {run.tokens} {run.axes(name)[axis].meaning}")
        env.rulers[key] = Ruler(range(run.shape(name)[axis]), labels, whose)
    return env.rulers[key]


def of_first_axes(
    env: Environment, setup: Setup, name: str, indices: Sequence[Expression], locate: Locate
) -> tuple[Region, Key]:
    """Axes that are left out are taken whole. In the key, a range with no end stays open."""
    missing = len(env.run(setup).shape(name)) - len(indices)
    indices = (*indices, *[Expression("range", "", (_OPEN, _OPEN))] * missing)
    region = of_run(env, setup, name, indices, locate)[1]
    return region, tuple(
        slice(start, None if index.parts[1] == _OPEN else stop) if index.kind == "range" else start
        for index, start, stop in zip(indices, region.start, region.stop, strict=True)
    )


def of_numbers(given: Numbers, indices: Sequence[Expression], locate: Locate) -> Numbers:
    return _select(given, lambda axis, _: given.rulers[axis], indices, locate)[0]


def position(env: Environment, value: Value, ruler: Ruler, most: int) -> int:
    """Where a label, a place or a number (from the end, if negative) lies along a ruler."""
    size = len(ruler.numbers)
    if isinstance(value, Places) and len(value.items) == 1:
        env.spend("cells", 10 * size)
        return ruler.position(value.items[0])
    index = as_whole(value)
    if not -size <= index <= most:
        raise StepError("course.error.index", index=index, size=size)
    return index + size if index < 0 else index


def _select(
    given: Numbers,
    ruler: Callable[[int, Index], Ruler],
    indices: Sequence[Expression],
    locate: Locate,
) -> tuple[Numbers, list[range]]:
    shape = given.array.shape
    if indices and len(indices) != len(shape):
        raise StepError("course.error.axes", given=len(indices), shape=list(shape))
    box: list[range] = []
    kept: list[Ruler] = []
    taken: list[int | slice] = []
    for axis, size in enumerate(shape):
        # A column's label depends on its head, which is unknown (-1) if several are taken.
        lead = tuple(side.start if len(side) == 1 else -1 for side in box[: max(len(shape) - 2, 0)])
        along = ruler(axis, lead)
        if indices and indices[axis].kind != "range":
            at = locate(indices[axis], along, size - 1)
            box.append(range(at, at + 1))
            taken.append(at)
            continue
        ends = indices[axis].parts if indices else (_OPEN, _OPEN)
        start, stop = (
            default if end == _OPEN else locate(end, along, size)
            for end, default in zip(ends, (0, size), strict=True)
        )
        if start >= stop:
            raise StepError("course.error.no_cells")
        box.append(range(start, stop))
        taken.append(slice(start, stop))
        kept.append(replace(along, numbers=along.numbers[start:stop]))
    return Numbers(np.asarray(given.array[tuple(taken)]), tuple(kept), given.is_whole), box
