"""Measures, compares and abridges vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.names import shorten
from anatomy.core.types import Index
from anatomy.runtime.run import Run
from anatomy.runtime.sampling import check_whole

DIMS_SHOWN = 32


@dataclass(frozen=True)
class Score:
    """A word with its probability, or with its cosine to some vector."""

    id: int
    word: str
    value: float


@dataclass(frozen=True)
class Dims:
    """The run of a vector's dimensions that is shown."""

    first: int
    size: int  # of the whole vector
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Vector:
    values: tuple[float, ...]  # of the dimensions shown
    length: float  # of the whole vector
    step: str = ""  # the step or weight that it is a row of, if any
    name: str = ""  # that step's short name, as on its heatmap
    lead: Index = ()  # the indices before the dimension


def dims_of(run: Run, step: str, first: int, lang: Language, count: int = DIMS_SHOWN) -> Dims:
    """The last axis of a step or weight, from `first` on."""
    check_whole("dims", first, least=0)
    shape = run.shape(step)
    first = first if first < shape[-1] else 0
    labels = run.labels(step, len(shape) - 1, lang)[first : first + count]
    return Dims(first, shape[-1], tuple(labels))


def abridge(values: np.ndarray, dims: Dims) -> Vector:
    shown = values[dims.first : dims.first + len(dims.labels)]
    return Vector(tuple(map(float, shown)), float(lengths(values)))


def row_of(run: Run, step: str, dims: Dims, *lead: int) -> Vector:
    name = shorten(step, [*run.steps, *run.model.preset.weights])
    return replace(abridge(run[step][lead], dims), step=step, name=name, lead=lead)


def lengths(vectors: np.ndarray) -> np.ndarray:
    # einsum, unlike norm, makes no squared copy of a 150 MB table.
    result: np.ndarray = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return result


def cosines(table: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """[vector, row of the table]. A zero vector has no direction, so its cosines are NaN."""
    dots = np.einsum("vd,nd->vn", table, vectors.astype(table.dtype)).T
    with np.errstate(invalid="ignore", divide="ignore"):
        result: np.ndarray = dots / lengths(vectors)[:, None] / lengths(table)
    return result


def best(values: np.ndarray, words: Sequence[str], count: int) -> tuple[Score, ...]:
    """The words with the largest values, leaving out NaN. Of equals, the earlier comes first."""
    ids = np.flatnonzero(~np.isnan(values))
    if len(ids) > count:
        ids = ids[values[ids] >= np.partition(values[ids], -count)[-count]]
    ids = ids[np.argsort(-1.0 * values[ids], kind="stable")[:count]]
    return tuple(Score(each, words[each], float(values[each])) for each in ids.tolist())
