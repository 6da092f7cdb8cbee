"""Draws the paper's architecture diagram horizontally, from the steps that ran."""

import re
from collections.abc import Sequence
from itertools import groupby, product
from typing import NamedTuple

from anatomy.core.catalogue import Language, say
from anatomy.core.names import LOSS, block_of, gradient_name, is_backward, target_name
from anatomy.core.types import Entry, Outline
from anatomy.render import lettering, stages
from anatomy.render.markup import Markup, join, tag
from anatomy.render.stages import Stage, local, stack_of

_ROW = 64  # the height of one stack
_TOP, _MIDDLE, _BOTTOM = 16, 29, 42  # of its boxes
_GAP, _CHIP = 15, 26
_RIGHT, _LEFT, _DOWN = "m-5 -3l5 3l-5 3", "m5 -3l-5 3l5 3", "m-3 -4l3 4l3 -4"  # arrowheads
_ONE_BOX = {*product(("qkv", "attention"), ("attention", "output"))}  # neighbours with no gap


class MapBox(NamedTuple):
    kind: str  # a stage's kind, or "add", "norm" or "step"
    steps: tuple[Entry, ...]
    main: str
    skips: tuple[str, ...] = ()  # steps that reach it by a path around a sublayer

    def reads(self) -> set[str]:
        return {name for step in self.steps for name in step.reads}


def boxes_of(outline: Outline, block: str) -> list[MapBox]:
    """The boxes of one stack from left to right, with `block` standing for all its blocks."""
    names = {step.name for step in outline.steps}
    found: list[MapBox] = []
    for stage in stages.stages(outline):
        if block_of(stage.main) not in (block, stack_of(block)):
            continue
        if stage.kind in ("embed", "logits", "next"):
            found.append(MapBox(stage.kind, stage.steps, stage.main))
            continue
        for is_inside, group in groupby(stage.steps, lambda step: bool(stages.sublayer(step))):
            if is_inside:
                found.append(MapBox(stage.kind, tuple(group), stage.main))
                continue
            for step in group:
                last = {each.name for each in found[-1].steps} if found else set()
                earlier = tuple(name for name in step.reads if name in names and name not in last)
                skips = earlier if last.intersection(step.reads) else ()
                kind = "norm" if stages.is_norm(step) else "add" if skips else "step"
                found.append(MapBox(kind, (step,), step.name, skips))
    if block.startswith("decoder") and (backward := stages.backward_stages(outline)):
        loss = MapBox("loss", backward[0].steps, LOSS)
        return [*(box for box in found if box.kind != "next"), loss]
    return found


def svg(outline: Outline, stage: Stage, step: str, lang: Language) -> Markup:
    """The figure, with `stage` lit. Each box is a button that leads to its stage."""
    rows, width, memory = [], 0.0, None
    tokens, left = _tokens_box(lang)
    forward = (each for each in outline.steps if not is_backward(each.name))
    stage, step = stages.mirrored(outline, stage), target_name(step)
    for row, (stack, group) in enumerate(groupby(forward, lambda s: stack_of(s.name))):
        blocks = [*dict.fromkeys(b for each in group if (b := block_of(each.name)) != stack)]
        block = block_of(stage.main)
        if block not in blocks:  # the nearest one: after the blocks, that is the last
            block = (blocks or [stack])[
                -1 if (block == stack and stage.kind != "embed") or stage.kind == "loss" else 0
            ]
        drawing = _Row(outline, boxes_of(outline, block), block, blocks, lang)
        parts = drawing.frame(step), drawing.wires(memory), drawing.boxes(stage, step)
        rows.append(tag("g", parts, transform=f"translate({left} {row * _ROW})"))
        width, memory = max(width, left + drawing.rights[-1] + 14), drawing.rights[-1]
    return tag(
        "svg",
        tokens,
        rows,
        class_="architecture",
        viewBox=f"0 0 {width:.0f} {len(rows) * _ROW - 4}",
        style=f"--width: {width:.0f}",
        font_family=lettering.FONT,
        text_anchor="middle",
    )


