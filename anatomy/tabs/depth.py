"""Follows one token's vector through a stack, and shows what is added to it on the way."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from anatomy.core.catalogue import DEFAULT_LANGUAGE, Language, say
from anatomy.core.errors import CodeError, StepError
from anatomy.core.names import block_of
from anatomy.core.types import Board, Cell, Setup, Stack
from anatomy.engine.cache import run_of
from anatomy.numerics.rounding import compare
from anatomy.render.markup import Markup, join, tag
from anatomy.runtime.execution import Call
from anatomy.runtime.run import Run
from anatomy.runtime.weight_groups import Group
from anatomy.tabs.boards import Wanted
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.controls import control_row
from anatomy.tabs.shared.markup import caption, notice, step_link
from anatomy.tabs.shared.plane import Arrow, Plane, Point, figure, project
from anatomy.tabs.shared.stream import Arrival, arrival, stream
from anatomy.tabs.shared.tokens import (
    chosen_stack,
    chosen_token,
    stack_selector,
    token_at,
    token_selector,
)
from anatomy.tabs.shared.vector_table import Row, scores, vectors
from anatomy.tabs.shared.vectors import (
    Dims,
    Score,
    Vector,
    best,
    cosines,
    dims_of,
    row_of,
    short_name,
)
from anatomy.trace.nodes import Node
from anatomy.trace.terms import Symbolic

GUESSES = 3
_LANDMARKS = 8  # other tokens in the plane
Guesses = list[tuple[Score, ...]]
_SIGNS = {"start": "", "sum": "=", "mismatch": "≠", "map": "→", "replace": "⇢"}


class DepthOptions(NamedTuple):
    stack: Stack
    token: int
    first_dim: int


@dataclass(frozen=True)
class Station:
    """A step that the whole of a token's information passes through."""

    vector: Vector
    arrival: Arrival
    added: tuple[Vector, ...]
    gap: float  # the largest difference from the sum
    guesses: tuple[Score, ...]


@dataclass(frozen=True)
class Depth:
    word: str
    dims: Dims
    stations: tuple[Station, ...]
    predicts: bool  # the guesses are next tokens; in an encoder they are the nearest embeddings
    notes: tuple[str, ...]
    plane: Plane | None  # of the stations, then the landmarks
    landmarks: tuple[str, ...]  # the tokens around this one, as they are at the first station


def options(view: View) -> DepthOptions:
    stack = chosen_stack(view, default=-1)
    return DepthOptions(stack, chosen_token(view, stack), view.whole("dims"))


def request(setup: Setup, chosen: DepthOptions, lang: Language) -> Depth:
    return follow(run_of(setup), *chosen, lang)


def follow(
    run: Run, stack: Stack, token: int, first_dim: int = 0, lang: Language = DEFAULT_LANGUAGE
) -> Depth:
    word = token_at(run, stack, token)
    path = stream(run, stack)
    dims = dims_of(run, path[0], first_dim, lang)
    vectors = np.array([run[step][token] for step in path])
    guesses: Guesses = [()] * len(path)
    notes = []
    if stack == "encoder":
        words = run.model.preset.tokenizers[stack].vocabulary
        table = run.symbolic("encoder.W_E")
        similar = cosines(table, table.of(Node.of("", vectors))).node.cells
        guesses = [best(row, words, GUESSES) for row in similar]
    else:
        try:
            guesses = _predictions(run, path, vectors, token)
        except (CodeError, StepError) as error:
            notes.append(say(lang, "depth.no_prediction", reason=error.message(lang)))

    stations = [Station(row_of(run, path[0], dims, token), "start", (), 0, guesses[0])]
    for (before, step), guess in zip(pairwise(path), guesses[1:], strict=True):
        how, others, gap = arrival(run, before, step, token)
        added = tuple(row_of(run, read, dims, token) for read in others)
        stations.append(Station(row_of(run, step, dims, token), how, added, gap, guess))
    around = sorted(range(len(run.ids[stack])), key=lambda at: abs(at - token))[1 : _LANDMARKS + 1]
    plane = project(np.vstack([vectors, run[path[0]][around]]))
    landmarks = tuple(token_at(run, stack, at) for at in around)
    return Depth(word, dims, tuple(stations), stack == "decoder", tuple(notes), plane, landmarks)


