"""Chooses an attention layer, and finds its queries, keys and values in the trace."""

from collections.abc import Sequence

from anatomy.core.catalogue import say
from anatomy.core.types import Outline, Stack
from anatomy.render.markup import Markup
from anatomy.runtime.run import Run
from anatomy.tabs.content import View
from anatomy.tabs.shared.controls import selector


def layers_of(outline: Outline) -> list[str]:
    return [w.name.removesuffix(".W_O") for w in outline.weights if w.name.endswith(".W_O")]


def self_attentions(outline: Outline) -> list[str]:
    return [layer for layer in layers_of(outline) if not layer.endswith(".cross")]


def stack_of(layer: str) -> Stack:
    return "decoder" if layer.startswith("decoder") else "encoder"


def chosen_layer(view: View, layers: Sequence[str]) -> str:
    layer = view.keys.get("layer", "")
    return layer if layer in layers else next(iter(layers), "")


def layer_selector(view: View, layers: Sequence[str]) -> Markup:
    options = ((name, name) for name in layers)
    return selector(say(view.lang, "analysis.layer"), "layer", options, chosen_layer(view, layers))


def made_from(run: Run, layer: str, weight: str) -> list[str]:
    """The layer's [head, token, column] steps that come from just one of W_Q, W_K and W_V."""
    origins = {f"{layer}.{name}": {name} for name in ("W_Q", "W_K", "W_V")}
    steps = [step for step in run.steps if step.rpartition(".")[0] == layer]
    for step in steps:
        origins[step] = {name for read in run.entry(step).reads for name in origins.get(read, ())}
    length = (len(run.ids[stack_of(layer)]),)
    return [s for s in steps if origins[s] == {weight} and run.shape(s)[1:-1] == length]
