"""Shows a new token against the stored keys and values, what that saves, and what it costs."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import StepError
from anatomy.core.types import Cell, Outline, Setup
from anatomy.engine.cache import run_of
from anatomy.numerics.rounding import compare
from anatomy.render.heatmap import number
from anatomy.render.markup import Markup, join, tag
from anatomy.runtime.parameters import FAMOUS
from anatomy.runtime.run import Run
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared import attention
from anatomy.tabs.shared.controls import control_row
from anatomy.tabs.shared.markup import caption, notice, table
from anatomy.tabs.shared.tokens import chosen_token, token_selector, tokens_of
from anatomy.tabs.shared.vector_table import Row, vectors
from anatomy.tabs.shared.vectors import Dims, Vector, dims_of, row_of

_ROWS = 12  # the latest tokens, which are drawn


class CacheOptions(NamedTuple):
    layer: str
    head: int
    token: int
    first_dim: int


class Shape(NamedTuple):
    """What decides a cache's size."""

    layers: int
    heads: int
    kv_heads: int
    d_head: int
    tokens: int
    number_bytes: int


@dataclass(frozen=True)
class Cache:
    dims: Dims
    value_dims: Dims
    query: Vector
    keys: tuple[Vector, ...]  # of the latest tokens, the new one last
    values: tuple[Vector, ...]
    shares: tuple[float, ...]  # of the new token's attention; empty if there is no such step
    shape: Shape
    holds: bool  # whether the earlier rows are those of the text without the new token


_LLAMA = FAMOUS["llama3"]
_LLAMA_SHAPE = Shape(_LLAMA.layers, _LLAMA.heads, _LLAMA.kv_heads, _LLAMA.d_head, 8192, 2)


def _layers(outline: Outline) -> list[str]:
    return [name for name in attention.self_attentions(outline) if name.startswith("decoder")]


def options(view: View) -> CacheOptions:
    layer = attention.chosen_layer(view, _layers(view.outline))
    return CacheOptions(layer, view.head, chosen_token(view, "decoder"), view.whole("dims"))


def request(setup: Setup, chosen: CacheOptions, lang: Language) -> Cache:
    run, (layer, head, token, first_dim) = run_of(setup), chosen
    query, keys, values = (_final(run, layer, name) for name in ("W_Q", "W_K", "W_V"))
    heads, (kv_heads, _, d_head) = run.shape(query)[0], run.shape(keys)
    if heads % kv_heads or run.shape(values) != run.shape(keys) or run.shape(query)[2] != d_head:
        raise StepError("cache.error.steps", layer=layer)
    head %= heads
    group, places = head // (heads // kv_heads), range(token + 1)[-_ROWS:]
    dims, value_dims = (dims_of(run, step, first_dim, lang) for step in (keys, values))
    attn, length = f"{layer}.attn", len(run.ids["decoder"])
    has_shares = attn in run.steps and run.shape(attn) == (heads, length, length)
    layers = len(run.model.group("decoder").blocks)
    return Cache(
        dims,
        value_dims,
        row_of(run, query, dims, head, token),
        tuple(row_of(run, keys, dims, group, place) for place in places),
        tuple(row_of(run, values, value_dims, group, place) for place in places),
        tuple(float(run[attn][head, token, place]) for place in places if has_shares),
        Shape(layers, heads, kv_heads, d_head, token + 1, run[keys].itemsize),
        not (token and (run.model.is_edited or run.interventions)) or _stays(run, token),
    )


def _final(run: Run, layer: str, weight: str) -> str:
    """The last form that a query, key or value has before it is copied out to a group's heads."""
    if not (steps := attention.made_from(run, layer, weight)):
        raise StepError("cache.error.steps", layer=layer)
    return min(reversed(steps), key=lambda step: run.shape(step)[0])


def _stays(run: Run, token: int) -> bool:
    """The control experiment: does the text cut before `token` give the same earlier vectors?"""
    ids = {**run.ids, "decoder": run.ids["decoder"][:token]}
    shorter = run.model.plain_results(ids).vectors.cells
    earlier = run.output[:token]
    return shorter.shape == earlier.shape and compare([shorter], np.asarray(earlier))[1]


def controls(view: View) -> Markup:
    layer = attention.layer_selector(view, _layers(view.outline))
    return control_row(layer, token_selector(view, "decoder"))


