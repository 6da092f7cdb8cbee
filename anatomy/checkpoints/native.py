"""Finds a checkpoint's files and tokenizer in CPython, with the libraries of the `hub` extra."""

import importlib
import os
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from anatomy.checkpoints import files
from anatomy.checkpoints.tokenizer import Library
from anatomy.core import hub_ids
from anatomy.core.errors import CheckpointError

kernel = None  # of matrix products: numpy has BLAS here


def locate(name: str | Path) -> Callable[[str], Path | None]:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return files.finder(folder)
    if isinstance(name, Path) or folder.exists() or _is_meant_as_folder(name):
        key = "near_folder" if isinstance(name, str) and hub_ids.find(name) else "no_folder"
        raise CheckpointError(f"checkpoint.{key}", name=name)
    model = hub_ids.read(name)
    return lambda file: _download(model, file)


def _is_meant_as_folder(name: str) -> bool:
    """Whether a missing path such as `models/gtp2`, which looks like a Hub id, is a local typo."""
    if hub_ids.is_address(name) or "://" in name:
        return False
    model = hub_ids.find(name)
    if model is None or name.partition("/")[1:] == ("/", ""):  # a/b/c, or gpt2/
        return True
    if hub_ids.is_well_known(model):
        return False
    parent, child = model.split("/")
    alike = get_close_matches(parent, os.listdir(), cutoff=0.75)
    return os.path.isdir(parent) or any(Path(each, child).is_dir() for each in alike)


def _download(name: str, file: str) -> Path | None:
    hub = _library("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(name, file))
    except Exception as error:  # the library passes on the errors of its HTTP clients
        causes = [cause for cause in (error, error.__cause__) if cause is not None]
        for cause in causes:
            status = getattr(getattr(cause, "response", None), "status_code", None)
            if status == 404 and file != files.CONFIG:
                return None
            if status is not None:
                raise files.refusal(name, file, status) from error
        # Offline, a file that the cache lacks may be one that the Hub lacks too.
        if file == files.WEIGHTS and isinstance(hub.try_to_load_from_cache(name, files.INDEX), str):
            return None
        if file in files.FOR_CHAT and hub.try_to_load_from_cache(name, file) is not None:
            return None  # the cache has noted that there is no such file
        raise CheckpointError("checkpoint.download", name=name, file=file, detail=error) from error


def open_library(description: str) -> Library:
    parse = _library("tokenizers").Tokenizer.from_str
    try:
        tokenizer = parse(description)
    except Exception as error:  # the library has no narrower one
        raise files.damaged(files.TOKENIZER, error) from None
    # The file may hold the settings of its last training batch.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Library(
        encode=lambda text, framed: tokenizer.encode(text, add_special_tokens=framed).ids,
        decode=tokenizer.decode,
    )


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise CheckpointError("checkpoint.extra", library=name) from None
