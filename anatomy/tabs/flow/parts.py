"""Finds the parts of the Flow picture in a run, from what each step reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from anatomy.core.catalogue import Language
from anatomy.core.names import block_of
from anatomy.core.types import Entry, Outline, Setup, Stack
from anatomy.engine import core
from anatomy.engine.cache import run_of
from anatomy.render import stages
from anatomy.runtime.run import Run
from anatomy.tabs.shared.stream import Arrival, arrival, stream
from anatomy.tabs.shared.tokens import stacks_of, tokens_of
from anatomy.tabs.shared.vectors import Score, best

# A large matrix is cropped and never pooled, so that every colour is the value of one cell.
ROWS, COLUMNS = 64, 32
BARS = 5


@dataclass(frozen=True, eq=False)
class Crop:
    """A step's last rows and first columns; of attention, its last columns."""

    step: str
    values: np.ndarray  # [token, column]
    columns: int  # of the whole step
    is_shares: bool = False  # it is attention, and every value is from 0 to 1


@dataclass(frozen=True)
class Branch:
    """A sublayer, which reads the residual stream."""

    kind: str  # "attention", "cross", "ffn", "experts", or "step" for other code
    crop: Crop  # the attention weights, the neurons' activations, or the result
    heads: int
    norm: str  # the step that normalises its input, if any


@dataclass(frozen=True)
class Hop:
    """The way from one strip of the residual stream to the next."""

    branches: tuple[Branch, ...]
    arrival: Arrival
    joined: str  # the step in which the branches meet the stream
    then: tuple[Entry, ...]  # steps that change the stream on their own, as LayerNorm does
    crop: Crop  # the stream after all of these


@dataclass(frozen=True)
class Lane:
    stack: Stack
    words: tuple[str, ...]  # of the rows shown
    start: Crop
    first: tuple[Entry, ...]  # steps of the first block that come before any sublayer
    hops: tuple[Hop, ...]
    final: tuple[Entry, ...]  # steps after the last block
    end: Crop

    @property
    def crops(self) -> list[Crop]:
        inner = (branch.crop for hop in self.hops for branch in hop.branches)
        return [self.start, *(hop.crop for hop in self.hops), *inner]


@dataclass(frozen=True)
class Flow:
    lanes: tuple[Lane, ...]
    bars: tuple[Score, ...]  # the likeliest next tokens
    bars_step: str  # "" where the code names no step for them


def request(setup: Setup, head: int, lang: Language) -> Flow:
    run, outline = run_of(setup), core.outline(setup)
    lanes = tuple(_lane(run, outline, stack, head) for stack in stacks_of(outline))
    if "decoder" not in run.ids:
        return Flow(lanes, (), "")
    words, probs = run.model.preset.tokenizers["decoder"].vocabulary, np.asarray(run.next_probs)
    if probs.shape != (len(words),) or not (probs.min() >= 0 and abs(probs.sum() - 1) < 1e-3):
        return Flow(lanes, (), "")
    alike = (step for step in reversed(run.steps) if run.shape(step) == probs.shape)
    step = next((step for step in alike if np.array_equal(run[step], probs)), "")
    return Flow(lanes, best(probs, words, BARS), step)


def _lane(run: Run, outline: Outline, stack: Stack, head: int) -> Lane:
    path, place = stream(run, stack), {name: at for at, name in enumerate(run.steps)}
    last = max((place[step] for step in path if "." in block_of(step)), default=-1)
    start, first, hops, final = path[0], [], list[Hop](), []
    for before, step in pairwise(path):
        entry, between = run.entry(step), outline.steps[place[before] + 1 : place[step] + 1]
        in_block = "." in block_of(step)
        branches = _branches(run, outline, between, head) if in_block else ()
        if branches:
            hops.append(Hop(branches, arrival(run, before, step)[0], step, (), _crop(run, step)))
        elif in_block and not hops:
            first.append(entry)
        elif not hops:
            start = step
        elif place[step] > last:
            final.append(entry)
        else:
            hops[-1] = replace(hops[-1], then=(*hops[-1].then, entry), crop=_crop(run, step))
    words = tokens_of(outline, stack)[-ROWS:]
    return Lane(
        stack,
        words,
        _crop(run, start),
        tuple(first),
        tuple(hops),
        tuple(final),
        _crop(run, path[-1]),
    )


def _branches(run: Run, outline: Outline, steps: Sequence[Entry], head: int) -> tuple[Branch, ...]:
    """The sublayers among the steps that lead up to one of the stream's, which is the last."""
    found = []
    norms = [step.name for step in steps[:-1] if stages.is_norm(step) and not stages.sublayer(step)]
    for kind, group in groupby(steps, stages.sublayer):
        members = list(group)
        norm = next((name for name in norms if any(name in each.reads for each in members)), "")
        if kind == "attention":
            near = stages.attention_near(outline, stages.stage_of(outline, members[0].name))
            name = (near or members[-1]).name
            matrices = np.atleast_2d(run[name])
            matrices = matrices.reshape(-1, *matrices.shape[-2:])
            shown = matrices[head % len(matrices), -ROWS:, -ROWS:]
            is_shares = bool(shown.size and shown.min() >= 0 and shown.max() <= 1)
            crop = Crop(name, shown.astype(np.float32), matrices.shape[-1], is_shares)
            found.append(Branch("cross" if ".cross." in name else kind, crop, len(matrices), norm))
        elif kind == "ffn":
            inner = [each for each in members[:-1] if len(each.shape) == 2] or members
            kind = "experts" if "route" in inner[-1].functions else kind
            found.append(Branch(kind, _crop(run, inner[-1].name), 1, norm))
    others = [step for step in steps[:-1] if step.name in steps[-1].reads]
    return tuple(found or (Branch("step", _crop(run, each.name), 1, "") for each in others))


def _crop(run: Run, step: str) -> Crop:
    matrix = np.atleast_2d(run[step])
    matrix = matrix[(0,) * (matrix.ndim - 2)]
    return Crop(step, matrix[-ROWS:, :COLUMNS].astype(np.float32), matrix.shape[1])