def _tokens_box(lang: Language) -> tuple[Markup, int]:
    """The tokenizer has no steps, so its box opens a tab. Also gives where the next box begins."""
    label = say(lang, "view.tokens")
    width = round(lettering.width(label, 13)) + 14
    box = tag(
        "g",
        tag("rect", x=2, y=_TOP, width=width, height=_BOTTOM - _TOP, rx=3),
        tag("text", label, x=2 + width / 2, y=_MIDDLE + 4.5, font_size=13),
        id="map-tokens",
        class_="node",
        role="button",
        tabindex=0,
        aria_label=label,
        data_action="tabs.tokens",
    )
    wire = tag("path", d=f"M{2 + width} {_MIDDLE}h{_GAP}{_RIGHT}", class_="wires")
    return join(box, wire), width + _GAP


class _Row:
    """One stack, laid out."""

    def __init__(
        self, outline: Outline, boxes: list[MapBox], block: str, blocks: list[str], lang: Language
    ) -> None:
        self.outline, self.nodes, self.block, self.blocks = outline, boxes, block, blocks
        self.lang = lang
        self.is_backward = bool(stages.backward_stages(outline))
        self.inside = [at for at, node in enumerate(boxes) if "." in block_of(node.main)]
        self.labels = [self._label(node) for node in boxes]
        self.columns = (len(blocks) + 1) // 2 if len(blocks) > 1 else 0  # of the blocks' buttons
        self.lefts: list[float] = []
        self.rights: list[float] = []
        x = 2.0
        for at, (node, label) in enumerate(zip(boxes, self.labels, strict=True)):
            if self.inside and at == self.inside[0]:
                x += _GAP
            elif (boxes[at - 1].kind, node.kind) in _ONE_BOX:
                x -= _GAP
            self.lefts.append(x)
            x += 26 if node.kind == "add" else round(min(lettering.width(label, 13), 110)) + 18
            self.rights.append(x)
            x += _GAP
            if self.inside and at == self.inside[-1]:
                x += 34 + self.columns * _CHIP
        self.end = self.rights[self.inside[-1]] + 40 + self.columns * _CHIP if self.inside else 0

    def _label(self, node: MapBox) -> str:
        return local(node.main) if node.kind == "step" else say(self.lang, f"stage.{node.kind}")

    def _link(self, step: str) -> str:
        return gradient_name(step) if self.is_backward and step != LOSS else step

    def _arrow(self, path: str, head: str, reverse_head: str) -> str:
        """A wire, whose arrowhead is at its start in the backward pass."""
        start = re.split("[HVh]", path)[0]
        return f"{path}{start}{reverse_head}" if self.is_backward else path + head

    def frame(self, step: str) -> Markup:
        """The outline of the block, its N×, and a button for each block."""
        if not self.inside:
            return Markup()
        left, right = self.lefts[self.inside[0]] - _GAP - 5, self.rights[self.inside[-1]]
        names = {each.name for each in self.outline.steps}
        chips = []
        for at, block in enumerate(self.blocks if self.columns else ()):
            twin = block + step.removeprefix(self.block)  # the same step of that block
            first = next(s.name for s in self.outline.steps if block_of(s.name) == block)
            x, y = right + 36 + at % self.columns * _CHIP, 4 + at // self.columns * _CHIP
            chips.append(
                _button(
                    tag("rect", x=x, y=y, width=_CHIP - 2, height=_CHIP - 2, rx=4),
                    tag("text", local(block), x=x + _CHIP / 2 - 1, y=y + 16, font_size=12),
                    step=self._link(twin if twin in names else first),
                    label=say(self.lang, "map.block", number=local(block)),
                    kind="block",
                    is_current=block == self.block and block_of(step) == block,
                    is_shown=block == self.block,
                )
            )
        return join(
            tag("rect", class_="frame", x=left, y=1, width=self.end - left, height=56, rx=7),
            tag("text", f"{len(self.blocks)}×", class_="times", x=right + 19, y=22, font_size=13),
            chips,
        )

    def wires(self, memory: float | None) -> Markup:
        paths = []
        for start, stop in zip(self.rights, self.lefts[1:], strict=False):
            if start < stop:
                crosses_chips = self.columns and start == self.rights[self.inside[-1]]
                start = self.end if crosses_chips else start
                paths.append(
                    tag("path", d=self._arrow(f"M{start} {_MIDDLE}H{stop}", _RIGHT, _LEFT))
                )
        for at, node in enumerate(self.nodes):
            centre = (self.lefts[at] + self.rights[at]) / 2
            for name in node.skips:
                makers = [
                    n for n in self.inside if any(s.name == name for s in self.nodes[n].steps)
                ]
                first = self.lefts[(self.inside or [at])[0]] - _GAP
                x = (self.rights[makers[0]] if makers else first) + 5
                route = f"M{x} {_MIDDLE}V12q0 -5 5 -5H{centre - 5}q5 0 5 5V{_TOP}"
                paths.append(tag("path", class_="residual", d=self._arrow(route, _DOWN, _DOWN)))
            if (
                memory
                and node.kind != "loss"
                and any(stack_of(name) != stack_of(node.main) for name in node.reads())
            ):
                route = f"M{memory} {_MIDDLE - _ROW}h10V-3H{centre}V{_TOP}"
                paths.append(tag("path", class_="memory", d=self._arrow(route, _DOWN, _LEFT)))
        return tag("g", paths, class_="wires")

    def boxes(self, stage: Stage, step: str) -> Markup:
        """The stage's boxes are tinted, and the one that computes or uses `step` is lit."""
        shown = [node for node in self.nodes if stage.has(node.main)]
        makers = [node for node in shown if any(each.name == step for each in node.steps)]
        lit = [*makers, *(node for node in shown if step in node.reads()), *shown][:1]
        places = zip(self.nodes, self.labels, self.lefts, self.rights, strict=True)
        return join(
            _box(
                node._replace(main=self._link(node.main)),
                label,
                left,
                right,
                node in lit,
                node in shown,
                self.lang,
            )
            for node, label, left, right in places
        )


