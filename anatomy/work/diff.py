"""Line diffs with context, and three-way merges of edited code."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from anatomy.guard import lines_of


@dataclass(frozen=True)
class DiffLine:
    kind: Literal["same", "removed", "added"]
    number: int  # in the old text for a removed line, otherwise in the new
    text: str


def hunks(old: str, new: str, context: int = 1) -> list[list[DiffLine]]:
    before, after = lines_of(old), lines_of(new)
    found = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(context):
        hunk: list[DiffLine] = []
        for operation, start, stop, new_start, new_stop in group:
            if operation != "equal":
                hunk += [DiffLine("removed", n + 1, before[n]) for n in range(start, stop)]
            kind: Literal["same", "added"] = "same" if operation == "equal" else "added"
            hunk += [DiffLine(kind, n + 1, after[n]) for n in range(new_start, new_stop)]
        found.append(hunk)
    return found


def changed_span(old: str, new: str) -> tuple[int, int, str]:
    """The one stretch of `old` to replace, and with what, to get `new`."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[~n] != new[~n]), shorter - head)
    return head, len(old) - tail, new[head : len(new) - tail]


def moved(old: str, new: str, line: int) -> int | None:
    """Where a line of the old text is in the new one, unless it was deleted."""
    if old == new:
        return line
    matcher = SequenceMatcher(None, lines_of(old), lines_of(new))
    for _, start, stop, new_start, new_stop in matcher.get_opcodes():
        if start < line <= stop and new_start + line - start <= new_stop:
            return new_start + line - start
    return None


class _Change(NamedTuple):
    """Lines that take the place of `base[start:stop]`."""

    start: int
    stop: int
    lines: tuple[str, ...]

    def overlaps(self, other: "_Change") -> bool:
        return self.start < other.stop and other.start < self.stop


def _changes(base: list[str], text: str) -> set[_Change]:
    lines = text.split("\n")
    opcodes = SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return {_Change(a, b, tuple(lines[c:d])) for kind, a, b, c, d in opcodes if kind != "equal"}


def merged(base: str, mine: str, theirs: str) -> str:
    """`mine` with the changes from `base` to `theirs`; or as it is, if both change one line."""
    if base == theirs:
        return mine
    lines = base.split("\n")
    own, others = _changes(lines, mine), _changes(lines, theirs)
    if any(change.overlaps(other) for change in own for other in others - own):
        return mine
    for start, stop, new in sorted(own | others, reverse=True):
        lines[start:stop] = new
    return "\n".join(lines)
