"""Requests for a preset's design notes, and for what its neurons respond to."""

from functools import lru_cache

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.phrase import Phrase
from anatomy.core.types import Cell, Design, Setup
from anatomy.engine.cache import model_of, run_of, text_of
from anatomy.render.neuron import Firing, Neuron, Part
from anatomy.runtime.passes import holding
from anatomy.runtime.run import Run
from anatomy.runtime.sampling import decoder_tokenizer

_STRONGEST = 8


def part_at(design: Design, axis: str, place: int, lang: Language) -> Part:
    """What the preset calls a place along an axis, and what it says that it is for."""
    preset = model_of(design).preset
    label, purpose = (each.get(axis, ()) for each in (preset.labels, preset.purposes))
    return Part(place, _text(label, place, lang), _text(purpose, place, lang))


def neuron(setup: Setup, cell: Cell, lang: Language, measure: bool) -> Neuron | None:
    """The neuron that a cell belongs to, if any. `measure` runs every sample sentence."""
    axes = holding(run_of(setup), cell.step).axes(cell.step)
    found = [(a.meaning, at) for a, at in zip(axes, cell.index, strict=True) if a.kind == "neuron"]
    if not found:
        return None
    axis, place = found[-1]
    part = part_at(setup.design, axis, place, lang)
    if not measure:
        return Neuron(part, setup.design.is_edited, None)
    expert = [at for a, at in zip(axes, cell.index, strict=True) if a.kind == "expert"]
    firings = [
        Firing(tokens, at, float(value))
        for tokens, values in _activations(setup.design).get(axis, ())
        if values.ndim == 2 + len(expert)
        for at, value in enumerate(values[tuple(expert)][:, place])
        if value >= 0.0005
    ]
    strongest = sorted(firings, key=lambda each: -each.value)[:_STRONGEST]
    return Neuron(part, setup.design.is_edited, tuple(strongest))


def translation(setup: Setup) -> tuple[str, bool]:
    """An encoder-decoder's own most likely target, and whether it ended within the context."""
    model = model_of(setup.design)
    limit, tokenizer = model.preset.max_tokens, decoder_tokenizer(model.preset)
    written = model.generate(text_of(setup), limit, temperature=0)
    ids = written.ids
    while len(tokenizer.encode(tokenizer.decode(ids))) > limit:  # as text it may need more tokens
        ids = ids[:-1]
    return tokenizer.decode(ids), written.stop == "end" and ids == written.ids


def _text(phrases: tuple[Phrase, ...], place: int, lang: Language) -> str:
    return phrases[place].text(lang) if place < len(phrases) else ""


@lru_cache(maxsize=2)
def _activations(design: Design) -> dict[str, list[tuple[tuple[str, ...], np.ndarray]]]:
    """For each FFN and sample sentence: the tokens, and their activations [expert, token, neuron].

    An FFN that is no mixture has no axis of experts.
    """
    model = model_of(design)
    found: dict[str, list[tuple[tuple[str, ...], np.ndarray]]] = {}
    for text in model.preset.sentences:
        translates = model.preset.family == "encoder-decoder"
        run = model.run(text, model.generate(text, temperature=0).text if translates else "")
        for axis, step in _last_neuron_steps(run).items():
            is_target = translates and step.startswith("decoder")
            tokens = tuple(run.target_tokens if is_target else run.tokens)
            found.setdefault(axis, []).append((tokens, np.array(run[step])))
    return found


def _last_neuron_steps(run: Run) -> dict[str, str]:
    every = ((step, run.axes(step)) for step in run.steps)
    return {
        axes[-1].meaning: step
        for step, axes in every
        if [axis.kind for axis in axes] in (["token", "neuron"], ["expert", "token", "neuron"])
    }