def _predictions(run: Run, path: list[str], vectors: np.ndarray, token: int) -> Guesses:
    """Skips the remaining blocks: the model's own `stack` with no blocks, then its `unembed`."""
    model, words = run.model, run.model.preset.tokenizers["decoder"].vocabulary
    weights = model.group("decoder", blocks=0)
    count = _unfinished(run, path)
    finished = model.call("stack", vectors[:count], weights)
    if np.shape(finished) != vectors[:count].shape:
        raise StepError("depth.error.lens")
    logits = model.call("unembed", np.concatenate([finished, vectors[count:]]), weights)
    if model.is_edited or run.interventions:
        actual = run["decoder.logits"]
        fits = np.shape(logits) == (len(path), len(words)) and actual.shape[1:] == (len(words),)
        if not (fits and compare([logits[count - 1]], actual[token])[1]):
            raise StepError("depth.error.lens")
    return [best(row, words, GUESSES) for row in model.call("softmax", logits)]


def _unfinished(run: Run, path: list[str]) -> int:
    """How many stations come before what `stack` does after its blocks, such as a final norm."""
    inside = [n for n, step in enumerate(path) if "block" in run.entry(step).functions]
    if not inside:
        raise StepError("depth.error.lens")
    return inside[-1] + 1


def board(setup: Setup, chosen: DepthOptions, wanted: Wanted) -> Board:
    """The prediction or the cosines at the station that the cell's name starts with."""
    run, steps = run_of(setup), []
    path = stream(run, chosen.stack)
    for place, station in enumerate(path):
        own = _path_of(short_name(run, station))
        if wanted.cell.step.rpartition(".")[0] != own:
            continue
        if chosen.stack == "encoder":
            similar = cosines(run.symbolic("encoder.W_E"), run.symbolic(station).at(chosen.token))
            steps.append(similar.as_step(f"{own}.cosine", "v"))
        else:
            lens = partial(_lens, place < _unfinished(run, path))
            result = run.model.traced(own, run.symbolic(station).node, lens)
            steps.append(Symbolic.like(result).as_step(f"{own}.prediction", "i", "v"))
    return wanted.board(run, *steps)


def _lens(is_unfinished: bool, call: Call, weights: Group, x: Any) -> Any:
    x = call("stack", x, weights) if is_unfinished else x
    return call("softmax", call("unembed", x, weights))


def _path_of(station: str) -> str:
    return f"depth.{station}"


def controls(view: View) -> Markup:
    stack = options(view).stack
    return control_row(stack_selector(view, stack), token_selector(view, stack))


def draw(depth: Depth, view: View) -> Markup:
    lang, hidden = view.lang, view.hidden
    kind = "predicts" if depth.predicts else "nearest"
    # The last guesses are the model's own probabilities, which a question may ask for.
    asked = depth.predicts and any(block_of(cell.step) == "decoder" for cell in hidden)
    rows = [row for station in depth.stations for row in _rows(station, depth.predicts, asked)]
    arrivals = {station.arrival for station in depth.stations}
    return join(
        map(notice, depth.notes),
        _warning(depth, "mismatch", lang),
        _warning(depth, "replace", lang),
        _figure(depth, depth.plane, lang) if depth.plane else None,
        vectors(rows, depth.dims, say(lang, f"depth.{kind}"), lang, hidden),
        caption(say(lang, "depth.sum")) if "sum" in arrivals else None,
        caption(say(lang, "depth.map")) if "map" in arrivals else None,
        caption(say(lang, f"depth.{kind}.about", word=depth.word)) if not depth.notes else None,
    )


def _figure(depth: Depth, plane: Plane, lang: Language) -> Markup:
    points = [Point(station.vector.name, "main") for station in depth.stations]
    points += [Point(word, "other") for word in depth.landmarks]
    arrows = [
        Arrow(at, at + 1, "solid" if station.arrival == "sum" else "dashed")
        for at, station in enumerate(depth.stations[1:])
    ]
    about = say(lang, "plane.path", word=depth.word, first=points[0].label)
    return figure(plane, points, arrows, about, lang)


def _rows(station: Station, predicts: bool, asked: bool) -> Iterator[Row]:
    for added in station.added:
        yield Row([_sign("+"), step_link(added.step, added.name)], added, style="tabs-added")
    title = [_sign(_SIGNS[station.arrival]), step_link(station.vector.step, station.vector.name)]
    own = _path_of(station.vector.name)
    row = Cell(f"{own}.prediction", station.vector.lead) if predicts else Cell(f"{own}.cosine", ())
    guesses = "?" if asked else scores(station.guesses, row)
    yield Row(title, station.vector, guesses, f"tabs-{station.arrival}")


def _sign(sign: str) -> Markup:
    return tag("span", sign, class_="tabs-sign")


def _warning(depth: Depth, how: Arrival, lang: Language) -> Markup | None:
    stations = [station for station in depth.stations if station.arrival == how]
    if not stations:
        return None
    steps = ", ".join(station.vector.name for station in stations)
    gap = f"{max(station.gap for station in stations):.3g}"
    return notice(say(lang, f"depth.{how}", steps=steps, gap=gap), "bad")


CONTENT = Content(options, request, draw, controls, board)
