"""Splits an attention layer's output into what each head contributes."""

from dataclasses import dataclass
from typing import NamedTuple

from anatomy.core.catalogue import DEFAULT_LANGUAGE, Language, say
from anatomy.core.errors import StepError
from anatomy.core.names import shorten
from anatomy.core.types import Board, Setup
from anatomy.engine.cache import run_of
from anatomy.numerics.rounding import compare
from anatomy.render.markup import Markup, join
from anatomy.runtime.experiments.heads import AttentionSteps, layers, updates
from anatomy.runtime.run import Run
from anatomy.tabs.boards import Wanted
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.attention import chosen_layer, layer_selector, layers_of, stack_of
from anatomy.tabs.shared.controls import control_row
from anatomy.tabs.shared.markup import caption, notice, step_link
from anatomy.tabs.shared.tokens import chosen_token, token_at, token_selector
from anatomy.tabs.shared.vector_table import Row, scores, vectors
from anatomy.tabs.shared.vectors import Dims, Score, Vector, abridge, best, dims_of, row_of
from anatomy.trace.terms import Symbolic


class HeadsOptions(NamedTuple):
    layer: str
    token: int
    first_dim: int


@dataclass(frozen=True)
class Head:
    update: Vector
    attends: Score | None  # the token that it gives most attention; `id` is that token's place


@dataclass(frozen=True)
class Heads:
    word: str
    dims: Dims
    values_name: str  # of each head's weighted sum of values
    attention_step: str
    heads: tuple[Head, ...]
    bias: Vector | None
    total: Vector
    output: Vector
    gap: float
    holds: bool


def options(view: View) -> HeadsOptions:
    layer = chosen_layer(view, layers_of(view.outline))
    return HeadsOptions(layer, chosen_token(view, stack_of(layer)), view.whole("dims"))


def request(setup: Setup, chosen: HeadsOptions, lang: Language) -> Heads:
    return split(run_of(setup), *chosen, lang)


def split(
    run: Run, layer: str, token: int, first_dim: int = 0, lang: Language = DEFAULT_LANGUAGE
) -> Heads:
    """Each head's values times its own rows of W_O, in a layer such as "decoder.1.cross"."""
    word, found = token_at(run, stack_of(layer), token), _layer(run, layer)
    every, total = _steps(run, found)
    output, own = found.output, every.node.cells[:, token]
    biases = [run[found.bias]] if found.bias else []
    gap, holds = compare([*own, *biases], run[output][token])

    dims = dims_of(run, output, first_dim, lang)
    heads = []
    for head, update in enumerate(own):
        most: tuple[Score, ...] = ()
        if attention := found.attention:
            most = best(run[attention][head, token], run.labels(attention, 2, lang), 1)
        vector = abridge(update, dims, every.node.name, (head, token))
        heads.append(Head(vector, most[0] if most else None))
    return Heads(
        word=word,
        dims=dims,
        values_name=shorten(found.values, run.steps),
        attention_step=found.attention,
        heads=tuple(heads),
        bias=row_of(run, found.bias, dims) if found.bias else None,
        total=abridge(total.node.cells[token], dims, total.node.name, (token,)),
        output=row_of(run, output, dims, token),
        gap=gap,
        holds=holds,
    )


def _layer(run: Run, layer: str) -> AttentionSteps:
    output = f"{layer}.Y"
    if output not in run.steps or f"{layer}.W_O" not in run.model.preset.weights:
        raise StepError("heads.error.no_output", step=output)
    found = next((each for each in layers(run) if each.output == output), None)
    if found is None or run.shape(output)[0] != len(run.ids[stack_of(layer)]):
        raise StepError("heads.error.no_values", step=output)
    return found


def _steps(run: Run, layer: AttentionSteps) -> tuple[Symbolic, Symbolic]:
    path = f"heads.{shorten(layer.output, run.steps)}"
    each = updates(run, layer).as_step(f"{path}.update", "h", "i", "d")
    total = each.reduced("sum", [0], keep=False)
    total = total + run.symbolic(layer.bias) if layer.bias else total
    return each, total.as_step(f"{path}.total", "i", "d")


def board(setup: Setup, chosen: HeadsOptions, wanted: Wanted) -> Board:
    run = run_of(setup)
    return wanted.board(run, *_steps(run, _layer(run, chosen.layer)))


def controls(view: View) -> Markup:
    layer = layer_selector(view, layers_of(view.outline))
    return control_row(layer, token_selector(view, stack_of(options(view).layer)))


def draw(heads: Heads, view: View) -> Markup:
    lang, hidden = view.lang, view.hidden
    asked = any(cell.step == heads.attention_step for cell in hidden)
    rows = [
        Row(
            say(lang, "heads.head", head=n),
            head.update,
            scores([head.attends]) if head.attends and not asked else None,
        )
        for n, head in enumerate(heads.heads)
    ]
    if heads.bias:
        rows.append(Row(step_link(heads.bias.step, heads.bias.name), heads.bias))
    if not any(cell.step == heads.output.step for cell in hidden):
        rows.append(Row(say(lang, "heads.total"), heads.total, style="tabs-total"))
    rows.append(Row(step_link(heads.output.step, heads.output.name), heads.output))

    verdict = "fails" if not heads.holds else "holds_with_bias" if heads.bias else "holds"
    fields = {"step": heads.output.name, "size": heads.dims.size, "gap": f"{heads.gap:.2g}"}
    return join(
        notice(say(lang, f"heads.{verdict}", **fields), "good" if heads.holds else "bad"),
        vectors(rows, heads.dims, say(lang, "heads.attends"), lang, hidden),
        caption(say(lang, "heads.about", values=heads.values_name, word=heads.word)),
    )


CONTENT = Content(options, request, draw, controls, board)
