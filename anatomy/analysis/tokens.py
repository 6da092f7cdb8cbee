"""Finds the token that someone means by a word or by a place in the text."""

from anatomy.errors import StepError, TextError
from anatomy.presets.preset import Tokenizer
from anatomy.run import Run
from anatomy.sampling import check_whole
from anatomy.views import Stack


def word_id(tokenizer: Tokenizer, word: str) -> int:
    """A word as it would be in the middle of a text, or else the token with that very label."""
    word = word.strip()
    try:
        ids = [each for each in tokenizer.encode(f" {word}") if tokenizer.decode([each])]
    except TextError:
        if word not in tokenizer.vocabulary:
            raise
        ids = []
    if len(ids) == 1:
        return ids[0]
    if word in tokenizer.vocabulary:
        return tokenizer.vocabulary.index(word)
    if not ids:
        raise TextError("analysis.error.word", word=word)
    pieces = " | ".join(tokenizer.labels(ids))
    raise TextError("analysis.error.pieces", word=word, count=len(ids), pieces=pieces)


def token_at(run: Run, stack: Stack, place: int) -> str:
    if stack not in run.ids:
        raise StepError("analysis.error.stack", stack=stack)
    ids = run.ids[stack]
    check_whole("token", place, least=0, most=len(ids) - 1)
    return run.model.preset.tokenizers[stack].labels(ids)[place]
