"""The texts to learn from, read from sentences as people type or save them."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, get_args

from anatomy.core.errors import SettingError, TextError
from anatomy.core.phrase import Phrase
from anatomy.core.types import Family
from anatomy.presets.checks import MAX_WORD_LENGTH
from anatomy.presets.preset import Preset, Tokenizer
from anatomy.presets.word_tokenizer import MAX_TOKENS, SPACE, normalise
from anatomy.training.plan import Unit, check_choice

Sentences = str | Iterable[str | Sequence[str]]  # lines, sentences, or pairs of them

START, END, MASK = "<start>", "<end>", "<mask>"
MAX_CHARACTERS = 500_000
MAX_LENGTH = MAX_TOKENS - 2  # which leaves room for a start and an end

_MARKS = "。、「」『』.,!?:;\"'“”‘’()"
# A mark is a word of its own, except inside one such as don't or 3.5.
_WORD = re.compile(f"[{_MARKS}]|[^\\s{_MARKS}]+(?:[.'’][^\\s{_MARKS}]+)*")
_TRANSLATES_TO = re.compile(r"\s*(?:\t|→|⇒|[-=]>)\s*")


@dataclass(frozen=True)
class Text:
    words: tuple[str, ...]
    translation: tuple[str, ...] = ()
    cue: int = field(default=1, compare=False)  # how many words a sample is given to start from


@dataclass(frozen=True)
class Corpus:
    """Each text comes with how often it is said. No text is both seen and held out."""

    family: Family
    seen: Mapping[Text, float]
    held_out: Mapping[Text, float] = field(default_factory=dict)
    title: Phrase = field(default_factory=Phrase)
    by: Unit = "words"
    ends: bool = True  # whether a decoder's texts stop at <end>, or could go on for ever
    is_complete: bool = False  # whether every other sentence is wrong

    def typed(self, words: Sequence[str]) -> str:
        return " ".join(words) if self.by == "words" else "".join(words).replace(SPACE, " ")

    def examples(self, count: int) -> list[Text]:
        """Common texts, held out where there are any, that start differently as far as they can."""
        texts = self.held_out or self.seen
        starts: Counter[tuple[str, ...]] = Counter()

        def turn(text: Text) -> int:
            starts[text.words[: text.cue]] += 1
            return starts[text.words[: text.cue]]

        return sorted(sorted(texts, key=lambda text: -texts[text]), key=turn)[:count]

    def holding_out(self, share: float) -> "Corpus":
        """The same texts are chosen for every seed, so that trainings can be compared."""
        if not (isinstance(share, Real) and 0 <= share <= 0.5):
            raise SettingError("training.error.held_out", value=repr(share))
        texts = list(self.seen)
        chosen = set(random.Random(0).sample(texts, int(share * len(texts))))
        return replace(
            self,
            seen={text: self.seen[text] for text in texts if text not in chosen},
            held_out={text: self.seen[text] for text in texts if text in chosen},
        )


def read(sentences: Sentences, by: Unit, family: Family, like: Preset) -> Corpus:
    """One sentence to a line. `like` lends its words to Japanese that is written without spaces."""
    check_choice("by", by, get_args(Unit))
    known = like.input_tokenizer
    counts: Counter[Text] = Counter()
    for number, line in enumerate(_lines(sentences), 1):
        if line := normalise(line).strip():
            sides = _TRANSLATES_TO.split(line) if family == "encoder-decoder" else [line]
            if family == "encoder-decoder" and (len(sides) != 2 or not all(sides)):
                raise TextError("training.error.pair", number=number)
            source, *target = (_checked(_split(side, by, known), number) for side in sides)
            counts[Text(source, *target)] += 1  # type: ignore[arg-type]
    if not counts:
        raise TextError("training.error.empty")
    unspaced = [text for text in counts if len(text.words[0]) > 5 and not text.words[0].isascii()]
    if by == "words" and 2 * sum(map(_is_one_phrase, unspaced)) > len(counts):
        raise TextError("training.error.unspaced", text=unspaced[0].words[0])
    return Corpus(family, counts, by=by)


def _lines(sentences: Sentences) -> list[str]:
    items = [sentences] if isinstance(sentences, str | bytes) else sentences
    lines: list[str] = []
    size = 0
    for item in items if isinstance(items, Iterable) else [items]:
        sides: Sequence[Any] = item if isinstance(item, tuple | list) else [item]
        for side in sides:
            if not isinstance(side, str):
                raise TextError("error.not_text", kind=type(side).__name__)
        size += sum(map(len, sides)) + 1
        if size > MAX_CHARACTERS + 1:
            raise TextError("training.error.large", most=f"{MAX_CHARACTERS:,}")
        lines += "\t".join(sides).splitlines() or [""]
    return lines


def _split(line: str, by: Unit, known: Tokenizer) -> list[str]:
    line = line.removeprefix(START).removesuffix(END).strip()
    if by == "characters":
        return list(SPACE.join(line.split()))
    if not line.isascii() and len(line.split()) == 1:
        with suppress(TextError):
            labels = known.labels(known.encode(line))
            if line.rstrip(_MARKS) == "".join(labels):
                return [*labels, *line[len("".join(labels)) :]]
    return _WORD.findall(line)


def _checked(words: list[str], number: int) -> tuple[str, ...]:
    if not 1 <= len(words) <= MAX_LENGTH:
        raise TextError("training.error.long", number=number, count=len(words), most=MAX_LENGTH)
    for word in words:
        if len(word) > MAX_WORD_LENGTH:
            shown = word[:MAX_WORD_LENGTH]
            raise TextError("training.error.word", number=number, word=shown, most=MAX_WORD_LENGTH)
        if not word.isprintable():
            code = next(f"U+{ord(sign):04X}" for sign in word if not sign.isprintable())
            raise TextError("training.error.control", number=number, code=code)
    return tuple(words)


def _is_one_phrase(text: Text) -> bool:
    """Whether only punctuation parts its words."""
    pairs = zip(text.words, text.words[1:], strict=False)
    return all(one in _MARKS or other in _MARKS for one, other in pairs)
