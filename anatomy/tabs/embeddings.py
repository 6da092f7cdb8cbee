"""Compares words by their rows of the embedding table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from anatomy.core.catalogue import DEFAULT_LANGUAGE, Language, say
from anatomy.core.errors import StepError
from anatomy.core.types import Board, Cell, Outline, Setup, Stack
from anatomy.engine.cache import run_of
from anatomy.numerics.rounding import compare
from anatomy.render.heatmap import number
from anatomy.render.markup import Markup, join, tag
from anatomy.runtime.cells import word_id
from anatomy.runtime.run import Run
from anatomy.tabs.boards import Wanted
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.controls import SET, control_row, labelled
from anatomy.tabs.shared.markup import caption, derivable, notice, table
from anatomy.tabs.shared.plane import Arrow, Plane, Point, figure, project
from anatomy.tabs.shared.tokens import chosen_stack, stack_selector, tokens_of
from anatomy.tabs.shared.vector_table import Row, vectors
from anatomy.tabs.shared.vectors import (
    Dims,
    Score,
    Vector,
    abridge,
    best,
    cosines,
    dims_of,
    row_of,
)
from anatomy.trace.nodes import Node

NEAREST = 6
_DRAWN = 3  # of each word's nearest
_LETTERS = ("a", "b", "c")
_EXAMPLES = (("花", "美しい", "大きい"), ("flower", "beautiful", "furry"))
_REAL_EXAMPLE = ("king", "man", "woman")


class EmbeddingsOptions(NamedTuple):
    stack: Stack
    words: tuple[str, ...]  # one for each box; "" where it is empty
    first_dim: int


@dataclass(frozen=True)
class Embedding:
    word: str
    vector: Vector
    nearest: tuple[Score, ...]  # without the word itself
    cosines: str  # the step that holds its cosine with every word


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    dot: float
    lengths: tuple[float, float]
    cosine: float
    cell: Cell  # of the cosine


@dataclass(frozen=True)
class Embeddings:
    dims: Dims
    words: tuple[Embedding, ...]
    pairs: tuple[Pair, ...]
    analogy: Embedding | None  # a - b + c; its nearest words may be a, b or c
    notes: tuple[str, ...]
    plane: Plane | None  # of the words, then a - b + c, then the neighbours
    neighbours: tuple[str, ...]


def options(view: View) -> EmbeddingsOptions:
    stack = chosen_stack(view, default=0)
    words = tuple(view.keys.get(letter, "") for letter in _LETTERS)
    if not any(words):
        words = (*_example(view.outline, stack), "", "")[:3]
    return EmbeddingsOptions(stack, words, view.whole("dims"))


def _example(outline: Outline, stack: Stack) -> tuple[str, ...]:
    if outline.about.origin == "checkpoint":
        return _REAL_EXAMPLE
    tokens = tokens_of(outline, stack)
    known = set(outline.about.vocabulary if tokens == outline.tokens else ())
    return next(filter(known.issuperset, _EXAMPLES), tuple(dict.fromkeys(tokens))[:3])


def request(setup: Setup, chosen: EmbeddingsOptions, lang: Language) -> Embeddings:
    words = [word for word in chosen.words if word]
    return explore(run_of(setup), chosen.stack, words, chosen.first_dim, lang)


def explore(
    run: Run,
    stack: Stack,
    words: Sequence[str],
    first_dim: int = 0,
    lang: Language = DEFAULT_LANGUAGE,
) -> Embeddings:
    """Each word's neighbours, each pair's dot product and cosine, and for three, a - b + c."""
    if stack not in run.ids:
        raise StepError("analysis.error.stack", stack=stack)
    tokenizer, name = run.model.preset.tokenizers[stack], f"{stack}.W_E"
    table, vocabulary = run[name], tokenizer.vocabulary
    ids = [word_id(tokenizer, word) for word in words]
    dims = dims_of(run, name, first_dim, lang)
    vectors = table[ids].astype(np.float64)
    if len(ids) == 3:
        vectors = np.vstack([vectors, vectors[0] - vectors[1] + vectors[2]])
    symbolic = run.symbolic(name)
    similarity = cosines(symbolic, symbolic.of(Node.of("", vectors.astype(table.dtype)))).node.cells
    steps = [f"embeddings.{stack}.{number}.cosine" for number in range(len(vectors))]

    found = []
    for each, row, step in zip(ids, similarity, steps, strict=False):
        others = [score for score in best(row, vocabulary, NEAREST + 1) if score.id != each]
        shown = row_of(run, name, dims, each)
        found.append(Embedding(vocabulary[each], shown, tuple(others[:NEAREST]), step))
    pairs = tuple(
        Pair(
            found[m].word,
            found[n].word,
            float(vectors[m] @ vectors[n]),
            (found[m].vector.length, found[n].vector.length),
            float(similarity[m, ids[n]]),
            Cell(steps[m], (ids[n],)),
        )
        for m, n in combinations(range(len(ids)), 2)
    )
    analogy = None
    if len(ids) == 3:
        formula = "{} − {} + {}".format(*(each.word for each in found))
        nearest = best(similarity[3], vocabulary, NEAREST)
        analogy = Embedding(
            formula, abridge(vectors[3], dims, f"embeddings.{stack}.analogy"), nearest, steps[3]
        )
    notes = () if _looks_up(run, stack) else (say(lang, "embeddings.not_looked_up", table=name),)
    near = {
        score.id: score.word
        for each in filter(None, (analogy, *found))
        for score in [other for other in each.nearest if other.id not in ids][:_DRAWN]
    }
    plane = project(np.vstack([vectors, table[list(near)]]), anchored=len(ids) == 3)
    return Embeddings(dims, tuple(found), pairs, analogy, notes, plane, tuple(near.values()))


def board(setup: Setup, chosen: EmbeddingsOptions, wanted: Wanted) -> Board:
    run, path = run_of(setup), f"embeddings.{chosen.stack}"
    table, tokenizer = (
        run.symbolic(f"{chosen.stack}.W_E"),
        run.model.preset.tokenizers[chosen.stack],
    )
    rows = [table.at(word_id(tokenizer, word)) for word in chosen.words if word]
    if len(rows) == 3:
        rows.append((rows[0] - rows[1] + rows[2]).as_step(f"{path}.analogy", "d"))
    steps = [
        cosines(table, row).as_step(name, "v")
        for number, row in enumerate(rows)
        if wanted.cell.step.partition(":")[0] == (name := f"{path}.{number}.cosine")
    ]
    return wanted.board(run, *rows, *steps)


def _looks_up(run: Run, stack: Stack) -> bool:
    """Whether some step holds just the table's rows for the text."""
    name = f"{stack}.W_E"
    rows = run[name][list(run.ids[stack])]
    steps = (step for step in run.steps if run.shape(step) == rows.shape)
    return any(name in run.entry(step).reads and compare([run[step]], rows)[1] for step in steps)


