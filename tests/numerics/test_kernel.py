"""The browser's SIMD kernel by itself, under Node."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from anatomy.site.scripts import scripts
from anatomy.site.tools import program


@pytest.fixture
def multiplied(tmp_path):
    module, file = tmp_path / "matmul.mjs", tmp_path / "matrices.json"
    module.write_bytes(scripts()["modules/matmul.js"])

    def run(pairs):
        file.write_text(json.dumps([[x.tolist(), columns.tolist()] for x, columns in pairs]))
        command = [program("node"), Path(__file__).with_name("kernel.mjs"), module, file]
        products = json.loads(subprocess.check_output(command))
        for (x, _), (before, *cells, after) in zip(pairs, products, strict=True):
            assert before is after is None, "a write beyond the product"
            yield np.array(cells, np.float32).reshape(len(x), -1)

    return run


def test_products_of_any_shape_are_right_beyond_two_gigabytes(multiplied):
    random = np.random.default_rng(0)
    shapes = [(1, 1, 1), (4, 4, 4), (5, 3, 8), (3, 96, 1), (8, 193, 64)]
    shapes += random.integers(1, (14, 220, 12), (30, 3)).tolist()
    shapes += (random.integers(1, (14, 220, 12), (30, 3)) * (1, 1, 4)).tolist()
    pairs = [
        (random.standard_normal((rows, depth), "f"), random.standard_normal((count, depth), "f"))
        for rows, count, depth in shapes
    ]
    for (x, columns), product in zip(pairs, multiplied(pairs), strict=True):
        np.testing.assert_allclose(product, x.astype(float) @ columns.T, atol=1e-5)


@pytest.mark.parametrize("depth", [64, 67])
def test_a_rows_bits_do_not_depend_on_the_other_rows(multiplied, depth):
    x, columns = np.split(np.random.default_rng(0).standard_normal((210, depth), "f"), [9])
    whole, *tails = multiplied([(x[top:], columns) for top in range(9)])
    for tail in tails:
        np.testing.assert_array_equal(tail, whole[-len(tail) :])
