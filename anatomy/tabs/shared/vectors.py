"""Measures, compares and abridges vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.names import shorten
from anatomy.core.types import Index
from anatomy.runtime.run import Run
from anatomy.runtime.sampling import check_whole
from anatomy.trace.terms import Symbolic, contracted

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


def abridge(values: np.ndarray, dims: Dims, step: str = "", lead: Index = ()) -> Vector:
    shown = values[dims.first : dims.first + len(dims.labels)]
    return Vector(tuple(map(float, shown)), float(np.linalg.norm(values)), step, lead=lead)


def row_of(run: Run, step: str, dims: Dims, *lead: int) -> Vector:
    return replace(abridge(run[step][lead], dims, step, lead), name=short_name(run, step))


def short_name(run: Run, step: str) -> str:
    return shorten(step, [*run.steps, *run.model.preset.weights])


def cosines(table: Symbolic, vectors: Symbolic) -> Symbolic:
    """[vector, row of the table], or [row] for one. A zero vector gives NaN."""
    own = range(1, len(vectors.shape))

    def length(rows: Symbolic, name: str) -> Symbolic:
        axes = range(len(rows.shape))
        squares = contracted([(rows, axes), (rows, axes)], axes[:-1])
        return squares.call("sqrt").computed().named(name)

    dot = contracted([(vectors, [*own, 0]), (table, [2, 0])], [*own, 2]).computed().named("dot")
    mine = length(vectors, "length")
    return dot / ((mine.reshaped((*mine.shape, 1)) if own else mine) * length(table, "lengths"))


def best(values: np.ndarray, words: Sequence[str], count: int) -> tuple[Score, ...]:
    """The words with the largest values, leaving out NaN. Of equals, the earlier comes first."""
    ids = np.flatnonzero(~np.isnan(values))
    if len(ids) > count:
        ids = ids[values[ids] >= np.partition(values[ids], -count)[-count]]
    ids = ids[np.argsort(-1.0 * values[ids], kind="stable")[:count]]
    return tuple(Score(each, words[each], float(values[each])) for each in ids.tolist())