def controls(view: View) -> Markup:
    stack, words, _ = options(view)
    typing = {"autocapitalize": "off", "data_action": SET, "data_keep": True}
    boxes = (
        labelled(
            say(view.lang, "embeddings.word", letter=letter),
            tag("input", id=f"tabs-{letter}", name=letter, value=word, **typing),
        )
        for letter, word in zip(_LETTERS, words, strict=True)
    )
    button = tag("button", say(view.lang, "embeddings.show"), class_="primary")
    form = control_row(boxes, button, name="form", data_action=SET)
    return control_row(stack_selector(view, stack), form)


def draw(found: Embeddings, view: View) -> Markup:
    lang, hidden = view.lang, view.hidden
    rows = [Row(word.word, word.vector) for word in found.words]
    if found.analogy:
        rows.append(Row(found.analogy.word, found.analogy.vector, style="tabs-total"))
    inputs = {word.vector.lead[0] for word in found.words}
    lists = [_nearest(word, (), lang) for word in found.words]
    if found.analogy:
        lists.insert(0, _nearest(found.analogy, inputs, lang))
    return join(
        map(notice, found.notes),
        _figure(found, found.plane, lang) if found.plane else None,
        vectors(rows, found.dims, "", lang, hidden),
        _verdict(found.analogy, inputs, lang) if found.analogy else None,
        tag("div", _pairs(found.pairs, lang), lists, class_="tabs-lists"),
        caption(say(lang, "embeddings.about")),
    )


def _figure(found: Embeddings, plane: Plane, lang: Language) -> Markup:
    words = [word.word for word in found.words]
    points = [Point(word, "main") for word in words]
    arrows, about = [], say(lang, "plane.words")
    if found.analogy:
        points.append(Point(found.analogy.word, "result"))
        arrows = [Arrow(1, 0, "solid"), Arrow(2, 3, "dashed")]
        about = say(lang, "plane.analogy", **dict(zip(_LETTERS, words, strict=True)))
    points += [Point(word, "other") for word in found.neighbours]
    return figure(plane, points, arrows, about, lang)


def _pairs(pairs: tuple[Pair, ...], lang: Language) -> Markup | None:
    head = [
        tag("td"),
        (tag("th", say(lang, f"embeddings.{k}"), scope="col") for k in ("dot", "cosine")),
    ]
    rows = (
        tag(
            "tr",
            tag("th", f"{pair.first} · {pair.second}", scope="row"),
            tag(
                "td",
                derivable(number(pair.dot), replace(pair.cell, step=f"{pair.cell.step}:dot")),
                class_="number",
            ),
            tag("td", _cosine(pair, lang), class_="number"),
        )
        for pair in pairs
    )
    return table(head, rows, "tabs-pairs") if pairs else None


def _cosine(pair: Pair, lang: Language) -> Markup:
    if 0 in pair.lengths:
        return join(say(lang, "embeddings.zero"))
    working = "{} / ({} × {}) = ".format(*map(number, (pair.dot, *pair.lengths)))
    return join(tag("span", working, class_="muted"), derivable(number(pair.cosine), pair.cell))


def _nearest(word: Embedding, inputs: Collection[int], lang: Language) -> Markup:
    head = tag("th", say(lang, "embeddings.nearest", word=word.word), colspan=2, scope="col")
    mark = tag("span", say(lang, "embeddings.input"), class_="badge")
    rows = (
        tag(
            "tr",
            tag("td", score.word, [" ", mark] if score.id in inputs else None),
            tag(
                "td",
                derivable(number(score.value), Cell(word.cosines, (score.id,))),
                class_="number",
            ),
        )
        for score in word.nearest
    )
    return table(head, rows, "tabs-nearest")


def _verdict(analogy: Embedding, inputs: Collection[int], lang: Language) -> Markup | None:
    if not analogy.nearest or analogy.nearest[0].id not in inputs:
        return None
    return notice(say(lang, "embeddings.is_input", sum=analogy.word, word=analogy.nearest[0].word))


CONTENT = Content(options, request, draw, controls, board)
