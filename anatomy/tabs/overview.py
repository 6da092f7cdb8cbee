"""Shows every head's attention as a thumbnail, by block or in the order of a measured score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import SettingError, StepError
from anatomy.core.names import shorten
from anatomy.core.types import Cell, Scale, Setup
from anatomy.engine.cache import run_of
from anatomy.render.heatmap import concealed, number, thumbnail
from anatomy.render.markup import Markup, join, tag
from anatomy.runtime.experiments.heads import PATTERNS, attention_steps, layers, pattern_scores
from anatomy.runtime.run import Run
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.controls import control_row, selector
from anatomy.tabs.shared.markup import caption, notice
from anatomy.tabs.shared.measuring import Inquiry, inquiry_of, measuring

SIDE = 32
_LABELLED = 9
SORTS = ("", *PATTERNS, "effect")
_MANY = 16  # more pictures than this are drawn small, without their words


@dataclass(frozen=True, eq=False)
class Layer:
    """One attention step, in miniature."""

    step: str
    rows: int
    columns: int
    row_words: tuple[str, ...]  # only where there are few enough to read
    column_words: tuple[str, ...]
    # [head, row, column], from 0 to 255. Where the text is long, each is the largest of a patch.
    levels: np.ndarray
    is_shares: bool  # every value is from 0 to 1


class OverviewOptions(NamedTuple):
    sort: str
    inquiry: Inquiry


@dataclass(frozen=True)
class Survey:
    layers: tuple[Layer, ...]
    sort: str = ""
    ranking: tuple[tuple[float, int, int], ...] = ()  # a score, its layer's number and its head
    words: tuple[str, ...] = ()  # that an effect is on


def options(view: View) -> OverviewOptions:
    if (sort := view.keys.get("sort", "")) not in SORTS:
        raise SettingError("page.error.option", known=", ".join(SORTS[1:]))
    return OverviewOptions(sort, inquiry_of(view)._replace(against=""))


def request(setup: Setup, chosen: OverviewOptions, lang: Language) -> Survey:
    run = run_of(setup)
    words: tuple[str, ...] = ()
    found = survey(run)
    scores = {
        x.step: pattern_scores(run, x.step, chosen.sort) for x in found if chosen.sort in PATTERNS
    }
    if chosen.sort == "effect":
        effects, _ = measuring(setup, chosen.inquiry)
        steps, words = (layer.attention for layer in layers(effects.run)), effects.words
        scores = dict(zip(steps, effects.heads, strict=True))
    ranking = [
        (float(score), place, head)
        for place, layer in enumerate(found)
        for head, score in enumerate(scores.get(layer.step, ()))
        if not np.isnan(score)
    ]
    # The head that matters most is the one whose loss lowers the prediction most.
    ranking.sort(key=lambda each: each[0] if chosen.sort == "effect" else -each[0])
    return Survey(found, chosen.sort, tuple(ranking), words)


def survey(run: Run) -> tuple[Layer, ...]:
    steps = attention_steps(run)
    if not steps:
        raise StepError("overview.error.none")
    return tuple(_layer(run, step) for step in steps)


def _layer(run: Run, step: str) -> Layer:
    attention = run[step]
    _, rows, columns = attention.shape
    # The largest of each patch, since a mean would wash out a head's one strong cell in a row.
    pooled = attention
    for axis, size in ((1, rows), (2, columns)):
        pooled = np.maximum.reduceat(pooled, np.arange(0, size, -(-size // SIDE)), axis)
    levels = np.rint(255 * np.nan_to_num(pooled).clip(0, 1)).astype(np.uint8)
    is_shares = bool(attention.min() >= 0 and attention.max() <= 1)
    few = max(rows, columns) <= _LABELLED
    down, across = (tuple(run.labels(step, axis)) if few else () for axis in (1, 2))
    return Layer(step, rows, columns, down, across, levels, is_shares)


def controls(view: View) -> Markup:
    names = ((sort, say(view.lang, f"overview.sort.{sort or 'block'}")) for sort in SORTS)
    return control_row(selector(say(view.lang, "overview.sort"), "sort", names, options(view).sort))


def draw(found: Survey, view: View) -> Markup:
    layers, lang, hidden = found.layers, view.lang, view.hidden
    many = sum(len(layer.levels) for layer in layers) > _MANY
    clipped = ", ".join(layer.step for layer in layers if not layer.is_shares)
    pooled = any(layer.levels.shape[1:] != (layer.rows, layer.columns) for layer in layers)
    return join(
        notice(say(lang, "overview.clipped", steps=clipped), "bad") if clipped else None,
        _ranked(found, view) if found.sort else None,
        None
        if found.ranking
        else tag(
            "div",
            (_pictures(layer, many, lang, hidden) for layer in layers),
            class_="tabs-overview" + " tabs-many" * many,
        ),
        caption([say(lang, "overview.about"), " ", say(lang, "overview.pooled") if pooled else ""]),
    )


def _ranked(found: Survey, view: View) -> Markup:
    lang, sort, names = view.lang, found.sort, [layer.step for layer in found.layers]
    if not found.ranking:
        return notice(
            say(lang, "overview.unscored." + ("induction" if sort == "induction" else "other"))
        )
    items = (
        tag(
            "li",
            tag("code", f"{shorten(names[layer], names)}[{head}]"),
            _button(found.layers[layer], head, lang, view.hidden),
            tag("b", "?" if view.hidden else number(score)),
        )
        for score, layer, head in found.ranking
    )
    about = say(lang, f"overview.sort.{sort}.about", words=" − ".join(found.words))
    return join(caption(about), tag("ol", items, class_="tabs-ranking tabs-heads"))


def _button(layer: Layer, head: int, lang: Language, hidden: Sequence[Cell]) -> Markup:
    shape, name = (layer.rows, layer.columns), say(lang, "heads.head", head=head)
    values = concealed(layer.levels[head] / 255, shape, layer.step, (head,), hidden)
    picture = thumbnail(values, Scale("share"), f"{layer.step}, {name}")
    return tag("button", picture, data_action="tabs.head", name=layer.step, value=head)


def _pictures(layer: Layer, many: bool, lang: Language, hidden: Sequence[Cell]) -> Markup:
    def words(labels: Sequence[str], style: str) -> Markup | None:
        spans = (tag("span", label) for label in labels)
        return tag("div", spans, class_=style, aria_hidden=True) if labels and not many else None

    heads = []
    for n in range(len(layer.levels)):
        name, button = say(lang, "heads.head", head=n), _button(layer, n, lang, hidden)
        across = words(layer.column_words, "tabs-across")
        heads.append(tag("div", tag("small", name), button, across))
    down = words(layer.row_words, "tabs-down")
    return tag("section", tag("code", layer.step), tag("div", down, heads, class_="tabs-heads"))


CONTENT = Content(options, request, draw, controls)
