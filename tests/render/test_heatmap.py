import base64
import csv
import io
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest

from anatomy.core.types import Axis, Cell, Grid, Region, Scale, Window
from anatomy.render import bitmap, colour, export, heatmap
from anatomy.render.markup import Markup, join, tag

MARKUP = '"><script type="py">x</script>&'


def fill(value, scale):
    return colour.fills(scale.kind)[int(colour.shades(np.array(value), scale))]


def grid_of(values, rows=None, columns=None, lead=(), top=0, left=0):
    values = np.array(values, dtype=float)
    height, width = values.shape
    axes = (*(Axis("h", 4) for _ in lead), Axis("i", top + height), Axis("j", left + width))
    labels = tuple(rows or [""] * height), tuple(columns or [""] * width)
    window = Window(top, left, height, width)
    return Grid("s", axes, lead, window, values, *labels, colour.scale_of(values))


def cells(markup):
    found = ElementTree.fromstring(markup).findall(".//*[@data-cell]")
    return {cell.get("data-cell"): cell for cell in found}


def luminance(code):
    code = code[1:] if len(code) == 7 else code[1] * 6
    parts = [part / 255 for part in bytes.fromhex(code)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_text_and_attributes_stay_text():
    element = ElementTree.fromstring(tag("p", MARKUP, [None, tag("b", 0)], title=MARKUP))
    assert (element.text, element.get("title"), element[0].text) == (MARKUP, MARKUP, "0")
    assert join(Markup("<br>"), "<") == "<br>&lt;"


def test_aria_states_are_words_and_other_flags_are_bare():
    markup = tag("input", aria_pressed=False, hidden=True, disabled=False, class_=None)
    assert markup == '<input aria-pressed="false" hidden>'


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.9765001, "0.977"),
        (-1.25, "−1.250"),
        (-1e-9, "0.000"),
        (123456.0, "1.23e+05"),
        (-np.inf, "−∞"),
        (np.inf, "+∞"),
        (np.nan, "NaN"),
    ],
)
def test_numbers_have_three_decimals_or_a_mark(value, text):
    assert heatmap.number(value) == text


@pytest.mark.parametrize("kind", ["share", "signed"])
def test_text_is_readable_on_every_shade(kind):
    for fill, ink in zip(colour.fills(kind), colour.inks(kind), strict=True):
        darker, lighter = sorted([luminance(fill), luminance(ink)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_signed_values_run_from_blue_through_white_to_red():
    low, zero, high = (bytes.fromhex(fill(v, Scale("signed", 2))[1:]) for v in (-2, 0, 9))
    assert low[2] > low[0] and zero == b"\xff\xff\xff" and high[0] > high[2]


def test_only_rows_that_sum_to_one_get_one_hue():
    assert colour.scale_of(np.array([[0.2, 0.8], [1, 0]])) == Scale("share")
    assert colour.scale_of(np.array([[0.2, 0.7], [1, 0]])).kind == "signed"
    assert colour.scale_of(np.eye(3)).kind == "signed"
    assert colour.scale_of(np.array([[[1.0, 0, 0]]]), "query").kind == "signed"


def test_an_outlier_does_not_bleach_the_rest():
    values = np.random.default_rng(0).normal(size=(40, 40))
    values[0, 0] = 3000
    assert 2 < colour.scale_of(values).limit < 10


@pytest.mark.parametrize("value", [0.0, np.nan, -np.inf, 5e-324, 1.7e308])
def test_extreme_matrices_are_drawn(value):
    assert len(cells(heatmap.svg(grid_of([[value]]), "en", name="s"))) == 1


def test_each_cell_of_a_window_has_its_own_index_value_and_words():
    values = np.random.default_rng(1).normal(size=(3, 4))
    grid = grid_of(values, "abc", "wxyz", lead=(2,), top=10, left=20)
    drawn = cells(heatmap.svg(grid, "en", name="s"))
    assert len(drawn) == 12
    for (row, column), value in np.ndenumerate(values):
        cell = drawn[f"2,{10 + row},{20 + column}"]
        assert float(cell.find("text").text.replace("−", "-")) == round(value, 3)
    assert drawn["2,11,23"].get("aria-label").startswith("row 11 b, column 23 z: ")


def test_labels_stay_text():
    markup = heatmap.svg(grid_of([[1]], [MARKUP], [MARKUP]), "ja", name=MARKUP)
    assert "<script" not in markup
    assert MARKUP in cells(markup)["0,0"].get("aria-label")


def test_a_hidden_cell_shows_neither_its_value_nor_its_colour():
    grid, hidden = grid_of([[0.123, 0.877]]), [Cell("s", (0, 1))]
    markup = heatmap.svg(grid, "en", name="s", hidden=hidden)
    for text in (markup, export.svg(grid, "en", hidden), export.csv(grid, hidden)):
        assert "0.123" in text and "0.877" not in text
    assert fill(0.877, grid.scale) not in markup


def test_a_region_is_clipped_to_the_window_and_the_head():
    grid = grid_of(np.zeros((4, 4)), lead=(1,), top=2, left=2)
    assert heatmap.box(grid, Region("s", (0, 3, 0), (2, 4, 99))) == Window(1, 0, 1, 4)
    assert heatmap.box(grid, Region("s", (0, 3, 0), (1, 4, 99))) is None
    assert heatmap.box(grid, Region("s", (1, 0, 0), (2, 2, 99))) is None


def test_an_overview_is_a_png_with_a_pixel_for_each_cell():
    values, scale = np.array([[-1, 0, 1], [np.nan, 0.5, np.inf]]), Scale("signed")
    png, chunks = base64.b64decode(bitmap.data_url(values, scale).partition(",")[2])[8:], {}
    while png:
        end = 8 + int.from_bytes(png[:4])
        assert int.from_bytes(png[end : end + 4]) == zlib.crc32(png[4:end])
        chunks[png[4:8]], png = png[8:end], png[end + 4 :]
    assert struct.unpack(">II", chunks[b"IHDR"][:8]) == (3, 2)
    pixels = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(2, 4)[:, 1:]
    colours = ["#" + chunks[b"PLTE"][3 * at : 3 * at + 3].hex() for at in pixels.ravel().tolist()]
    assert colours == [fill(value, scale) for value in values.flat]


def test_csv_keeps_every_digit_and_runs_no_formula():
    values = np.random.default_rng(2).normal(size=(2, 2))
    text = export.csv(grid_of(values, ["=A1", 'a,"b'], ["+x", ""]))
    head, *rows = csv.reader(io.StringIO(text))
    assert head[1:] == ["'+x", "1"] and [row[0] for row in rows] == ["'=A1", 'a,"b']
    assert np.array_equal(np.array([row[1:] for row in rows], dtype=float), values)


def test_an_svg_file_is_well_formed_whatever_its_labels_hold():
    root = ElementTree.fromstring(export.svg(grid_of([[1]], ["\x00\x1b"], [MARKUP]), "en"))
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