def _box(
    node: MapBox,
    label: str,
    left: float,
    right: float,
    is_lit: bool,
    is_shown: bool,
    lang: Language,
) -> Markup:
    centre, radius = (left + right) / 2, 13 if node.kind == "add" else 3
    text, caption = "+" if node.kind == "add" else label, _caption(node, lang)
    return join(
        _button(
            tag("rect", x=left, y=_TOP, width=right - left, height=_BOTTOM - _TOP, rx=radius),
            lettering.fitted(text, 13, 110, x=centre, y=_MIDDLE + 4.5),
            step=node.main,
            label=f"{label} ({node.main})",
            kind=node.kind,
            is_current=is_lit,
            is_shown=is_shown,
        ),
        caption and tag("text", caption, class_="caption", x=centre, y=53.5, font_size=10),
    )


def _caption(node: MapBox, lang: Language) -> str:
    stack = stack_of(node.main)
    if node.kind == "embed" and stack in ("encoder", "decoder"):
        return say(lang, f"map.{stack}")
    if node.kind != "attention":
        return ""
    if ".cross." in node.main:
        return say(lang, "map.cross")
    return say(lang, "map.masked" if f"{stack}.mask" in node.reads() else "map.self")


def _button(
    *shapes: Sequence[str], step: str, label: str, kind: str, is_current: bool, is_shown: bool
) -> Markup:
    return tag(
        "g",
        shapes,
        id=f"map-{kind}-{block_of(step) if kind == 'block' else step}",
        class_=f"node {kind}-node" + " shown" * is_shown,
        role="button",
        tabindex=0,
        aria_label=label,
        aria_current="step" if is_current else None,
        data_action="stage",
        data_link_step=step,
    )
