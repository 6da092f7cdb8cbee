"""The number that an experiment measures: how strongly a run predicts one word, or one of two."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from anatomy.core.errors import CodeError, SettingError
from anatomy.core.types import Stack
from anatomy.runtime.cells import word_id
from anatomy.runtime.execution import Results
from anatomy.runtime.run import Run, checked_index
from anatomy.trace.nodes import Node
from anatomy.trace.source import FILENAME
from anatomy.trace.terms import Symbolic, contracted

_logits: "WeakKeyDictionary[Run, Symbolic]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Prediction:
    """ln p(word) at one token, or with two words, the first one's logit minus the second's."""

    stack: Stack
    token: int
    words: tuple[int, ...]

    @staticmethod
    def of(run: Run, word: str = "", minus: str = "", token: int | None = None) -> "Prediction":
        """By default, the likeliest word after the last token, or at the first [MASK]."""
        stack: Stack = "decoder" if "decoder" in run.ids else "encoder"
        ids, tokenizer = list(run.ids[stack]), run.model.preset.tokenizers[stack]
        if token is None:
            mask = run.model.preset.settings.get("mask_id")
            token = next((at for at, each in enumerate(ids) if each == mask), -1)
        (token,) = checked_index("token", (len(ids),), [token])
        table = logits(run)
        if table.shape != (len(ids), len(tokenizer.vocabulary)):
            raise CodeError("effects.error.logits", file=FILENAME)
        words = [word_id(tokenizer, word) if word else int(table.node.cells[token].argmax())]
        if minus and (second := word_id(tokenizer, minus)) == words[0]:
            raise SettingError("effects.error.same", word=minus)
        return Prediction(stack, token, (*words, *([second] if minus else [])))

    def of_run(self, run: Run) -> float:
        return float(self.scores(logits(run).node.cells[self.token]))

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self.score(Symbolic.like(Node.of("", rows.astype(float)))).node.cells

    def score(self, row: Symbolic) -> Symbolic:
        """From the logits of its token, which are the last axis."""
        first, *second = (row.at(*[slice(None)] * len(row.shape[1:]), w) for w in self.words)
        if second:
            return first - second[0]
        last = [len(row.shape) - 1]
        peak = row.reduced("max", last, keep=False).named("peak")
        shifted = row - (peak.reshaped((*peak.shape, 1)) if peak.shape else peak)
        total = shifted.call("exp").reduced("sum", last, keep=False).named("total")
        return first - peak - total.call("log")


def logits(run: Run) -> Symbolic:
    """The run's own word scores, computed once."""
    if run not in _logits:
        _logits[run] = word_scores(run, run.recorded.results).computed()
    return _logits[run]


def word_scores(run: Run, results: Results) -> Symbolic:
    """An encoder that has no logits scores the words by their embeddings, as in training."""
    if results.logits:
        return Symbolic.like(results.logits)
    vectors, table = Symbolic.like(results.vectors), run.symbolic("encoder.W_E")
    if len(vectors.shape) != 2 or vectors.shape[1] != table.shape[1]:
        return vectors.of(np.nan)
    return contracted([(vectors, [0, 1]), (table, [2, 1])], [0, 2])
