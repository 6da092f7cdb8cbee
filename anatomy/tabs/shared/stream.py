"""Finds the residual stream in a run, and checks how each of its steps came about."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from anatomy.core.errors import StepError
from anatomy.core.types import Stack
from anatomy.numerics.rounding import compare
from anatomy.runtime.run import Run

# From the step before: that plus other steps; from that and other steps, but not their sum;
# from that alone, as LayerNorm is; or with no direct path from it at all.
Arrival = Literal["start", "sum", "mismatch", "map", "replace"]


def stream(run: Run, stack: Stack) -> list[str]:
    """The steps that every path from the embedding to the stack's output passes through.

    They are found from what each step reads, so pre-LN, post-LN and a teacher's own lines all fit.
    """
    table = f"{stack}.W_E"
    shape = (len(run.ids[stack]), run.shape(table)[-1])
    reads = {step: run.entry(step).reads for step in run.steps}
    fed = {table}
    for step in run.steps:
        if fed.intersection(reads[step]):
            fed.add(step)
    used = _used(run, reads)
    steps = [s for s in run.steps if s in fed and s in used and s.startswith(f"{stack}.")]
    place = {step: n for n, step in enumerate(steps)}

    path: list[str] = []
    earliest = len(steps)  # the earliest step that any later one reads
    for step in reversed(steps):
        if place[step] <= earliest and run.shape(step) == shape:
            path.append(step)
        earliest = min([earliest, *(place.get(read, earliest) for read in reads[step])])
    if not path:
        raise StepError("depth.error.no_path")
    if path[0] != steps[-1]:
        raise StepError("depth.error.reshaped", step=steps[-1])
    return path[::-1]


def _used(run: Run, reads: Mapping[str, tuple[str, ...]]) -> set[str]:
    """The step that is the model's output and all that it depends on."""
    alike = (step for step in reversed(run.steps) if run.shape(step) == run.output.shape)
    end = next((s for s in alike if np.array_equal(run[s], run.output, equal_nan=True)), None)
    if end is None:
        raise StepError("depth.error.no_output")
    used = {end}
    for step in reversed(run.steps):
        if step in used:
            used.update(reads[step])
    return used


def arrival(
    run: Run, before: str, step: str, rows: int | slice = slice(None)
) -> tuple[Arrival, list[str], float]:
    """Also the steps that are added, and the largest difference from the sum in these rows."""
    entry = run.entry(step)
    if before not in entry.reads:
        return "replace", [], 0
    others = [
        read
        for read in entry.reads
        if read != before and read in run.steps and run.shape(read) == entry.shape
    ]
    if not others:
        return "map", [], 0
    gap, holds = compare([run[read][rows] for read in (before, *others)], run[step][rows])
    return "sum" if holds else "mismatch", others, gap
