"""Finds a checkpoint's files, tokenizer and matrix kernel, which the page gave the worker."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyodide_js
from js import JSON
from js_matmul import SCRATCH_CELLS, multiplier
from js_tokenizers import Tokenizer
from pyodide.ffi import JsException, to_js

from anatomy.checkpoints import files
from anatomy.checkpoints.tokenizer import Library


def _address(array: np.ndarray) -> int:
    return int(array.__array_interface__["data"][0])


def kernel(x: np.ndarray, columns: np.ndarray, product: np.ndarray) -> None:
    _multiply(_address(x), _address(columns), _address(product), *product.shape, x.shape[1])


_scratch = np.empty(SCRATCH_CELLS, np.float32)
_multiply = multiplier(pyodide_js._module.memory, _address(_scratch))


def locate(name: str | Path) -> Callable[[str], Path | None]:
    return files.finder(Path(files.mount_point(str(name))))


def open_library(description: str) -> Library:
    options = to_js({"clean_up_tokenization_spaces": False})  # as in the Python library
    try:
        tokenizer = Tokenizer.new(JSON.parse(description), options)
    except JsException as error:
        raise files.damaged(files.TOKENIZER, error) from None
    return Library(
        encode=lambda text, framed: list(tokenizer.encode(text, add_special_tokens=framed).ids),
        decode=lambda ids: tokenizer.decode(to_js(ids)),
    )
