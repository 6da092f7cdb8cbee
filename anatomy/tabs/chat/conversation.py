"""Keeps a conversation in the address, and computes its tokens and the next one of a reply."""

import codecs
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from anatomy.checkpoints.tokenizer import CheckpointTokenizer
from anatomy.core import serialise
from anatomy.core.catalogue import Language
from anatomy.core.errors import AnatomyError, FormatError, SettingError
from anatomy.core.json_depth import shallow
from anatomy.core.types import Cell, Design, Sampling, Setup
from anatomy.engine.cache import model_of, run_of
from anatomy.runtime import chat, sampling
from anatomy.runtime.model import Model
from anatomy.runtime.sampling import Stop

KEY = "chat"
GREEDY = Sampling(temperature=0)


class Exchange(NamedTuple):
    """A reply is kept as its ids, because its text might be cut into other tokens."""

    message: str
    reply: tuple[int, ...] = ()


Exchanges = tuple[Exchange, ...]


class Token(NamedTuple):
    id: int
    label: str
    text: str  # the characters that it completes
    is_special: bool


@dataclass(frozen=True)
class Reply:
    tokens: tuple[Token, ...]
    stop: Stop | None  # None while it can go on

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(token.id for token in self.tokens)


@dataclass(frozen=True)
class Transcript:
    prompt: tuple[Token, ...] = ()  # what the last reply continues
    replies: tuple[Reply, ...] = ()
    refusal: str = ""  # why the model cannot chat
    problem: str = ""  # why it cannot read this conversation


@dataclass(frozen=True)
class TokenRun:
    """The run that chose a token."""

    setup: Setup
    logit: Cell | None  # the token's, if the code has such a step
    token: str
    now: str | None  # what this run chooses, if that is another token


def read(keys: Mapping[str, str]) -> Exchanges:
    try:
        exchanges: Exchanges = serialise.parse(Exchanges, json.loads(shallow(keys.get(KEY, "[]"))))
    except (ValueError, RecursionError, FormatError):
        raise SettingError("chat.damaged") from None
    return exchanges


def write(exchanges: Exchanges) -> str | None:
    return json.dumps(exchanges, ensure_ascii=False, separators=(",", ":")) if exchanges else None


def transcript(setup: Setup, exchanges: Exchanges, lang: Language) -> Transcript:
    model = model_of(setup.design)
    try:
        chat.template_of(model.preset)
    except SettingError as error:
        return Transcript(refusal=error.message(lang))
    if not exchanges:
        return Transcript()
    try:
        prompt = model.encode(_prompt(model, exchanges))["decoder"]
    except AnatomyError as error:
        return Transcript(problem=error.message(lang))
    replies = (_reply(model, len(prompt), each.reply) for each in exchanges)
    return Transcript(_tokens(model, tuple(prompt)), tuple(replies))


def extend(design: Design, prompt: tuple[int, ...], reply: tuple[int, ...]) -> Reply:
    """The reply with one more token. Nothing is traced, and only its row is computed."""
    model = model_of(design)
    return _reply(model, len(prompt), (*reply, _greedy(model, (*prompt, *reply))))


def choice(design: Design, exchanges: Exchanges, place: int) -> TokenRun:
    """The run that chose the token at `place` in the last reply."""
    model, reply = model_of(design), exchanges[-1].reply
    setup = Setup(design, _prompt(model, exchanges), generated=reply[:place], sampling=GREEDY)
    run, token = run_of(setup), reply[place]
    words, rows = _tokenizer(model).vocabulary, len(run.ids["decoder"])
    chosen = _drawn(model, np.asarray(run.next_probs), rows)
    has_logits = "decoder.logits" in run and run.shape("decoder.logits") == (rows, len(words))
    logit = Cell("decoder.logits", (rows - 1, token)) if has_logits else None
    return TokenRun(setup, logit, words[token], None if chosen == token else words[chosen])


def _greedy(model: Model, ids: tuple[int, ...]) -> int:
    return _drawn(model, model.next_probs({"decoder": ids}, GREEDY, continues=True), len(ids))


def _drawn(model: Model, probs: np.ndarray, place: int) -> int:
    return sampling.draw(sampling.stretches(probs, len(_tokenizer(model).pieces)), 0, place).id


def _tokenizer(model: Model) -> CheckpointTokenizer:
    tokenizer = model.preset.tokenizers["decoder"]
    assert isinstance(tokenizer, CheckpointTokenizer)  # only a checkpoint has a template
    return tokenizer


def _prompt(model: Model, exchanges: Exchanges) -> str:
    turns = []
    for message, reply in exchanges:
        _check(model, reply)
        has_ended = _reply(model, 0, reply[-1:]).stop == "end"
        turns += [message, _tokenizer(model).decode(reply[: len(reply) - has_ended])]
    return model.chat_prompt(turns[:-1])


def _check(model: Model, reply: tuple[int, ...]) -> None:
    words = range(len(_tokenizer(model).pieces))
    if len(reply) > model.preset.max_tokens or not all(token in words for token in reply):
        raise SettingError("chat.damaged")


def _reply(model: Model, start: int, ids: tuple[int, ...]) -> Reply:
    stop = sampling.stopped(chat.ending_turns(model.preset), start + len(ids), ids)
    return Reply(_tokens(model, ids), stop)


def _tokens(model: Model, ids: tuple[int, ...]) -> tuple[Token, ...]:
    tokenizer, characters = _tokenizer(model), codecs.getincrementaldecoder("utf-8")("replace")
    return tuple(
        Token(each, label, characters.decode(tokenizer.pieces[each]), each in tokenizer.silent)
        for each, label in zip(ids, tokenizer.labels(ids), strict=True)
    )
