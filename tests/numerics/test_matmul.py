import gc

import numpy as np
import pytest

from anatomy import model
from anatomy.numerics import matmul
from anatomy.numerics.matmul import without_blas

pytestmark = pytest.mark.wasm


def numbers(*shape, seed=0):
    return np.sin(np.arange(np.prod(shape)) ** 1.5 + seed).reshape(shape).astype(np.float32)


def frozen(array):
    return np.frombuffer(array.T.tobytes(), array.dtype).reshape(array.T.shape).T


@pytest.fixture
def reusing():
    with matmul.reusing():
        yield


@pytest.fixture
def computed(monkeypatch):
    """The number of rows of each product that was not reused."""
    counts, product = [], matmul._product
    monkeypatch.setattr(matmul, "_product", lambda x, *w: counts.append(len(x)) or product(x, *w))
    return counts


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((2, 300), (300, 14000)),
        ((300,), (300, 256)),
        ((2, 3, 300), (300, 256)),
        ((0, 300), (300, 256)),
        ((6, 5, 64), (6, 64, 7)),
        ((1, 5, 64), (6, 64, 7)),
        ((256, 300), (300,)),
    ],
)
def test_a_product_has_numpys_shape_type_and_values(a, b, dtype):
    a, b = (numbers(*a) * 2).astype(dtype), numbers(*b, seed=1)
    for right in (b, frozen(b), frozen(b)[..., ::-1]):
        product, expected = without_blas(a, right), a @ right
        assert (product.shape, product.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(product, expected, atol=5e-4)


def test_small_products_are_exactly_numpys():
    a, b = numbers(2, 64, 8), numbers(2, 8, 64)
    np.testing.assert_array_equal(without_blas(a, b), a @ b)


def test_shapes_that_do_not_fit_get_numpys_error():
    with pytest.raises(ValueError, match="mismatch in its core dimension"):
        without_blas(numbers(3, 512), frozen(numbers(256, 256)))


@pytest.mark.usefixtures("reusing")
def test_only_changed_rows_are_computed_and_the_bits_are_those_of_a_fresh_product(computed):
    x, w = numbers(9, 256), frozen(numbers(256, 300))
    without_blas(x[:8], w)[:] = 0  # the caller may write to a result
    x[2, -1] = np.nextafter(x[2, -1], 2)
    np.testing.assert_array_equal(without_blas(x, w[:]), without_blas(x, np.array(w)))
    assert computed == [8, 2, 9]


@pytest.mark.usefixtures("reusing")
def test_a_growing_sequence_has_each_row_computed_once(computed):
    x, w = numbers(40, 256), frozen(numbers(256, 300))
    for length in range(1, 41):
        without_blas(x[:length], w)
    assert computed == [1] * 40


@pytest.mark.parametrize("shape", [(256,), (1, 256), (12, 9, 256)])
def test_the_rows_under_any_leading_axes_go_to_the_kernel_as_one_product(monkeypatch, shape):
    given = []

    def kernel(x, columns, product):
        assert all(array.flags.c_contiguous for array in (x, columns, product))
        given.append(x.shape)
        product[:] = x @ columns.T

    monkeypatch.setattr(matmul, "kernel", kernel)
    x, w = np.asfortranarray(numbers(*shape)), numbers(256, 300)
    np.testing.assert_allclose(without_blas(x, w), x @ w, atol=5e-4)
    assert given == [(x.size // 256, 256)]


def test_no_row_is_kept_unless_reuse_is_asked_for(computed):
    x, w = numbers(3, 256), frozen(numbers(256, 300))
    without_blas(x, w)
    without_blas(x, w)
    assert computed == [3, 3]


@pytest.mark.usefixtures("reusing")
def test_a_matrix_that_can_change_is_never_remembered():
    x, w = numbers(2, 256), numbers(256, 256)
    view = w[:]
    view.setflags(write=False)
    without_blas(x, view)
    w[:] = 0
    assert not without_blas(x, view).any()


@pytest.mark.usefixtures("reusing")
def test_views_of_one_matrix_are_told_apart():
    x, w = numbers(2, 256), frozen(numbers(256, 512))
    for view in (w[:, :256], w[:, 256:], w[:, :256].T, w[:, ::2]):
        np.testing.assert_allclose(without_blas(x, view), x @ view, atol=5e-4)


@pytest.mark.usefixtures("reusing")
def test_memory_is_bounded_and_goes_with_the_matrix(monkeypatch):
    gc.collect()
    before, w = set(matmul._memos), frozen(numbers(256, 256))
    for seed in range(30):
        without_blas(numbers(4, 256, seed=seed), w)
    (key,) = set(matmul._memos) - before
    assert len(matmul._memos[key].rows) == 4 + matmul._SPARE_ROWS
    monkeypatch.setattr(matmul, "_MEMO_BYTES", 100_000)
    np.testing.assert_allclose(without_blas(numbers(99, 256), w), numbers(99, 256) @ w, atol=5e-4)
    assert len(matmul._memos[key].rows) == 4 + matmul._SPARE_ROWS
    del w
    assert key not in matmul._memos


def test_earlier_rows_of_masked_attention_keep_every_bit_as_the_sequence_grows():
    def attend(length, rows=slice(None)):
        Q, K, V = (model.split_heads(numbers(140, 384, seed=s)[:length], 6) for s in range(3))
        mask = np.triu(np.full((length, length), -np.inf, np.float32), 1)
        scores = without_blas(Q[:, rows], K.swapaxes(-1, -2))
        return without_blas(model.softmax(scores / 8 + mask[rows]), V)

    longest = attend(140)
    for length in (2, 7, 8, 9, 16, 33, 129):
        np.testing.assert_array_equal(attend(length), longest[:, :length])
        np.testing.assert_array_equal(attend(length, np.s_[-1:])[:, 0], longest[:, length - 1])
