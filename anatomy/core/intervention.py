"""A change by hand to some cells of a step, as plain data that is stored with a design."""

import base64
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import FormatError

MOST_INTERVENTIONS = 500  # in one design
MOST_VALUES = 200_000  # stored by all of them together
TIMES = " × "  # between a direction's factor and its words
_LISTED = 4  # values
_LONGEST = 60  # characters


@dataclass(frozen=True)
class AxisSpan:
    """The places that are changed along one axis, and what that axis was when they were chosen."""

    letter: str
    size: int
    start: int = 0
    stop: int | None = None  # None reaches the end, however long the text becomes
    meaning: str = ""  # as in `Axis`
    names: tuple[str, ...] = ()  # of those places: the change holds only while they keep them
    label: str = ""  # the word to write for a single place

    @property
    def places(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def is_whole(self) -> bool:
        return (self.start, self.stop) == (0, None)

    @property
    def is_of_tokens(self) -> bool:
        return self.meaning.endswith(".token")

    def coincides(self, earlier: "AxisSpan") -> bool:
        """Whether they are the same places of the axis as it is now, with the same words."""
        ends = {(span.start, span.stop or self.size) for span in (self, earlier)}
        return len(ends) == 1 and len({self.names, earlier.names} - {()}) < 2

    def __str__(self) -> str:
        if self.stop == self.start + 1:
            return self.label or str(self.start)
        return f"{self.start or ''}:{self.stop or ''}"


@dataclass(frozen=True)
class Values:
    """An array that can be hashed. An axis of length one stands for all of a span's places."""

    shape: tuple[int, ...]
    dtype: Literal["<f4", "<f8"]
    data: str  # base64

    @staticmethod
    def of(array: np.ndarray) -> "Values":
        dtype: Literal["<f4", "<f8"] = "<f4" if array.dtype == np.float32 else "<f8"
        return Values(array.shape, dtype, base64.b64encode(array.astype(dtype).tobytes()).decode())

    @cached_property
    def array(self) -> np.ndarray:
        return np.frombuffer(base64.b64decode(self.data), self.dtype).reshape(self.shape)


@dataclass(frozen=True)
class Intervention:
    step: str  # in full
    spans: tuple[AxisSpan, ...]  # one for each axis
    how: Literal["set", "add", "mean"] = "set"  # a mean is over the tokens
    values: float | Values = 0.0
    origin: str = ""  # the text of the run that the values are from, or a direction's words
    is_on: bool = True

    def __post_init__(self) -> None:
        """It may come from a link or a file."""
        try:
            ends = [
                (span.start, span.size if span.stop is None else span.stop) for span in self.spans
            ]
            extents = [stop - start for start, stop in ends]
            is_inside = all(0 <= start < stop for start, stop in ends)
            fits = self.array.ndim in (0, len(ends)) and all(
                size in (1, extent) for size, extent in zip(self.array.shape, extents, strict=False)
            )
            if is_inside and fits and not np.isnan(self.array).any():
                return
        except ValueError:
            pass
        raise FormatError("error.format", key="interventions", expected="cells and their values")

    @property
    def array(self) -> np.ndarray:
        return self.values.array if isinstance(self.values, Values) else np.asarray(self.values)

    def holds(self, index: tuple[int, ...]) -> bool:
        pairs = zip(self.spans, index, strict=True)
        return all(span.start <= at < (span.stop or math.inf) for span, at in pairs)

    def replaces(self, earlier: "Intervention") -> bool:
        """Whether it is another try on the same cells: a new value, or a direction's new factor."""
        if (self.step, len(self.spans)) != (earlier.step, len(earlier.spans)):
            return False
        if not all(map(AxisSpan.coincides, self.spans, earlier.spans)):
            return False
        if earlier.how != "add":
            return self.how != "add"
        directions = {each.origin.partition(TIMES)[2] for each in (self, earlier)}
        return self.how == "set" or (bool(self.origin) and len(directions) == 1)

    def cells(self, shorten: Callable[[str], str] = str) -> str:
        """`3.attn_out[10]`: axes that are taken whole are left off the end."""
        spans = list(self.spans)
        while spans and spans[-1].is_whole:
            spans.pop()
        return shorten(self.step) + (f"[{', '.join(map(str, spans))}]" if spans else "")

    def describe(self, lang: Language) -> str:
        """What becomes of its cells, to follow their name: `= 0`."""
        if self.origin or self.how == "mean":
            return say(lang, f"intervention.{self.how}", origin=_abridged(self.origin))
        shown = (f"{x:.6g}".replace("-", "−") for x in self.array.ravel()[:_LISTED].tolist())
        values = ", ".join(shown) + ", …" * (self.array.size > _LISTED)
        sign = "+=" if self.how == "add" else "="
        return f"{sign} [{values}]" if self.array.ndim else f"{sign} {values}"


def check_interventions(every: Sequence[Intervention]) -> None:
    values = sum(each.array.size for each in every)
    if len(every) > MOST_INTERVENTIONS or values > MOST_VALUES:
        limits = {"count": MOST_INTERVENTIONS, "values": f"{MOST_VALUES:,}"}
        raise FormatError("intervention.error.limit", **limits)


def _abridged(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
