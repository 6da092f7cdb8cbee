"""Projects vectors onto a plane, and draws them there as labelled points and arrows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.render import lettering
from anatomy.render.markup import Markup, tag

Role = Literal["main", "result", "other"]  # in the order in which labels get room
Box = tuple[float, float, float, float]  # left, top, right, bottom

_WIDTH, _HEIGHT, _MARGIN = 520, 300, 44  # pixels
_TYPE = 13
_FLAT = 1e-6  # of the widest spread: a direction with less is rounding error
_SIDES = ((1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1))


class Point(NamedTuple):
    label: str
    role: Role


class Arrow(NamedTuple):
    start: int  # among the points
    end: int
    style: Literal["solid", "dashed"]


@dataclass(frozen=True)
class Plane:
    places: tuple[tuple[float, float], ...]
    dims: int
    kept: float  # the share of the vectors' variance that lies in the plane
    is_anchored: bool  # it passes through the first three vectors


def project(vectors: np.ndarray, anchored: bool = False) -> Plane | None:
    """Onto the first two principal components, or the plane of the first three vectors, if asked
    for and they span one. None if there is nothing to draw."""
    if len(vectors) < 2 or not np.isfinite(vectors).all() or (vectors == vectors[0]).all():
        return None
    centred = vectors - vectors.mean(axis=0, dtype=float)
    if not np.isfinite(np.vdot(centred, centred)):  # too long to square
        return None
    axes = _principal(centred[:3]) if anchored else np.empty(0)
    is_anchored = len(axes) == 2
    axes = axes if is_anchored else _principal(centred)
    places = np.pad(centred @ axes.T, ((0, 0), (0, 2 - len(axes))))
    if is_anchored:  # turned so that the way from the second point to the first is to the right
        x, y = (places[0] - places[1]) / math.dist(places[0], places[1])
        places = places @ np.array([[x, -y], [y, x]])
    else:
        places *= np.where(places[0] > 0, -1, 1)  # the first point is towards the lower left
    kept = float(np.sum(places**2) / np.sum(centred**2))
    return Plane(tuple((x, y) for x, y in places.tolist()), vectors.shape[1], kept, is_anchored)


def _principal(vectors: np.ndarray) -> np.ndarray:
    _, spreads, directions = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return np.asarray(directions[spreads > _FLAT * spreads[0]][:2])


def figure(
    plane: Plane, points: Sequence[Point], arrows: Sequence[Arrow], about: str, lang: Language
) -> Markup:
    """Both directions have one scale, so lengths and angles in the plane are true."""
    places = np.array(plane.places) * (1, -1)
    low, high = places.min(axis=0), places.max(axis=0)
    room = np.array([_WIDTH, _HEIGHT]) - (3 * _MARGIN, 1.3 * _MARGIN)
    scale = 1 / max((high - low) / room)
    places = ((places - (low + high) / 2) * scale + (_WIDTH / 2, _HEIGHT / 2)).round(1)
    dots = [
        tag("circle", tag("title", point.label), cx=x, cy=y, r=radius, class_=point.role)
        for point, (x, y) in zip(points, places.tolist(), strict=True)
        for radius in [{"main": 4, "result": 7, "other": 3}[point.role]]
    ]
    picture = tag(
        "svg",
        (_arrow(places[start], places[end], style) for start, end, style in arrows),
        reversed(dots),
        _labels(points, places, arrows),
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label=about,
        translate="no",
    )
    key = "plane.anchored" if plane.is_anchored else "plane.principal"
    # Rounded down, so that 100% means that nothing is lost.
    how = say(lang, key, dims=plane.dims, kept=math.floor(100 * plane.kept + 1e-6))
    lost = say(lang, "plane.lost") if plane.kept < 1 - 1e-8 else None
    text = tag("p", about), tag("p", how, " ", lost, class_="muted")
    return tag("figure", picture, tag("figcaption", text), class_="tabs-plane")


def _arrow(start: np.ndarray, end: np.ndarray, style: str) -> Markup | None:
    if (length := math.dist(start, end)) < 3:
        return None
    along = (end - start) / length
    tip, size = end - min(5, length / 4) * along, min(9, length / 2)
    base, across = tip - size * along, along[::-1] * (0.4 * size, -0.4 * size)
    shaft, head = (
        " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
        for corners in ((start, base), (tip, base + across, base - across))
    )
    return tag("g", tag("polyline", points=shaft), tag("polygon", points=head), class_=style)


def _labels(
    points: Sequence[Point], places: np.ndarray, arrows: Sequence[Arrow]
) -> Iterator[Markup]:
    """Each label goes on its point's freest side. One that would cover another is left out."""
    lines = [np.linspace(places[start], places[end], 24) for start, end, _ in arrows]
    marks = np.vstack([places.repeat(4, axis=0), *lines])
    taken: list[Box] = []
    for at, text in _merged(points, places).items():
        (x, y), width = places[at], lettering.width(text, _TYPE)
        boxes = []
        for across, down in _SIDES:
            gap = 6 if across and down else 10
            left = x + across * (gap + width / 2) - width / 2
            top = y + down * (gap + _TYPE / 2) - _TYPE / 2
            left = min(max(left, 2), _WIDTH - 2 - width)
            boxes.append((left, top, left + width, top + _TYPE))
        if free := [box for box in boxes if not any(_overlap(box, each) for each in taken)]:
            taken.append(box := min(free, key=lambda each: _covered(each, marks)))
            centre = {"x": round((box[0] + box[2]) / 2), "y": round(box[3] - 2)}
            yield tag("text", text, font_size=_TYPE, class_=points[at].role, **centre)


def _merged(points: Sequence[Point], places: np.ndarray) -> dict[int, str]:
    """Points of one role in one place share a label. The last of the main ones is placed early."""
    groups: dict[object, list[int]] = {}
    for at, point in enumerate(points):
        groups.setdefault((point.role, *places[at].round()), []).append(at)
    mains = [group for group in groups.values() if points[group[0]].role == "main"]
    ordered = [*mains[:1], *mains[-1:], *groups.values()]
    return {
        group[0]: ", ".join([points[at].label for at in group[:3]] + ["…"] * (len(group) > 3))
        for group in ordered
    }


def _overlap(one: Box, other: Box) -> bool:
    return all(one[k] < other[k + 2] + 2 and other[k] < one[k + 2] + 2 for k in (0, 1))


def _covered(box: Box, marks: np.ndarray) -> int:
    return int(((marks > np.subtract(box[:2], 3)) & (marks < np.add(box[2:], 3))).all(axis=1).sum())
