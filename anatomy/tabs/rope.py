"""Draws rotary positions as turning arrows, where the run's own numbers show such a turn."""

from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.types import Setup
from anatomy.engine.cache import run_of
from anatomy.render.heatmap import number
from anatomy.render.markup import Markup, join, tag
from anatomy.runtime.run import Run
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared import attention
from anatomy.tabs.shared.controls import SET, control_row, labelled, selector
from anatomy.tabs.shared.markup import caption, notice, step_link
from anatomy.tabs.shared.tokens import chosen_token, token_selector, tokens_of

_DIALS = 8
_FARTHEST = 24  # places that the slider moves, and the distances on the curve


class RopeOptions(NamedTuple):
    layer: str
    head: int
    token: int
    key: int


@dataclass(frozen=True, eq=False)
class Arrows:
    steps: tuple[str, str]  # the turned queries and keys
    columns: np.ndarray  # [pair, 2]: the two columns of each
    query: np.ndarray  # [pair, 2], before the turn
    key: np.ndarray
    speeds: np.ndarray  # [pair]: radians for each place


def options(view: View) -> RopeOptions:
    layer = attention.chosen_layer(view, attention.self_attentions(view.outline))
    token = chosen_token(view, attention.stack_of(layer))
    view.whole("shift", _FARTHEST)
    key = view.whole("of_key") if "of_key" in view.keys else max(token - 1, 0)
    last = len(tokens_of(view.outline, attention.stack_of(layer))) - 1
    return RopeOptions(layer, view.head, token, min(key, last))


