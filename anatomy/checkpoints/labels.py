"""Makes readable labels from the bytes of tokens, which may begin or end inside a character."""

import re
from collections.abc import Sequence
from itertools import accumulate

_MARKS = {" ": "␣", "\n": "↵"}
_BROKEN = re.compile("[\udc80-\udcff]+")  # how "surrogateescape" keeps bytes that are not UTF-8


def label(token: bytes) -> str:
    """`␣cat` for " cat", and `⟨E7 8C⟩` for bytes that are no character by themselves."""
    if token.isascii() and (plain := token.decode()).isprintable():  # most of a vocabulary
        return plain.replace(" ", _MARKS[" "])
    return _with_broken_bytes("".join(map(_visible, _characters(token))))


def labels(tokens: Sequence[bytes]) -> list[str]:
    """Like `label`, but a partial character also shows the whole one: `猫⟨E7 8C⟩`, `猫⟨AB⟩`."""
    data = b"".join(tokens)
    if data.isascii():
        return [*map(label, tokens)]
    characters = _characters(data)
    sizes = [len(_bytes(character)) for character in characters]
    # For each byte, the character that it is in, and where that starts and stops.
    owners = [
        (character, stop - size, stop)
        for character, size, stop in zip(characters, sizes, accumulate(sizes), strict=True)
        for _ in range(size)
    ]

    def between(start: int, stop: int) -> str:
        if start == stop:
            return ""
        character, first, last = owners[start]
        if first < start or last > stop:
            cut = min(last, stop)
            shown = character if _shows(character) else ""
            return shown + _hex(data[start:cut]) + between(cut, stop)
        _, first, last = owners[stop - 1]
        whole = stop if last == stop else first
        return label(data[start:whole]) + between(whole, stop)

    stops = accumulate(map(len, tokens))
    return [between(stop - len(token), stop) for token, stop in zip(tokens, stops, strict=True)]


def text(data: bytes) -> str:
    """UTF-8, with the bytes of an unfinished character written out."""
    return _with_broken_bytes(_characters(data))


def _with_broken_bytes(characters: str) -> str:
    return _BROKEN.sub(lambda broken: _hex(_bytes(broken[0])), characters)


def _visible(character: str) -> str:
    if _shows(character) or character in _MARKS or _BROKEN.match(character):
        return _MARKS.get(character, character)
    return _hex(character.encode())


def _shows(character: str) -> bool:
    # U+FE0F, which follows many emoji, counts as printable but has no shape.
    return character.isprintable() and character not in "\ufffd\ufe0e\ufe0f"


def _characters(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _bytes(characters: str) -> bytes:
    return characters.encode(errors="surrogateescape")


def _hex(data: bytes) -> str:
    return f"⟨{data.hex(' ').upper()}⟩"
