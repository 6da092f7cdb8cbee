"""Turns values into colours: one hue from 0 to 1, or blue-white-red around zero."""

import math
from functools import cache

import numpy as np

from anatomy.core.types import Scale

SHADES = 129  # odd, so that zero is pure white
INFINITE, UNDEFINED = SHADES, SHADES + 1  # two more places in every palette
ZERO_INK = "#6f747d"  # an exact zero recedes

_STOPS = {
    "share": ("ffffff", "c9e9e0", "7cc7b8", "2a9187", "0a5752"),
    "signed": ("1f5aa6", "8fb9e0", "ffffff", "f2a48c", "b2202c"),
}
_MARKS = ("c8cbd0", "ffd84d")


def scale_of(values: np.ndarray, along: str = "") -> Scale:
    """Rows of shares get one hue. Elsewhere a few outliers must not bleach all the other cells.

    `along` is the kind of the last axis. A vector of features that sums to 1 does so by chance.
    """
    flat = np.ravel(values, "K")  # in memory's order, or a transposed matrix would be copied
    sizes = np.abs(flat[:: 1 + 2 * (flat.size // 200_000)].astype(float))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if not sizes.size:
        return Scale("signed")
    is_wiring = values.ndim == 2 and sizes.min() == 1  # such as an identity matrix of weights
    if (
        values.ndim
        and along in ("", "token", "word", "expert")
        and not is_wiring
        and flat.min() >= 0
        and np.abs(values.sum(axis=-1) - 1).max() < 1e-3
    ):
        return Scale("share")
    sizes.partition(usual := int(0.99 * sizes.size))
    limit = min(float(sizes.max()), 3 * float(sizes[usual]), 1e300)
    # Rounded up, so that the legend is short and gives away no cell of an exercise.
    unit = 10.0 ** max(math.floor(math.log10(limit)), -300) / 2
    return Scale("signed", math.ceil(limit / unit) * unit)


def shades(values: np.ndarray, scale: Scale) -> np.ndarray:
    """Each value's place in its scale's palette."""
    values = np.asarray(values, dtype=float)
    limit = scale.limit if 0 < scale.limit < math.inf else 1.0
    part = np.clip(np.where(np.isfinite(values), values, 0), -limit, limit) / limit
    part = np.maximum(part, 0) if scale.kind == "share" else (part + 1) / 2
    places = np.where(np.isinf(values), INFINITE, np.rint(part * (SHADES - 1)))
    return np.where(np.isnan(values), UNDEFINED, places).astype(np.uint8)


@cache
def palette(kind: str) -> np.ndarray:
    """[shade, red green blue]"""
    stops = np.array([list(bytes.fromhex(stop)) for stop in _STOPS[kind]])
    at = np.linspace(0, len(stops) - 1, SHADES)
    ramp = np.stack([np.interp(at, np.arange(len(stops)), each) for each in stops.T], axis=1)
    marks = [list(bytes.fromhex(mark)) for mark in _MARKS]
    return np.asarray(np.rint(np.vstack([ramp, marks])), dtype=np.uint8)


@cache
def fills(kind: str) -> tuple[str, ...]:
    return tuple("#" + colour.tobytes().hex() for colour in palette(kind))


@cache
def inks(kind: str) -> tuple[str, ...]:
    """Black or white for each shade, whichever contrasts more. That is never less than 4.5:1."""
    luminance = ((palette(kind) / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    return tuple("#000" if each > 0.179 else "#fff" for each in luminance)
