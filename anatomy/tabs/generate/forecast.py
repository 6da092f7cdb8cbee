"""Computes the next token's probabilities, the steps that led to them, and the token itself."""

from dataclasses import dataclass

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.errors import CodeError, SettingError
from anatomy.core.types import Design, Setup
from anatomy.engine.cache import model_of, run_of, text_of
from anatomy.runtime import sampling
from anatomy.runtime.cells import word_id
from anatomy.runtime.run import Run
from anatomy.runtime.sampling import Draw, Stop
from anatomy.tabs.shared.vectors import Score

BARS = 10
_WIDE = 0.005  # a narrower stretch could not be seen


@dataclass(frozen=True)
class Bar:
    score: Score
    values: tuple[float, ...]  # in each of the forecast's steps


@dataclass(frozen=True)
class Stretch:
    """A word's part of the line from 0 to 1."""

    word: str
    start: float
    stop: float


@dataclass(frozen=True)
class Forecast:
    """What may come next after a decoder's text."""

    prompt: tuple[str, ...]
    generated: tuple[str, ...]
    text: str  # of the generated tokens
    stop: Stop | None
    steps: tuple[str, ...]  # those on the way from the logits to the probabilities
    whole: tuple[str, ...]  # those of them that hold whole numbers
    final: str  # the step that holds the probabilities; "" where the code names none
    is_edited: bool  # the code is, so a step may no longer be what its name suggests
    bars: tuple[Bar, ...]
    others: int  # words without a bar
    others_share: float
    stretches: tuple[Stretch, ...]  # the wide ones, and the one that is drawn
    draw: Draw | None
    problem: str  # why there is no draw


@dataclass(frozen=True)
class Pick:
    """A generated token, with its probability at the time."""

    score: Score
    number: float | None  # the random number; None for a choice by hand
    stop: Stop | None  # why nothing can follow it


def next_token(setup: Setup, seed: int, lang: Language) -> Forecast:
    return forecast(run_of(setup), len(setup.generated), seed, lang)


def forecast(run: Run, generated: int, seed: int, lang: Language) -> Forecast:
    """What may follow the decoder's text, whose last `generated` tokens are not the prompt's."""
    preset = run.model.preset
    tokenizer = sampling.decoder_tokenizer(preset)
    words, ids = tokenizer.vocabulary, run.ids["decoder"]
    probs = np.asarray(run.next_probs)
    sampling.check_shape(probs, len(words))

    steps = [
        name
        for name in run.steps
        if run.shape(name) == probs.shape and "next_token" in run.entry(name).functions
    ]
    final = next((s for s in reversed(steps) if np.array_equal(run[s], probs, equal_nan=True)), "")
    before = [step for step in steps if step != final]
    arrays = [run[step] for step in before]
    # Words that were cut stay in the order of their logits.
    order = np.lexsort([-1.0 * array for array in (*arrays[:1], probs)])
    bars = tuple(
        Bar(Score(each, words[each], float(probs[each])), tuple(float(a[each]) for a in arrays))
        for each in order[:BARS].tolist()
    )

    draw, problem, stretches = None, "", []
    try:
        edges = sampling.stretches(probs, len(words))
    except CodeError as error:
        problem = error.message(lang)
    else:
        draw = sampling.draw(edges, seed, len(ids))
        for each in sorted({draw.id, *np.flatnonzero(probs >= _WIDE).tolist()}):
            stretches.append(Stretch(words[each], float(edges[each]), float(edges[each + 1])))

    labels, cut = tokenizer.labels(ids), len(ids) - generated
    return Forecast(
        prompt=tuple(labels[:cut]),
        generated=tuple(labels[cut:]),
        text=tokenizer.decode(ids if "encoder" in run.ids else ids[cut:]),  # a whole translation
        stop=sampling.stopped(preset, len(ids), tuple(ids[cut:])),
        steps=tuple(before),
        whole=tuple(step for step in before if run[step].dtype.kind in "iub"),
        final=final,
        is_edited=run.model.is_edited or any(each.step in steps for each in run.interventions),
        bars=bars,
        others=len(order[BARS:]),
        others_share=float(probs[order[BARS:]].sum()),
        stretches=tuple(stretches),
        draw=draw,
        problem=problem,
    )


def pick(setup: Setup, seed: int, chosen: int | None, shown: bool) -> Pick:
    """The token that follows: drawn, or `chosen` by hand.

    A setup that is `shown` has been run already. Any other is run untraced, which is quicker.
    """
    model = model_of(setup.design)
    tokenizer = sampling.decoder_tokenizer(model.preset)
    words = len(tokenizer.vocabulary)
    prompt = model.encode(text_of(setup), setup.target)
    ids = [*prompt["decoder"], *setup.generated]
    if stop := sampling.stopped(model.preset, len(ids), setup.generated):
        raise SettingError(f"generate.stop.{stop}", limit=model.preset.max_tokens)

    if shown:
        probs = np.asarray(run_of(setup).next_probs)
    else:
        probs = model.next_probs({**prompt, "decoder": ids}, setup.sampling, continues=True)
    sampling.check_shape(probs, words)
    number = None
    if chosen is None:
        draw = sampling.draw(sampling.stretches(probs, words), seed, len(ids))
        chosen, number = draw.id, draw.number
    sampling.check_whole("id", chosen, least=0, most=words - 1)
    score = Score(chosen, tokenizer.labels([*ids, chosen])[-1], float(probs[chosen]))
    return Pick(score, number, sampling.stopped(model.preset, len(ids) + 1, (chosen,)))


def find_word(design: Design, word: str) -> int:
    return word_id(sampling.decoder_tokenizer(model_of(design).preset), word)
