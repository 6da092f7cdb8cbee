"""The corpora that come with the package."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from anatomy.core.phrase import said
from anatomy.core.types import Family
from anatomy.training.corpus import Corpus, Text
from anatomy.training.grammars import english, japanese
from anatomy.training.plan import ModelSizes, Plan, Start, check_choice

HELD_OUT = 0.1
_LETTERS = "ABCDEFGHIJKL"
_PERIODS = range(3, 9)
_PATTERN_LENGTH = 14
_PATTERNS = 8000


def _grammar(family: Family, chances: Mapping[str, float]) -> Corpus:
    texts = {Text(tuple(sentence.split())): chance for sentence, chance in chances.items()}
    return Corpus(family, texts, is_complete=True).holding_out(HELD_OUT)


def _patterns() -> Corpus:
    """Repeated runs of distinct letters. Only the first repeat shows how long a run is."""
    generator = random.Random(0)
    texts = {}
    for _ in range(_PATTERNS):
        letters = generator.sample(_LETTERS, generator.choice(_PERIODS))
        words = tuple(letters * _PATTERN_LENGTH)[:_PATTERN_LENGTH]
        texts[Text(words, cue=len(letters) + 1)] = 1.0
    return Corpus("decoder", texts, ends=False, is_complete=True).holding_out(HELD_OUT)


def _translation() -> Corpus:
    pairs, unseen = japanese.translations(), set(japanese.held_out())
    seen: dict[Text, float] = {}
    held_out: dict[Text, float] = {}
    for ja, chance in japanese.chances().items():
        text = Text(tuple(ja.split()), tuple(pairs[ja].split()))
        (held_out if ja in unseen else seen)[text] = chance**0.5  # long ones need practice too
    return Corpus("encoder-decoder", seen, held_out, is_complete=True)


_TASKS: dict[str, Callable[[], Corpus]] = {
    "japanese": lambda: _grammar("decoder", japanese.chances()),
    "english": lambda: _grammar("decoder", english.chances()),
    "patterns": _patterns,
    "translation": _translation,
    "japanese-masked": lambda: _grammar("encoder", japanese.chances()),
    "english-masked": lambda: _grammar("encoder", english.chances()),
}
NAMES = tuple(_TASKS)
_STEPS = {"patterns": 800, "translation": 1000}


def usual_plan(task: str, sizes: ModelSizes, start: Start) -> Plan:
    """What a task takes, for a model of these sizes."""
    plan = Plan(_STEPS.get(task, Plan.steps), start=start)
    if task != "patterns" or start == "present":
        return plan
    # An induction head takes two blocks, and room for each letter and for the one before it.
    width = sizes.d_model or 1
    wide_enough = width * math.ceil(2 * len(_LETTERS) / width)
    return replace(plan, sizes=ModelSizes(d_model=wide_enough, blocks=max(2, sizes.blocks or 0)))


@cache
def corpus(task: str) -> Corpus:
    check_choice("task", task, NAMES)
    return replace(_TASKS[task](), title=said(f"training.task.{task}"))
