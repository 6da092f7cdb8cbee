"""Makes interventions from what a person chooses: some cells of a run, and their new values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from anatomy.core.errors import SettingError, StepError, TextError
from anatomy.core.intervention import AxisSpan, Intervention, Values
from anatomy.core.types import Axis
from anatomy.runtime import cells
from anatomy.runtime.cells import Key
from anatomy.runtime.interventions import Context
from anatomy.runtime.run import Run, checked_index


@dataclass(frozen=True)
class Add:
    """In a patch, a direction to add to the cells, in place of a value to set them to."""

    direction: ArrayLike


Value: TypeAlias = ArrayLike | Literal["mean"] | Run | Add
Patch: TypeAlias = Mapping[str, Value]


def of_patch(run: Run, patch: Patch) -> list[Intervention]:
    if not isinstance(patch, Mapping):
        raise SettingError("intervention.error.patch")
    return [intervention(run, *cells.parse(run, str(typed)), patch[typed]) for typed in patch]


def intervention(run: Run, name: str, key: Key, value: Value) -> Intervention:
    """Axes that `key` leaves out are taken whole. An array is broadcast as numpy would."""
    step = run.entry(name).name
    if step not in run.steps:
        raise StepError("intervention.error.weight", name=name)
    axes, array = run.axes(step), run[step]
    if len(key) > len(axes):
        raise StepError("course.error.axes", given=len(key), shape=list(array.shape))
    key = (*key, *[slice(None)] * (len(axes) - len(key)))
    checked_index(name, array.shape, [0 if isinstance(at, slice) else at for at in key])
    ends = [_ends(at, axis.size) for at, axis in zip(key, axes, strict=True)]
    if isinstance(value, str) and value == "mean":
        if array.dtype.kind != "f" or all(axis.kind != "token" for axis in axes):
            raise SettingError("intervention.error.mean", name=name)
        return Intervention(step, _spans(run, step, axes, ends), "mean")
    origin, given = "", value.direction if isinstance(value, Add) else value
    if isinstance(value, Run):
        check_lines_up(run, value, step)
        origin, given = value.text, value[step][key]
    values = _fitted(name, given, array, key)
    for k, axis in enumerate(axes):  # values for these tokens say nothing about later ones
        if axis.kind == "token" and (values.shape[k] > 1 or isinstance(value, Run)):
            ends[k] = ends[k][0], ends[k][1] or axis.size
    if array.dtype.kind != "f":  # such as a rank, which later lines may use as an index
        new = values + array[tuple(slice(*each) for each in ends)] * isinstance(value, Add)
        if not (new == np.clip(new.round(), min(array.min(), 0), array.max())).all():
            raise SettingError("intervention.error.whole", name=name, most=int(array.max()))
    stored = values.item() + 0.0 if values.size == 1 else Values.of(values)
    how: Literal["add", "set"] = "add" if isinstance(value, Add) else "set"
    return Intervention(step, _spans(run, step, axes, ends), how, stored, origin)


def check_lines_up(run: Run, other: Run, step: str) -> None:
    if run.shape(step) == other.shape(step):
        return
    for mine, theirs in ((run.tokens, other.tokens), (run.target_tokens, other.target_tokens)):
        if len(mine) != len(theirs):
            counts = {"count": len(mine), "other_count": len(theirs)}
            tokens = {"tokens": " | ".join(mine), "other": " | ".join(theirs)}
            raise TextError("intervention.error.line_up", **counts, **tokens)
    shape, others = (" × ".join(map(str, each.shape(step))) for each in (run, other))
    raise StepError("intervention.error.other_shape", name=step, shape=shape, other=others)


def _ends(at: int | slice, size: int) -> tuple[int, int | None]:
    if not isinstance(at, slice):
        return at % size, at % size + 1
    if not (places := range(size)[at]):
        raise StepError("course.error.no_cells")
    return places.start, None if at.stop is None else places.stop


def _spans(
    run: Run, step: str, axes: tuple[Axis, ...], ends: list[tuple[int, int | None]]
) -> tuple[AxisSpan, ...]:
    spans = []
    for k, (axis, (start, stop)) in enumerate(zip(axes, ends, strict=True)):
        span = AxisSpan(axis.letter, axis.size, start, stop, axis.meaning)
        is_single = stop == start + 1
        if is_single or (stop and span.is_of_tokens):
            names = Context(run.model.preset, run.ids).names(axis.meaning, span.places)
            span = replace(span, names=names)
        if is_single and axis.kind in ("token", "word"):
            labels = run.labels(step, k)
            nth = f"#{labels[: start + 1].count(labels[start])}" * (labels.count(labels[start]) > 1)
            span = replace(span, label=labels[start] and labels[start] + nth)
        spans.append(span)
    return tuple(spans)


def _fitted(name: str, given: object, array: np.ndarray, key: Key) -> np.ndarray:
    """The values with an axis for each of the step's, of length one where they do not vary."""
    shape = array[(*key, ...)].shape
    real = array.dtype if array.dtype.kind == "f" else np.dtype(float)
    try:
        values = np.asarray(given)
        with np.errstate(over="raise"):
            values = values.astype(real, casting="same_kind")
    except (TypeError, ValueError, FloatingPointError):
        values = np.array(np.nan)
    if np.isnan(values).any():
        raise SettingError("intervention.error.value", name=name)
    sizes = values.shape if values.size > 1 else ()
    sizes = (*[1] * (len(shape) - len(sizes)), *sizes)
    if len(sizes) > len(shape) or any(a not in (1, b) for a, b in zip(sizes, shape, strict=True)):
        theirs, ours = (" × ".join(map(str, each)) or "1" for each in (values.shape, shape))
        raise SettingError("intervention.error.shape", name=name, given=theirs, shape=ours)
    kept = iter(sizes)
    return values.reshape([next(kept) if isinstance(at, slice) else 1 for at in key])
