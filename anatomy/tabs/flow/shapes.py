"""The geometry of one stack in the Flow picture, and the shapes that its parts are made of."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from anatomy.core.catalogue import say
from anatomy.core.glossary import gloss
from anatomy.core.names import block_of
from anatomy.core.types import Entry, Scale
from anatomy.render import bitmap, lettering, stages
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.tabs.content import View
from anatomy.tabs.flow.parts import Crop, Flow, Lane

CARD_TOP = 24
LINE = 12  # the height of a token's row in a card
_FEW_BLOCKS, _FEW_TOKENS = 3, 8  # past these, blocks are narrow and rows have no words


def shape(name: str, style: str | None, *children: Child, **attributes: object) -> Markup:
    """An element of class `flow-<style>`, with its numbers rounded."""
    short = {key: round(x, 1) if isinstance(x, float) else x for key, x in attributes.items()}
    return tag(name, children, class_=style and f"flow-{style}", **short)


def rect(style: str, x: float, y: float, width: float, height: float, radius: float = 0) -> Markup:
    return shape("rect", style, x=x, y=y, width=width, height=height, rx=radius or None)


def text(style: str, words: str, x: float, y: float, size: float, room: float = 400) -> Markup:
    return lettering.fitted(words, size, room, x=round(x, 1), y=round(y, 1), class_=f"flow-{style}")


def path(style: str, *route: str | float, **attributes: object) -> Markup:
    commands = (each if isinstance(each, str) else f"{round(each, 1):g}" for each in route)
    return shape("path", style, d=" ".join(commands), **attributes)


def scale_of(values: np.ndarray, is_shares: bool) -> Scale:
    """A few large values get the strongest colour, so that they do not bleach the rest."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not sizes.size:
        return Scale("signed")
    largest = float(sizes.max())
    return (
        Scale("share", largest)
        if is_shares
        else Scale("signed", min(largest, 4 * float(sizes.mean())))
    )


