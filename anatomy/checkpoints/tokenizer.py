"""Gives a checkpoint's own tokenizer the interface of a preset's."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from anatomy.checkpoints import files, labels
from anatomy.core.errors import CheckpointError, TextError
from anatomy.core.user_input import is_unicode
from anatomy.presets.word_tokenizer import normalise

MAX_CHARACTERS = 20_000

# BERT's markers, also in lower case or full width.
_MARKER = re.compile(r"[\[［]\s*(sep|cls|mask|ｓｅｐ|ｃｌｓ|ｍａｓｋ)\s*[\]］]", re.IGNORECASE)

# A byte-level vocabulary spells each byte as one printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = dict(enumerate(sorted({*range(256)} - {*_PRINTABLE}), start=256))
# Others fall back on such pieces for a character that they lack.
_ONE_BYTE = re.compile("<0x([0-9A-F]{2})>")


@dataclass(frozen=True)
class Library:
    """The operations that we use from Hugging Face's tokenizers, in CPython or the browser."""

    encode: Callable[[str, bool], list[int]]  # the flag adds the start and end tokens
    decode: Callable[[list[int]], str]


@dataclass(frozen=True, eq=False)
class CheckpointTokenizer:
    library: Library
    pieces: tuple[bytes, ...]  # of each id
    silent: frozenset[int]  # ids that are no part of the text
    byte_level: bool
    has_pairs: bool  # as in BERT: what follows the first [SEP] is a second segment
    method: str  # the library's name for it, such as "BPE" or "WordPiece"
    merges: str  # as JSON, which takes far less room than the table that few readers need
    is_decoder: bool = False  # of a model that has no encoder
    end: int | None = None
    start: int | None = None  # set for the decoder of an encoder-decoder

    @cached_property
    def vocabulary(self) -> Sequence[str]:
        return tuple(map(labels.label, self.pieces))

    @cached_property
    def ranks(self) -> dict[tuple[bytes, ...], int]:
        """For each pair that BPE merges, its place in the order in which they were learnt."""
        try:
            pairs = (m.split(" ") if isinstance(m, str) else m for m in json.loads(self.merges))
            spelled = (tuple(_spell(piece, self.byte_level) for piece in pair) for pair in pairs)
            return {pair: rank for rank, pair in enumerate(spelled)}
        except (AttributeError, TypeError, ValueError) as error:
            raise files.damaged(files.TOKENIZER, error) from None

    def encode(self, text: str) -> list[int]:
        if len(text) > MAX_CHARACTERS:
            raise TextError("checkpoint.long_text", length=len(text), limit=MAX_CHARACTERS)
        if not is_unicode(text):
            raise TextError("checkpoint.broken_text")
        if self.has_pairs:
            text = _MARKER.sub(lambda marker: f"[{normalise(marker[1]).upper()}]", text)
        # To a byte-level tokenizer, spaces and line breaks are tokens like any other.
        words = self.library.encode(text, False) if self.byte_level or text.strip() else []
        if self.start is not None:
            return [self.start, *words]
        if not words:
            raise TextError("checkpoint.blank_text" if text else "checkpoint.empty_text")
        if self.is_decoder and not self.silent.isdisjoint(words):
            return words  # written out in full, as a chat template does
        framed = self.library.encode(text, True)
        if self.has_pairs:  # a text may be written out in full: [CLS] first [SEP] second [SEP]
            return framed[words[0] == framed[0] : len(framed) - (words[-1] == framed[-1])]
        return framed

    def labels(self, ids: Sequence[int]) -> list[str]:
        return labels.labels([self.pieces[token] for token in ids])

    def decode(self, ids: Sequence[int]) -> str:
        spoken = [int(token) for token in ids if token not in self.silent]
        if self.byte_level or not spoken:  # the library would write U+FFFD for part of a character
            return labels.text(b"".join(self.pieces[token] for token in spoken))
        return self.library.decode(spoken)


def read_tokenizer(
    data: bytes, words: int | None, open_library: Callable[[str], Library]
) -> CheckpointTokenizer:
    """`words` is the number of rows of the embedding table, which may exceed the vocabulary."""
    description = files.json_object(data, files.TOKENIZER)
    library = open_library(json.dumps(description))
    try:
        byte_level = (description["decoder"] or {}).get("type") == "ByteLevel"
        pieces = _pieces(description, byte_level)
        has_pairs = _has_pairs(description.get("post_processor") or {})
        special = {token["id"] for token in description["added_tokens"] if token["special"]}
        method, merges = _method(description["model"]), description["model"].get("merges", [])
        words = words or min(max(pieces), 2 * len(pieces)) + 1
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise files.damaged(files.TOKENIZER, error) from None
    if max(pieces, default=words) >= words:
        raise CheckpointError("checkpoint.vocabulary", tokens=len(pieces), words=words)
    spare = {token: f"<unused{token}>".encode() for token in range(words) if token not in pieces}
    pieces |= spare
    in_order = tuple(pieces[token] for token in range(words))
    silent = frozenset(special | spare.keys())
    return CheckpointTokenizer(
        library, in_order, silent, byte_level, has_pairs, method, json.dumps(merges)
    )


def _method(model: dict[str, Any]) -> str:
    """Older files do not name it."""
    if "type" in model:
        return str(model["type"])
    if isinstance(model["vocab"], list):
        return "Unigram"
    return "BPE" if "merges" in model else "WordPiece"


def _has_pairs(framing: dict[str, Any]) -> bool:
    """Some BERT models use RoBERTa's framing, which keeps both texts of a pair in segment 0."""
    second = {"Sequence": {"id": "B", "type_id": 1}}
    is_berts = second in framing.get("pair", ()) and "[SEP]" in framing["special_tokens"]
    return is_berts or framing.get("type") == "BertProcessing"


def _pieces(description: dict[str, Any], byte_level: bool) -> dict[int, bytes]:
    vocabulary = description["model"]["vocab"]
    if isinstance(vocabulary, list):  # Unigram: [piece, score] in the order of the ids
        spelled = dict(enumerate(piece for piece, _ in vocabulary))
    else:
        spelled = {token: piece for piece, token in vocabulary.items()}
    added = {token["id"]: token["content"].encode() for token in description["added_tokens"]}
    own = {n: _spell(piece, byte_level) for n, piece in spelled.items() if n not in added}
    return own | added


def _spell(piece: str, byte_level: bool) -> bytes:
    if byte_level:
        return piece.translate(_BYTE_OF).encode("latin-1")
    if byte := _ONE_BYTE.fullmatch(piece):
        return bytes.fromhex(byte[1])
    return piece.replace("▁", " ").encode()