def request(setup: Setup, chosen: RopeOptions, lang: Language) -> Arrows | None:
    """None unless a step turns the queries, and one the keys, by their place times a speed."""
    run = run_of(setup)
    sides = (pairwise(attention.made_from(run, chosen.layer, name)) for name in ("W_Q", "W_K"))
    for queries, keys in product(*sides):
        width = run.shape(queries[0])[-1]
        halves = np.arange(width // 2 * 2)
        for columns in (halves.reshape(2, -1).T, halves.reshape(-1, 2)):
            if found := _arrows(run, queries, keys, columns, chosen):
                return found
    return None


def _arrows(
    run: Run,
    queries: tuple[str, str],
    keys: tuple[str, str],
    columns: np.ndarray,
    chosen: RopeOptions,
) -> Arrows | None:
    shapes = [run.shape(step) for step in (*queries, *keys)]
    (heads, length, width), groups = shapes[0], shapes[2][0]
    is_alike = shapes == [(heads, length, width)] * 2 + [(groups, length, width)] * 2
    if not is_alike or length < 2 or width % 2 or heads % groups:
        return None
    before, after = (
        np.concatenate([run[q], run[k]])[..., columns] @ np.array([1, 1j])  # [head, token, pair]
        for q, k in zip(queries, keys, strict=True)
    )
    turns = after * before.conj()
    speeds = np.angle((turns[:, 1:] * turns[:, :-1].conj()).sum(axis=(0, 1)) + turns[:, 1].sum(0))
    turned = before * np.exp(1j * np.arange(length)[:, None] * speeds)
    if not (speeds.any() and np.abs(turned - after).max() <= 1e-3 * np.abs(before).max()):
        return None
    head = chosen.head % heads
    query = run[queries[0]][head, chosen.token][columns]
    key = run[keys[0]][head // (heads // groups), chosen.key][columns]
    used = np.flatnonzero(before.any(axis=(0, 1)))
    return Arrows((queries[1], keys[1]), columns[used], query[used], key[used], speeds[used])


def controls(view: View) -> Markup:
    lang, chosen = view.lang, options(view)
    stack = attention.stack_of(chosen.layer)
    words = ((n, f"{n}: {word}") for n, word in enumerate(tokens_of(view.outline, stack)))
    slider = tag(
        "input", id="tabs-shift", name="shift", type="range", min=0, max=_FARTHEST,
        value=view.whole("shift"), data_action=SET, data_live=True, data_keep=True,
    )  # fmt: skip
    return control_row(
        attention.layer_selector(view, attention.self_attentions(view.outline)),
        token_selector(view, stack),
        selector(say(lang, "rope.key"), "of_key", words, chosen.key),
        labelled(say(lang, "rope.shift"), slider),
    )


def draw(arrows: Arrows | None, view: View) -> Markup:
    lang, chosen, shift = view.lang, options(view), view.whole("shift")
    if arrows is None:
        return notice(say(lang, "rope.none"))
    if any(cell.step.startswith(f"{chosen.layer}.") for cell in view.hidden):
        return notice(say(lang, "page.hidden"))
    words = tokens_of(view.outline, attention.stack_of(chosen.layer))
    query, key, speeds = arrows.query @ [1, 1j], arrows.key @ [1, 1j], arrows.speeds

    def turned(i: int, j: int) -> tuple[np.ndarray, np.ndarray]:
        return query * np.exp(1j * i * speeds), key * np.exp(1j * j * speeds)

    def dots(i: int, j: int) -> np.ndarray:
        q, k = turned(i, j)
        return np.asarray((q * k.conj()).real)

    i, j = chosen.token + shift, chosen.key + shift
    pairs = np.sort(np.argsort(-np.abs(query * key), kind="stable")[:_DIALS])
    dials = (
        tag(
            "figure",
            _dial(query[p], key[p], *(each[p] for each in turned(i, j))),
            tag(
                "figcaption",
                say(lang, "rope.pair", columns=", ".join(map(str, arrows.columns[p].astype(int)))),
                tag("small", say(lang, "rope.speed", degrees=f"{np.degrees(speeds[p]):.3g}")),
                tag("small", f"q · k = {number(dots(i, j)[p])}"),
            ),
        )
        for p in pairs
    )
    fields = {"query": words[chosen.token], "key": words[chosen.key], "i": i, "j": j}
    curve = [float(dots(distance, 0).sum()) for distance in range(-_FARTHEST, _FARTHEST + 1)]
    links = ([step_link(step, step.rpartition(".")[2]), " "] for step in arrows.steps)
    return join(
        tag("p", say(lang, "rope.sum", total=number(dots(i, j).sum()), distance=i - j, **fields)),
        tag("div", dials, class_="tabs-dials"),
        caption([say(lang, "rope.about", shown=len(pairs), pairs=len(speeds)), " ", links]),
        tag("h3", say(lang, "rope.curve")),
        _curve(curve, i - j, say(lang, "rope.distance")),
    )


def _dial(query: complex, key: complex, turned_query: complex, turned_key: complex) -> Markup:
    """The longer arrow reaches the circle. Dashed arrows are those before the turn."""
    scale = 44 / (max(abs(query), abs(key)) or 1)

    def arrow(z: complex, style: str, label: str = "") -> Markup:
        length, turn = abs(z) * scale, f"rotate({-np.degrees(np.angle(z)):.1f})"
        head = "m0 0l-6 -3v6z" if label and length > 6 else ""
        tip = z * (length + 9) / (abs(z) or 1)
        return tag(
            "g",
            tag("path", d=f"M0 0H{length:.1f}{head}", transform=turn),
            tag("text", label, x=f"{tip.real:.1f}", y=f"{-tip.imag:.1f}") if length else None,
            class_=style,
        )

    return tag(
        "svg",
        tag("circle", r=44),
        arrow(query, "query before"),
        arrow(key, "key before"),
        arrow(turned_query, "query", "q"),
        arrow(turned_key, "key", "k"),
        viewBox="-60 -60 120 120",
        aria_hidden=True,
    )


def _curve(values: list[float], distance: int, label: str) -> Markup:
    low, high = min(0, *values), max(0, *values)

    def at(n: int, value: float) -> tuple[float, float]:
        return 300 + 10 * n, round(110 - 100 * (value - low) / (high - low or 1), 1)

    points = [at(n, value) for n, value in enumerate(values, -_FARTHEST)]
    dots = (
        tag("circle", cx=x, cy=y, r=4 if n == distance else 1.6, class_="now" * (n == distance))
        for n, (x, y) in enumerate(points, -_FARTHEST)
    )
    ticks = range(-_FARTHEST, _FARTHEST + 1, 8)
    return tag(
        "svg",
        tag("path", d=f"M55 {at(0, 0)[1]}H545M300 6V114", class_="axis"),
        tag("polyline", points=" ".join(f"{x},{y}" for x, y in points)),
        dots,
        (tag("text", n, x=at(n, 0)[0], y=126) for n in ticks),
        (tag("text", f"{value:.3g}", x=28, y=at(0, value)[1]) for value in {low, high}),
        tag("text", label, x=300, y=143),
        viewBox="0 0 560 152",
        class_="tabs-curve",
        role="img",
        aria_label=label,
    )


CONTENT = Content(options, request, draw, controls)
