"""The requests behind the main view: a run's outline, its heatmaps and its derivations."""

import unicodedata
from dataclasses import replace
from functools import lru_cache

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.types import (
    About,
    Board,
    Cell,
    Design,
    Equation,
    Grid,
    Index,
    Outline,
    Region,
    Setup,
    Window,
)
from anatomy.engine.cache import model_of, run_of, text_of
from anatomy.explain.equation import equation
from anatomy.runtime.interventions import region_of
from anatomy.runtime.passes import holding
from anatomy.runtime.run import checked_index

_MAX_FOUND = 30


def outline(setup: Setup) -> Outline:
    run = run_of(setup)
    preset = run.model.preset
    reader = preset.input_tokenizer
    words = () if preset.origin == "checkpoint" else reader.vocabulary
    about = About(
        preset.name,
        preset.origin,
        preset.family,
        preset.title,
        preset.description,
        preset.sentences,
        tuple(word for number, word in enumerate(words) if number != reader.end),
        preset.max_tokens,
        preset.variants,
    )
    return Outline(
        about,
        text_of(setup),
        tuple(run.tokens),
        tuple(run.target_tokens),
        tuple(map(run.entry, run.steps)),
        tuple(map(run.entry, preset.weights)),
        run.printed,
        tuple(run.model.edited_cells),
        tuple(region_of(each, run.shape(each.step)) for each in run.interventions),
        run.misfits,
    )


def grids(
    setup: Setup, wanted: tuple[tuple[str, Index, Window], ...], lang: Language
) -> tuple[Grid, ...]:
    run = run_of(setup)
    return tuple(holding(run, step).grid(step, lead, window, lang) for step, lead, window in wanted)


def equations(setup: Setup, steps: tuple[str, ...]) -> tuple[Equation, ...]:
    return tuple(equation(holding(run_of(setup), step).recorded.steps[step]) for step in steps)


def overview(setup: Setup, step: str, lead: Index, rows: int, columns: int) -> np.ndarray:
    """Pools a large matrix to at most rows x columns, keeping each block's largest magnitude."""
    run = holding(run_of(setup), step)
    name = run.entry(step).name
    if name in run.steps:
        return _pooled(name, run[name], lead, rows, columns)
    return _pooled_weight(replace(setup.design, interventions=()), name, lead, rows, columns)


@lru_cache(maxsize=16)
def _pooled_weight(design: Design, name: str, lead: Index, rows: int, columns: int) -> np.ndarray:
    """Cached, because a weight does not depend on the text and pooling a large one is slow."""
    return _pooled(name, model_of(design).preset.weights[name], lead, rows, columns)


def _pooled(step: str, array: np.ndarray, lead: Index, rows: int, columns: int) -> np.ndarray:
    highest = lowest = np.atleast_2d(array[checked_index(step, array.shape[:-2], lead)])
    # The longer axis goes first, so that the second pass has little left to do.
    for axis in np.argsort(highest.shape)[::-1]:
        size = highest.shape[axis]
        count = max(1, min(size, (rows, columns)[axis]))
        starts = np.arange(count) * (size / count)
        highest = np.maximum.reduceat(highest, starts.astype(int), axis)
        lowest = np.minimum.reduceat(lowest, starts.astype(int), axis)
    highest, lowest = highest.astype(np.float32), lowest.astype(np.float32)
    return np.where(highest >= -lowest, highest, lowest)


def find(setup: Setup, step: str, axis: int, query: str) -> tuple[tuple[int, str], ...]:
    """Places on an axis by their number or label, closest matches first."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold().strip(" ␣·▁Ġ")

    labels, wanted = holding(run_of(setup), step).labels(step, axis), plain(query)
    found = [at for at, label in enumerate(labels) if wanted and wanted in plain(label)]
    found.sort(key=lambda at: (len(plain(labels[at])), query.strip() not in labels[at]))
    if wanted.isdecimal() and len(wanted) < 9 and int(wanted) < len(labels):
        found.insert(0, int(wanted))
    return tuple((at, labels[at]) for at in dict.fromkeys(found[:_MAX_FOUND]))


def inputs(setup: Setup, cell: Cell) -> tuple[Region, ...]:
    return holding(run_of(setup), cell.step).inputs(cell.step, *cell.index)


def derive(setup: Setup, cell: Cell, lang: Language, full: bool = False, digits: int = 3) -> Board:
    run = holding(run_of(setup), cell.step)
    return run.explain(cell.step, *cell.index, lang=lang, full=full, digits=digits).board
