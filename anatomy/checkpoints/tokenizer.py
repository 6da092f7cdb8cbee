"""Gives a checkpoint's own tokenizer the interface of a preset's."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from anatomy.checkpoints import files, labels
from anatomy.errors import CheckpointError, TextError

MAX_CHARACTERS = 20_000

# A byte-level vocabulary spells each byte as one printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = dict(enumerate(sorted({*range(256)} - {*_PRINTABLE}), start=256))


@dataclass(frozen=True)
class Library:
    """What Hugging Face's tokenizers library does for us, in either runtime."""

    encode: Callable[[str, bool], list[int]]  # the flag adds the start and end tokens
    decode: Callable[[list[int]], str]


@dataclass(frozen=True, eq=False)
class Tokenizer:
    library: Library
    pieces: tuple[bytes, ...]  # of each id
    silent: frozenset[int]  # ids that are no part of the text
    byte_level: bool
    end: int | None = None
    start: int | None = None  # set for the decoder of an encoder-decoder

    @cached_property
    def vocabulary(self) -> Sequence[str]:
        return tuple(map(labels.label, self.pieces))

    def encode(self, text: str) -> list[int]:
        if len(text) > MAX_CHARACTERS:
            raise TextError("checkpoint.long_text", length=len(text), limit=MAX_CHARACTERS)
        if any("\ud800" <= character <= "\udfff" for character in text):
            raise TextError("checkpoint.broken_text")
        words = self.library.encode(text, False) if text.strip() else []
        if self.start is not None:
            return [self.start, *words]
        if not words:
            raise TextError("checkpoint.empty_text")
        return self.library.encode(text, True)

    def labels(self, ids: Sequence[int]) -> list[str]:
        return labels.labels([self.pieces[token] for token in ids])

    def decode(self, ids: Sequence[int]) -> str:
        spoken = [int(token) for token in ids if token not in self.silent]
        if self.byte_level or not spoken:  # the library would write U+FFFD for part of a character
            return labels.text(b"".join(self.pieces[token] for token in spoken))
        return self.library.decode(spoken)


def read_tokenizer(data: bytes, words: int, open_library: Callable[[str], Library]) -> Tokenizer:
    """`words` is the number of rows of the embedding table, which may have some to spare."""
    description = files.json_object(data, files.TOKENIZER)
    library = open_library(json.dumps(description))
    try:
        byte_level = (description["decoder"] or {}).get("type") == "ByteLevel"
        pieces = _pieces(description, byte_level)
        special = {token["id"] for token in description["added_tokens"] if token["special"]}
    except (LookupError, TypeError, ValueError) as error:
        raise files.damaged(files.TOKENIZER, error) from None
    if max(pieces, default=words) >= words:
        raise CheckpointError("checkpoint.vocabulary", tokens=len(pieces), words=words)
    spare = {token: f"<unused{token}>".encode() for token in range(words) if token not in pieces}
    pieces |= spare
    in_order = tuple(pieces[token] for token in range(words))
    return Tokenizer(library, in_order, frozenset(special | spare.keys()), byte_level)


def _pieces(description: dict[str, Any], byte_level: bool) -> dict[int, bytes]:
    vocabulary = description["model"]["vocab"]
    if isinstance(vocabulary, list):  # Unigram: [piece, score] in the order of the ids
        spelled = dict(enumerate(piece for piece, _ in vocabulary))
    else:
        spelled = {token: piece for piece, token in vocabulary.items()}
    added = {token["id"]: token["content"].encode() for token in description["added_tokens"]}

    def spell(piece: str) -> bytes:
        if byte_level:
            return piece.translate(_BYTE_OF).encode("latin-1")
        return piece.replace("▁", " ").encode()

    return {token: added.get(token) or spell(piece) for token, piece in spelled.items()} | added
