"""Finds the cells and the words that a person names: `attn[0, これ, 2:]`, or `blue`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

from anatomy.core.catalogue import DEFAULT_LANGUAGE, LANGUAGES, Language
from anatomy.core.errors import StepError, TextError
from anatomy.core.glossary import readings
from anatomy.presets.preset import Tokenizer
from anatomy.runtime.run import Run

Key = tuple[int | slice, ...]  # for the first axes of an array

_PART = re.compile(r""""[^"]+"|'[^']+'|「[^」]+」(?=[\s,、\])]|$)|“[^”]+”|[^\s,、()\[\]]+""")
_NUMBER = r"-?[0-9]{1,9}"


def parse(run: Run, typed: str) -> tuple[str, Key]:
    """A name and its indices. `attn 0 0 3`, `attn 0,0,3` and `attn[0, これ, 花]` are alike."""
    typed = unicodedata.normalize("NFKC", typed).replace("−", "-")
    name, *parts = _PART.findall(typed) or [typed]
    key: list[int | slice] = []
    for part in parts:
        if re.fullmatch(_NUMBER, part):
            key.append(int(part))
        elif ends := re.fullmatch(f"({_NUMBER})?:({_NUMBER})?", part):
            key.append(slice(*(None if end is None else int(end) for end in ends.groups())))
        else:
            try:
                key.append(_labelled(run, name, key, part[1:-1] if part[0] in "\"'「“" else part))
            except StepError as error:
                raise StepError("error.cli.index", index=typed, cause=error.phrase) from None
    while key[-1:] == [slice(None)]:
        key.pop()
    return name, tuple(key)


def _labelled(run: Run, name: str, before: Sequence[int | slice], label: str) -> int:
    shape, axis = run.shape(name), len(before)
    if axis >= len(shape):
        raise StepError("course.error.axes", given=axis + 1, shape=list(shape))
    # A column's label depends on its head, which is unknown (-1) if several are taken.
    pairs = zip(before, shape[:-2], strict=False)
    lead = tuple(at % size if isinstance(at, int) else -1 for at, size in pairs)
    return find_label(label, range(shape[axis]), partial(run.labels, name, axis, lead=lead))


def find_label(
    label: str, among: Sequence[int], labels: Callable[[Language], Sequence[str]]
) -> int:
    """Where in `among` the one place with this label is. `猫#2` is the second 猫."""
    word, mark, nth = label.rpartition("#")
    is_numbered = bool(word and mark) and nth.isdecimal()
    found = _matching(plain(word if is_numbered else label), among, labels)
    if is_numbered:
        found = found[int(nth) - 1 : int(nth)]
    if len(found) != 1:
        raise StepError("course.error.twice" if found else "course.error.label", label=label)
    return found[0]


def _matching(
    word: str, among: Sequence[int], labels: Callable[[Language], Sequence[str]]
) -> list[int]:
    for names in map(labels, LANGUAGES):
        if found := [i for i, n in enumerate(among) if names and plain(names[n]) == word]:
            return found
    names = labels(DEFAULT_LANGUAGE)
    return [i for i, n in enumerate(among) if names and word in _spellings(names[n])]


def _spellings(label: str) -> tuple[str, ...]:
    """A checkpoint's `␣blue` is also `blue`, and a Japanese word its kana and romaji."""
    return (label.removeprefix("␣"), *readings(label))


def plain(word: str) -> str:
    """Quotation marks within a label are optional: `はの前` finds `「は」の前`."""
    return re.sub("「(.+?)」", r"\1", unicodedata.normalize("NFKC", word))


def word_id(tokenizer: Tokenizer, word: str) -> int:
    """A word as it would be after a space, or else the token with that very label."""
    word = word.strip() or word.replace(" ", "␣")  # a space alone is a token of GPT-2
    is_label = word in tokenizer.vocabulary
    if is_label and not word[:1].isalnum():  # punctuation, or a token such as <end>
        return tokenizer.vocabulary.index(word)
    framed = tokenizer.encode(f" {word}")
    ids = [each for each in framed if tokenizer.decode([each])]  # without start and end tokens
    # An unknown piece decodes to nothing too, and must not be dropped in silence.
    spelling = tokenizer.decode(ids).strip()
    if len(ids) == 1 and spelling and tokenizer.encode(f" {spelling}") == framed:
        return ids[0]
    if is_label:
        return tokenizer.vocabulary.index(word)
    if len(ids) < 2:
        raise TextError("analysis.error.word", word=word)
    pieces = " | ".join(tokenizer.labels(ids))
    raise TextError("analysis.error.pieces", word=word, count=len(ids), pieces=pieces)
