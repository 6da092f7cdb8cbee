"""The two kinds of value that an expression has: numbers, and places along an axis."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from anatomy.core.catalogue import DEFAULT_LANGUAGE, LANGUAGES, Language, say
from anatomy.core.errors import FormatError, StepError
from anatomy.core.phrase import Phrase
from anatomy.runtime.cells import find_label, plain

MOST_PRINTED = 32
MOST_PLACES = 512


@dataclass(frozen=True)
class AxisPlace:
    """A token, dim or neuron. A quoted word is a place that has no number yet."""

    number: int | None
    label: Phrase
    axis: str = ""  # places with the same `axis` compare by number, others by label

    def text(self, lang: Language) -> str:
        return self.label.text(lang) or str(self.number)

    def matches(self, other: "AxisPlace") -> bool:
        labels, others = (set(map(plain, p.label.values())) for p in (self, other))
        if labels and others and not (self.axis and self.axis == other.axis):
            return bool(labels & others)
        return self.number == other.number


@dataclass(frozen=True)
class Places:
    items: tuple[AxisPlace, ...]


@dataclass(frozen=True, eq=False)
class Ruler:
    """Maps positions along an axis of a value to the original axis's indices and labels."""

    numbers: Sequence[int]
    # Both are found only when asked for: that takes longer than the run.
    labels: Callable[[Language], Sequence[str]] = lambda lang: ()
    axis: Callable[[], str] = str

    def places(self, positions: Sequence[int]) -> Places:
        if len(positions) > MOST_PLACES:
            raise FormatError("course.error.cost")
        labels = {lang: found for lang in LANGUAGES if (found := self.labels(lang))}
        numbers, axis = (self.numbers[position] for position in positions), self.axis()
        return Places(
            tuple(
                AxisPlace(n, Phrase(**{lang: each[n] for lang, each in labels.items()}), axis)
                for n in numbers
            )
        )

    def position(self, place: AxisPlace) -> int:
        label = place.label.text()
        is_ours = place.axis == self.axis() or not label or not any(self.labels(DEFAULT_LANGUAGE))
        if place.number is None or not is_ours:
            return find_label(label, self.numbers, self.labels)
        if place.number not in self.numbers:
            raise StepError("course.error.label", label=place.text(DEFAULT_LANGUAGE))
        return self.numbers.index(place.number)


@dataclass(frozen=True, eq=False)
class Numbers:
    """Numbers or truths, with a ruler for each axis."""

    array: np.ndarray
    rulers: tuple[Ruler, ...]
    is_whole: bool = False  # a count, printed without decimals

    @property
    def is_truth(self) -> bool:
        return self.array.dtype == np.bool_


Value = Numbers | Places


def word(text: str) -> Places:
    return Places((AxisPlace(None, Phrase(text)),))


def numbers(array: object, like: Sequence[Numbers] = (), is_whole: bool = False) -> Numbers:
    """Wraps a result, with the rulers of the first of `like` that has the same shape."""
    array = np.asarray(array)
    same = (each.rulers for each in like if each.array.shape == array.shape)
    return Numbers(array, next(same, tuple(Ruler(range(n)) for n in array.shape)), is_whole)


def as_numbers(value: Value) -> Numbers:
    """Places count as their numbers, so `i + 1` is the next token."""
    if isinstance(value, Numbers):
        return value
    for place in value.items:
        if place.number is None:
            raise FormatError("course.error.not_number", word=place.text(DEFAULT_LANGUAGE))
    array = np.array([place.number for place in value.items], dtype=float)
    return numbers(array[0] if len(array) == 1 else array, is_whole=True)


def as_places(value: Value) -> Places:
    if isinstance(value, Places):
        return value
    if value.array.size > MOST_PLACES:
        raise FormatError("course.error.cost")
    return Places(tuple(AxisPlace(as_whole(numbers(n)), Phrase()) for n in value.array.flat))


def as_whole(value: Value) -> int:
    array = as_numbers(value).array
    if array.ndim or not float(array).is_integer():
        raise FormatError("course.error.not_whole")
    return int(array)


def holds(value: Value) -> bool:
    """Whether a claim is true in every cell. A claim about no cells is false."""
    if not (isinstance(value, Numbers) and value.is_truth):
        raise FormatError("course.error.not_claim")
    return bool(value.array.size and value.array.all())


def printed(value: Value, lang: Language, digits: int | None = None, percent: bool = False) -> str:
    size = len(value.items) if isinstance(value, Places) else value.array.size
    if size > MOST_PRINTED:
        raise FormatError("course.error.too_many", count=size, limit=MOST_PRINTED)
    if isinstance(value, Places):
        return say(lang, "course.list_separator").join(p.text(lang) for p in value.items) or "∅"
    if digits is None:
        digits = 0 if value.is_whole or percent else 3
    texts = [_decimal(float(x), digits, percent) for x in value.array.flat]
    return f"[{', '.join(texts)}]" if value.array.ndim else texts[0]


def table(value: Numbers, lang: Language) -> tuple[tuple[str, ...], ...]:
    """A few cells as text. The first row and column hold each place's number and label."""
    if value.array.ndim > 2 or value.array.size > MOST_PRINTED:
        return ()
    names = [
        [f"{p.number} {p.label.text(lang)}" for p in ruler.places(range(len(ruler.numbers))).items]
        for ruler in value.rulers
    ]
    rows, columns = [[""], [""], *names][-2:]
    cells = ([_decimal(float(x), 3, False) for x in row] for row in np.atleast_2d(value.array))
    return ("", *columns), *((name, *row) for name, row in zip(rows, cells, strict=True))


def _decimal(value: float, digits: int, percent: bool) -> str:
    if math.isnan(value):
        return "NaN"
    # Commas only from five digits on, where they cannot be taken for a list's or a decimal comma.
    shape = f"z{',' if abs(value) >= 10_000 else ''}.{digits}{'%' if percent else 'f'}"
    return format(value, shape).replace("-", "−").replace("inf", "∞")
