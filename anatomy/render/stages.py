"""Groups a run's steps into the stages that the page shows, by where in the code they ran."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from anatomy.core.names import (
    LOSS,
    LOSS_PATH,
    block_of,
    gradient_name,
    is_backward,
    is_gradient,
    target_name,
)
from anatomy.core.types import Entry, Outline

_KINDS = {
    "embed": "embed",
    "attention": "attention",
    "ffn": "ffn",
    "unembed": "logits",
    "next_token": "next",
}


@dataclass(frozen=True)
class Stage:
    kind: str  # embed, qkv, attention, output, ffn, router, experts, final, logits, next or loss
    steps: tuple[Entry, ...]
    main: str  # the step that stands for the stage

    def has(self, name: str) -> bool:
        return any(step.name == name for step in self.steps)


def stack_of(name: str) -> str:
    return name.partition(".")[0]


def local(name: str) -> str:
    return name.rpartition(".")[2]


def sublayer(step: Entry) -> str | None:
    """The kind of the outermost well-known function that a step ran in."""
    return next((_KINDS[name] for name in step.functions if name in _KINDS), None)


def is_norm(step: Entry) -> bool:
    return any(local(name).startswith("gamma") for name in step.reads)


def stages(outline: Outline) -> tuple[Stage, ...]:
    """The stages of the forward pass."""
    return _stages(outline.steps)


def backward_stages(outline: Outline) -> tuple[Stage, ...]:
    """The loss, then the gradients of each stage that leads to it, from the last to the first."""
    return _backward_stages(outline.steps)


def mirrored(outline: Outline, stage: Stage) -> Stage:
    """The forward stage that a stage of gradients is for. Any other stage stays as it is."""
    is_mirror = is_gradient(stage.main) and stage.kind != "loss"
    return stage_of(outline, target_name(stage.main)) if is_mirror else stage


def stage_of(outline: Outline, name: str) -> Stage:
    """Where a step is computed, or where a weight is first used."""
    for stage in (*stages(outline), *backward_stages(outline)):
        if stage.has(name):
            return stage
    if is_gradient(name):  # a zero, for what does not reach the loss
        return Stage("unused", tuple(step for step in outline.steps if step.name == name), name)
    for stage in stages(outline):
        if any(name in step.reads for step in stage.steps):
            return stage
    return Stage("unused", tuple(w for w in outline.weights if w.name == name), name)


def attention_near(outline: Outline, stage: Stage | None = None) -> Entry | None:
    """The attention weights that belong with a stage: its own sublayer's, or the last before it."""
    every = stages(outline)
    if stage is None and len(outline.target_tokens) > 1:  # a translation shows in cross-attention
        stage = next((each for each in every if ".cross." in each.main), None)
    stage = stage and (every[-1] if stage.kind == "loss" else mirrored(outline, stage))
    at = every.index(stage) if stage in every else 0
    before, after = every[: at + 1][::-1], every[at:]
    looks_ahead = stage is None or stage.kind in ("embed", "qkv")
    for each in (*after, *before) if looks_ahead else (*before, *after):
        if each.kind == "attention":
            return next(step for step in each.steps if step.name == each.main)
    return None


@lru_cache(maxsize=4)
def _stages(steps: tuple[Entry, ...]) -> tuple[Stage, ...]:
    found: list[Stage] = []
    forward = (step for step in steps if not is_backward(step.name))
    for block, group in groupby(forward, lambda step: block_of(step.name)):
        members = list(group)
        if "." in block:
            found += _block_stages(members)
        else:
            is_start = not found or stack_of(found[-1].main) != block
            found += _outer_stages(members, "embed" if is_start else "final")
    return tuple(found)


@lru_cache(maxsize=4)
def _backward_stages(steps: tuple[Entry, ...]) -> tuple[Stage, ...]:
    loss = [step for step in steps if stack_of(step.name) == LOSS_PATH]
    if not loss:
        return ()
    found = [Stage("loss", tuple(s for s in loss if s.name != gradient_name(LOSS)), LOSS)]
    homes: dict[str, Stage] = {}  # of each step, and of each weight where it is first read
    for stage in _stages(steps):
        for name in (name for step in stage.steps for name in (step.name, *step.reads)):
            homes.setdefault(gradient_name(name), stage)
    gradients = (step for step in steps if step.name in homes and step.reads)
    for stage, group in groupby(gradients, lambda step: homes[step.name]):
        members, main = tuple(group), gradient_name(stage.main)
        has_main = any(step.name == main for step in members)
        found.append(Stage(stage.kind, members, main if has_main else members[0].name))
    return tuple(found)


def _outer_stages(steps: list[Entry], kind: str) -> list[Stage]:
    kinds = [kind := sublayer(step) or kind for step in steps]
    groups = groupby(zip(kinds, steps, strict=True), lambda pair: pair[0])
    return [_stage(kind, [step for _, step in pairs]) for kind, pairs in groups]


def _block_stages(steps: list[Entry]) -> list[Stage]:
    """Sums and norms join the sublayer before them; pre-LN's norms join the one they feed."""
    pre_ln = sublayer(steps[0]) is None
    found: list[Stage] = []
    waiting: list[Entry] = []
    for (kind, _), group in groupby(steps, lambda s: (sublayer(s), s.name.rpartition(".")[0])):
        members = list(group)
        if kind is None:
            for step in members:
                if not found or waiting or (pre_ln and is_norm(step)):
                    waiting.append(step)
                else:
                    found[-1] = Stage(found[-1].kind, (*found[-1].steps, step), found[-1].main)
            continue
        first, *rest = (
            _attention_stages(members) if kind == "attention" else _ffn_stages(kind, members)
        )
        found += [Stage(first.kind, (*waiting, *first.steps), first.main), *rest]
        waiting = []
    return [*found, _stage("final", waiting)] if waiting else found


def _attention_stages(steps: list[Entry]) -> list[Stage]:
    """Q/K/V, Attention and Output. The middle one runs from the scores to the weights."""
    names = [local(step.name) for step in steps]
    # Under other names, the scores are the first step to bring two of these steps together, and
    # the weighted sum is the last.
    own = {step.name for step in steps}
    meetings = [at for at, step in enumerate(steps) if len(own.intersection(step.reads)) > 1]
    start = names.index("scores") if "scores" in names else min(meetings, default=0)
    stop = names.index("attn") + 1 if "attn" in names else max(meetings, default=len(steps))
    stop = max(stop, start + 1)
    while names[stop:] and names[stop].removeprefix("attn_").isdigit():  # attn was assigned again
        stop += 1
    middle = Stage("attention", tuple(steps[start:stop]), steps[stop - 1].name)
    before = [_stage("qkv", steps[:start])] if start else []
    return [*before, middle, *([_stage("output", steps[stop:])] if steps[stop:] else [])]


def _ffn_stages(kind: str, steps: list[Entry]) -> list[Stage]:
    """A mixture is two stages: the router and the experts."""
    if not any("route" in step.functions for step in steps):
        return [_stage(kind, steps)]
    parts = groupby(steps, lambda step: "router" if "route" in step.functions else "experts")
    return [_stage(part, list(members)) for part, members in parts]


def _stage(kind: str, steps: list[Entry]) -> Stage:
    return Stage(kind, tuple(steps), steps[0].name)


def focus_of(outline: Outline, stage: Stage, name: str) -> str:
    """The step whose equation shows a matrix: the step itself, or the first to read a weight."""
    if any(step.name == name for step in outline.steps):
        return name
    return next((step.name for step in (*stage.steps, *outline.steps) if name in step.reads), name)