def draw(cache: Cache, view: View) -> Markup:
    lang, hidden, count = view.lang, view.hidden, cache.shape.tokens
    words, attn = tokens_of(view.outline, "decoder"), f"{options(view).layer}.attn"
    first = count - len(cache.keys)

    def rows(found: tuple[Vector, ...], remarks: bool) -> list[Row]:
        made = []
        for place, vector in enumerate(found, first):
            state = "new" if place == count - 1 else "stored"
            title = [words[place], " ", tag("small", say(lang, f"cache.{state}"))]
            is_asked = Cell(attn, (*cache.query.lead, place)) in hidden
            has_share = remarks and cache.shares and not is_asked
            share = number(cache.shares[place - first]) if has_share else None
            made.append(Row(title, vector, share, f"tabs-{state}"))
        return made

    query = Row(say(lang, "cache.query", word=words[count - 1]), cache.query, style="tabs-total")
    fields = {"word": words[count - 1]}
    unpaged = replace(cache.value_dims, size=len(cache.value_dims.labels))  # it follows the keys
    keys = [*rows(cache.keys, True), query]
    return join(
        caption(say(lang, "cache.about", **fields))
        if cache.holds
        else notice(say(lang, "cache.fails", **fields), "bad"),
        tag("h3", say(lang, "cache.keys", step=cache.keys[0].name)),
        vectors(keys, cache.dims, say(lang, "cache.share"), lang, hidden),
        tag("h3", say(lang, "cache.values", step=cache.values[0].name)),
        vectors(rows(cache.values, False), unpaged, "", lang, hidden),
        caption(say(lang, "cache.more", count=first)) if first else None,
        tag("div", _work(count, lang), _sizes(cache.shape, lang), class_="tabs-lists"),
    )


def _work(count: int, lang: Language) -> Markup:
    """Each picture is the scores that a head needs: a row for each query."""
    rows = []
    for phase, computed in (("prefill", count), ("decode", 1)):
        side = min(count, _ROWS)
        cells = (
            tag("rect", x=j, y=i, width=0.86, height=0.86, class_="on" * (side - i <= computed))
            for i in range(side)
            for j in range(i + 1)
        )
        picture = tag("svg", cells, viewBox=f"0 0 {side} {side}", aria_hidden=True)
        scores = sum(range(count - computed + 1, count + 1))
        numbers = (tag("td", f"{each:,}", class_="number") for each in (computed, scores))
        title = tag("th", say(lang, f"cache.{phase}"), scope="row")
        rows.append(tag("tr", title, tag("td", picture), numbers))
    head = (tag("th", say(lang, f"cache.{key}"), scope="col") for key in ("rows", "scores"))
    heading = tag("h3", say(lang, "cache.work", count=count))
    return tag("section", heading, table([tag("td", colspan=2), head], rows, "tabs-work"))


def _sizes(own: Shape, lang: Language) -> Markup:
    def size(shape: Shape, kind: str) -> Markup:
        kv_heads = {"mha": shape.heads, "gqa": shape.kv_heads, "mqa": 1}[kind]
        if kind == "gqa" and kv_heads in (1, shape.heads):
            return tag("td", "—", class_="number")
        factors = (2, shape.layers, kv_heads, shape.d_head, shape.tokens, shape.number_bytes)
        working = tag("span", " × ".join(f"{each:,}" for each in factors), " = ", class_="muted")
        total = f"{math.prod(factors):,}"
        is_used = kv_heads == shape.kv_heads
        return tag("td", working, tag("b", total) if is_used else total, class_="number")

    rows = (
        tag(
            "tr",
            tag("th", say(lang, f"cache.{kind}"), scope="row"),
            (size(shape, kind) for shape in (own, _LLAMA_SHAPE)),
        )
        for kind in ("mha", "gqa", "mqa")
    )
    head = (
        tag("th", say(lang, f"parameters.{name}"), scope="col", class_="number")
        for name in ("current", "llama3")
    )
    return tag(
        "section",
        tag("h3", say(lang, "cache.size")),
        table([tag("td"), head], rows, "tabs-counts"),
        caption(say(lang, "cache.size.about")),
    )


CONTENT = Content(options, request, draw, controls)
