"""Finds a run's attention heads, what each one writes, and the patterns that it attends in."""

import re
from dataclasses import dataclass

import numpy as np

from anatomy.core.errors import SettingError
from anatomy.runtime.run import Run
from anatomy.trace.terms import Symbolic, contracted

PATTERNS = ("previous", "induction", "first")

_ATTENTION = re.compile(r"\.attn(_\d+)?$")


@dataclass(frozen=True)
class AttentionSteps:
    """The steps of one attention, found by what they read."""

    values: str  # [head, token, column]: each head's weighted sum
    output: str  # the joined heads times `weight`
    weight: str
    bias: str = ""
    attention: str = ""  # [head, token, token], if `values` reads such a step


def attention_steps(run: Run) -> list[str]:
    return [step for step in run.steps if _ATTENTION.search(step) and len(run.shape(step)) == 3]


def layers(run: Run) -> list[AttentionSteps]:
    found, attentions = [], set(attention_steps(run))
    for entry in map(run.entry, run.steps):
        weights = [read for read in entry.reads if read.endswith(".W_O")]
        sources = [read for read in entry.reads if len(run.shape(read)) == 3]
        if len(weights) != 1 or len(sources) != 1 or sources[0] not in run.steps:
            continue
        (heads, tokens, columns), (rows, width) = run.shape(sources[0]), run.shape(weights[0])
        if (heads * columns, entry.shape) == (rows, (tokens, width)):
            bias = next((read for read in entry.reads if read.endswith(".b_O")), "")
            shares = attentions.intersection(run.entry(sources[0]).reads)
            own = (step for step in sorted(shares) if run.shape(step)[:2] == (heads, tokens))
            found.append(AttentionSteps(sources[0], entry.name, weights[0], bias, next(own, "")))
    return found


def updates(run: Run, layer: AttentionSteps, token: int | None = None) -> Symbolic:
    """[head, token, dim], or one token's [head, dim]: each head's values times its rows of W_O."""
    values, weight = run.symbolic(layer.values), run.symbolic(layer.weight)
    by_head = weight.reshaped((values.shape[0], values.shape[2], weight.shape[1]))
    values, rows = (values, [0, 1]) if token is None else (values.at(slice(None), token), [0])
    return contracted([(values, [*rows, 2]), (by_head, [0, 2, 3])], [*rows, 3])


def pattern_scores(run: Run, step: str, pattern: str) -> np.ndarray:
    """For each head of an attention step, the mean share that a token gives to a pattern's tokens.

    These are the token before, the tokens that followed its earlier occurrences, or the first
    token. The mean is over the tokens that have any; where none has, the score is NaN.
    """
    attention, (_, rows, columns) = run[step], run.axes(step)
    ids = next((run.ids[stack] for stack in run.ids if rows.meaning == f"{stack}.token"), ())
    if rows.meaning != columns.meaning or attention.shape[1:] != (len(ids), len(ids)):
        return np.full(len(attention), np.nan)
    tokens, (i, j) = np.array(ids), np.indices(attention.shape[1:])
    chosen = {
        "previous": j == i - 1,
        "induction": (j > 0) & (j <= i) & (tokens[j - 1] == tokens[i]),
        "first": (j == 0) & (i > 0),
    }[pattern]
    totals = np.where(chosen, attention, 0).sum(axis=(1, 2), dtype=float)
    return np.asarray(totals / (chosen.any(axis=1).sum() or np.nan))


def score_table(run: Run, pattern: str) -> np.ndarray:
    """[layer, head], with NaN where a layer has no such score."""
    if pattern not in PATTERNS:
        raise SettingError("page.error.option", known=", ".join(PATTERNS))
    found = layers(run)
    table = np.full((len(found), max((run.shape(x.values)[0] for x in found), default=0)), np.nan)
    for row, layer in zip(table, found, strict=True):
        if layer.attention:
            row[: run.shape(layer.values)[0]] = pattern_scores(run, layer.attention, pattern)
    return table
