"""The forward passes that benchmarks/checkpoints.py times. This file runs in the browser."""

import itertools
import time
from collections.abc import Callable

import numpy as np

from anatomy.core.types import Design, Setup
from anatomy.engine.cache import model_of, run_of
from anatomy.tabs.generate import forecast

DESIGN = Design("distilbert/distilgpt2")
FURTHER = 7

model = model_of(DESIGN)
tokenizer = model.preset.tokenizers["decoder"]
# Each prompt has words of its own, so that a first pass finds nothing to reuse.
words = (word[1:] for word in tokenizer.vocabulary if word[0] == "␣" and word[1:].isalpha())
words = (word for word in words if word.isascii() and len(word) > 3)


def prompt(length: int) -> str:
    return "".join(f" {word}" for word in itertools.islice(words, length))


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def ours(length: int) -> list[float]:
    """A traced first pass with every logit read; a further token; and that traced."""
    text, generated = prompt(length), []
    assert len(tokenizer.encode(text)) == length

    def extend(shown: bool) -> None:
        setup = Setup(DESIGN, text, generated=tuple(generated))
        generated.append(forecast.pick(setup, 0, 1000 + len(generated), shown).score.id)

    first = timed(lambda: run_of(Setup(DESIGN, text))["logits"])
    extend(shown=True)
    further = [[timed(lambda s=s: extend(s)) for _ in range(FURTHER)] for s in (False, True)]
    return [first, *(float(np.median(times)) for times in further)]


def plain(length: int) -> float:
    """An untraced pass."""
    ids = model.encode(prompt(length))
    return timed(lambda: model.plain_results(ids))


def last_logits(ids: list[int]) -> list[float]:
    return model.run_ids({"decoder": list(ids)})["logits"][-1].tolist()
