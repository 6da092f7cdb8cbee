"""Computes how a tokenizer cuts a text: its tokens and, for BPE, the merges that lead to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from anatomy.checkpoints import labels
from anatomy.checkpoints.tokenizer import CheckpointTokenizer
from anatomy.core.types import Design
from anatomy.presets import preset
from anatomy.tabs.tokens import bpe
from anatomy.tabs.tokens.bpe import Pair, Word


class Merge(NamedTuple):
    left: str
    right: str
    number: int  # its place in the tokenizer's list, or how often it occurs in a text being learnt


class Subword(NamedTuple):
    label: str
    is_new: bool  # the latest merge made it


@dataclass(frozen=True)
class Cut:
    method: str  # "BPE", "WordPiece", "Unigram", or "words" for a preset's list
    words: int  # in the vocabulary
    labels: tuple[str, ...]
    ids: tuple[int, ...]


@dataclass(frozen=True)
class Merging:
    merges: tuple[Merge, ...]
    done: int  # how many of them `pieces` has been through
    pieces: tuple[Subword, ...]
    from_bytes: bool  # else from characters
    whole: tuple[str, ...]  # tokens that no merges make, such as special ones


def cut(tokenizer: preset.Tokenizer, text: str) -> Cut:
    ids = tokenizer.encode(text)
    if isinstance(tokenizer, CheckpointTokenizer):
        method, words = tokenizer.method, len(tokenizer.pieces)
    else:
        method, words = "words", len(tokenizer.vocabulary)
    return Cut(method, words, tuple(tokenizer.labels(ids)), tuple(ids))


def cut_by(design: Design, text: str) -> Cut:
    """Cuts a text with a checkpoint's tokenizer. The checkpoint's other files are not needed."""
    return cut(_tokenizer(design.preset), text)


@lru_cache(maxsize=8)
def _tokenizer(name: str) -> CheckpointTokenizer:
    from anatomy.checkpoints.loader import load_tokenizer

    return load_tokenizer(name)


def merging(tokenizer: preset.Tokenizer, ids: Sequence[int], done: int) -> Merging | None:
    """The merges behind the library's own ids, and the text after the first `done` of them."""
    if not isinstance(tokenizer, CheckpointTokenizer) or tokenizer.method != "BPE":
        return None
    words = [_unmerged(tokenizer, token) for token in ids]
    pairs = list(bpe.applied([word for word in words if word], tokenizer.ranks))
    start = [word or (tokenizer.pieces[token],) for word, token in zip(words, ids, strict=True)]
    whole = (token for word, token in zip(words, ids, strict=True) if not word)
    return Merging(
        merges=tuple(merge(pair, tokenizer.ranks[pair] + 1) for pair in pairs),
        done=min(done, len(pairs)),
        pieces=pieces(start, pairs[:done]),
        from_bytes=tokenizer.byte_level,
        whole=tuple(dict.fromkeys(labels.label(tokenizer.pieces[token]) for token in whole)),
    )


def _unmerged(tokenizer: CheckpointTokenizer, token: int) -> Word:
    """A token's bytes or characters, or none if merging them does not give that very token.

    No merge crosses from one of the library's tokens to the next, so each is merged by itself.
    """
    piece = tokenizer.pieces[token]
    if tokenizer.byte_level:
        word = tuple(bytes([byte]) for byte in piece)
    else:
        word = bpe.characters(piece.decode(errors="ignore"))
    result = bpe.after([word], list(bpe.applied([word], tokenizer.ranks)))
    return word if result == [(piece,)] and token not in tokenizer.silent else ()


def merge(pair: Pair, number: int) -> Merge:
    left, right = pair
    return Merge(labels.label(left), labels.label(right), number)


def pieces(words: Sequence[Word], merges: Sequence[Pair]) -> tuple[Subword, ...]:
    now = [piece for word in bpe.after(words, merges) for piece in word]
    latest = b"".join(merges[-1]) if merges else None
    return tuple(Subword(labels.label(piece), piece == latest) for piece in now)