class Drawing:
    """A stack's tokens run as rows along the residual stream, under a card for each sublayer."""

    def __init__(self, flow: Flow, lane: Lane, view: View) -> None:
        self.flow, self.lane, self.view = flow, lane, view
        hops = groupby(lane.hops, lambda hop: block_of(hop.joined))
        self.blocks = [(name, list(members)) for name, members in hops]
        self._order = {step.name: at for at, step in enumerate(view.outline.steps)}

        count, most = len(lane.words), max(len(each.words) for each in flow.lanes)
        self.is_wide = len(self.blocks) <= _FEW_BLOCKS
        self.has_words = count <= _FEW_TOKENS
        self.has_lines = self.is_wide and most <= _FEW_TOKENS
        # The height of the picture in a card.
        self.inner = max(LINE * most, 36) if self.has_lines else 60 if self.is_wide else 34
        self.card_bottom = CARD_TOP + self.inner + (42 if self.is_wide else 22)
        self.pitch = (18 if count <= 4 else 15) if self.has_words else 112 / count
        self.top, self.depth = self.card_bottom + 26, max(count * self.pitch, 36)  # of the stream
        self.first = self.top + (self.depth - count * self.pitch) / 2
        self.middles = [self.first + (at + 0.5) * self.pitch for at in range(count)]
        self.height = round(self.top + self.depth + 25)

    def say(self, key: str, **gaps: object) -> str:
        return say(self.view.lang, key, **gaps)

    def is_hidden(self, step: str) -> bool:
        return any(cell.step == step for cell in self.view.hidden)

    def part(self, step: str, name: str, *shapes: Child, **attributes: object) -> Markup:
        """Shapes that open a step's matrices. Arrow keys move among them, as among cells."""
        now = self._order.get(self.view.step) if self.view.stepping else None
        is_ahead = now is not None and self._order[step] > now
        return tag(
            "g",
            tag("title", f"{name} ({step})"),
            shapes,
            class_="flow-part" + " flow-ahead" * is_ahead,
            role="gridcell",
            **{"data_action": "stage", "data_link_step": step, **attributes},
        )

    def stop(self, step: str, name: str, *shapes: Child) -> Markup:
        """A part that shows a step's values. Forward goes from one of these to the next."""
        current = "step" if step == self.view.step else None
        tab_stop = 0 if step == self.flow.lanes[0].start.step else None
        return self.part(
            step, name, shapes, data_stop=True, aria_current=current, tabindex=tab_stop
        )

    def caption(self, key: str, x: float) -> Markup:
        return text("note", self.say(key), x, self.height - 7, 10.5)

    def stream(self, start: float, stop: float) -> Markup:
        band = rect("band", start, self.top - 4, stop - start + 1, self.depth + 8)
        rails = [each for y in self.middles for each in ("M", start, y, "H", stop)]
        return join(band, path("rail", *rails) if self.has_words else None)

    def image(self, crop: Crop, x: float, y: float, width: float, height: float) -> Markup:
        values = crop.values
        if self.is_hidden(crop.step) or not values.size:
            values = np.full((1, 1), np.inf)  # grey
        scale = scale_of(values, crop.is_shares)
        box = {"x": x, "y": y, "width": width, "height": height, "preserveAspectRatio": "none"}
        return shape("image", None, href=bitmap.data_url(values, scale), **box)

    def rows(self, crop: Crop, x: float, y: float, width: float, pitch: float) -> Markup:
        """A matrix, cut into one strip for each token where there is room."""
        count, gap = len(self.lane.words), pitch / 4
        image = self.image(crop, x, y, width, count * pitch)
        if pitch < 8 or len(crop.values) != count:
            return join(image, rect("edge", x, y, width, count * pitch))
        tops = [y + at * pitch for at in range(count + 1)]
        cuts = [each for top in tops for each in ("M", x - 0.5, top, "h", width + 1)]
        edges = (rect("edge", x, top + gap / 2, width, pitch - gap) for top in tops[:-1])
        return join(image, path("cut", *cuts, stroke_width=gap), edges)

    def strips(self, crop: Crop, x: float, width: int) -> Markup:
        halo = rect("halo", x - 3, self.first - 2, width + 6, len(self.middles) * self.pitch + 4, 3)
        rows = self.rows(crop, x, self.first, width, self.pitch)
        return self.stop(crop.step, self.say("flow.vectors"), rows, halo)

    def pill(self, step: str, name: str, label: str, x: float, width: float) -> Markup:
        """An operation on every row of the stream."""
        centre, middle = x + width / 2, self.top + self.depth / 2
        written = text("sign", label, centre, middle + 4.5, 14)
        if len(label) > 1:
            turned = f"translate({centre + 3:.1f} {middle:.1f})rotate(-90)"
            written = lettering.fitted(label, 9, self.depth - 6, transform=turned)
        outline = rect("box", x, self.top, width, self.depth, width / 2)
        return self.part(step, name, outline, written if width >= 9 else None)

    def pills(self, steps: Sequence[Entry], x: float, width: int = 13) -> tuple[Markup, float]:
        """A pill for each step, and the x at which the row of them ends."""
        drawn = []
        for step in steps:
            name = self.say("stage.norm") if stages.is_norm(step) else stages.local(step.name)
            drawn.append(self.pill(step.name, name, name, x, width))
            x += width + 3
        return join(drawn), x

    def word(self, word: str, x: float, y: float) -> Markup:
        """A token that ends at `x`, after its gloss if the reader may need one."""
        note = gloss(word, self.view.lang)
        before = x - self.room([word], glosses=False) - 4
        return join(
            text("gloss", note, before, y + 4, 10) if note else None,
            text("word", word, x, y + 4.5, 13, 84),
        )

    def room(self, words: Sequence[str], glosses: bool = True) -> float:
        """The width of the widest token."""
        notes = (gloss(word, self.view.lang) * glosses for word in words)
        return max(
            min(lettering.width(word, 13), 84) + lettering.width(note, 11)
            for word, note in zip(words, notes, strict=True)
        )
