"""Keeps downloaded checkpoints in the browser's Cache Storage, one cache for each."""

from contextlib import suppress
from typing import Any

from js import Blob, Response, window
from pyodide.ffi import JsException, to_js

from anatomy.checkpoints import files

Files = dict[str, Any]  # Blobs, by file name

_PREFIX = "anatomy-checkpoint-v1:"
_PART = 2**25  # bytes; a private window refuses one entry of several hundred megabytes
# A browser may deny storage, and a site without HTTPS has no `caches` at all.
_DENIED = (JsException, AttributeError)


async def set_aside(name: str, file: str, pieces: list[Any]) -> None:
    """Stores a download's pieces as soon as they make a part, and puts that in their place.

    In a private window Chromium holds only 500 MB of Blobs that are not stored.
    """
    done = next((at for at, piece in enumerate(pieces) if piece.size != _PART), len(pieces))
    if sum(piece.size for piece in pieces[done:]) > _PART:
        loose = Blob.new(to_js(pieces[done:]))
        part = loose.slice(0, _PART)
        with suppress(*_DENIED):
            cache, key = await window.caches.open(_PREFIX + name), _key(file, done * _PART)
            await cache.put(key, Response.new(part))
            part = await (await cache.match(key)).blob()
        pieces[done:] = part, loose.slice(_PART)


async def keep(name: str, found: Files) -> bool:
    """The config is written last, so a cache that has it is complete."""
    try:
        cache = await window.caches.open(_PREFIX + name)
        for file in sorted(found, key=lambda file: file == files.CONFIG):
            for start in range(0, found[file].size, _PART):
                if not await cache.match(key := _key(file, start)):
                    await cache.put(key, Response.new(found[file].slice(start, start + _PART)))
    except _DENIED:
        await delete(name)
        return False
    return True


async def read(name: str) -> Files | None:
    found = await _contents(name)
    return found if files.CONFIG in found else None


async def sizes() -> dict[str, int]:
    """The bytes kept for each checkpoint, unfinished ones included, so that all can be deleted."""
    names = []
    with suppress(*_DENIED):
        keys = await window.caches.keys()
        names = [key.removeprefix(_PREFIX) for key in keys if key.startswith(_PREFIX)]
    return {name: size(await _contents(name)) for name in names}


async def delete(name: str) -> None:
    with suppress(*_DENIED):
        await window.caches.delete(_PREFIX + name)


def size(found: Files) -> int:
    return sum(blob.size for blob in found.values())


async def _contents(name: str) -> Files:
    with suppress(*_DENIED):
        if await window.caches.has(_PREFIX + name):
            cache = await window.caches.open(_PREFIX + name)
            parts: dict[str, list[Any]] = {}
            for request in sorted(await cache.keys(), key=lambda request: _place(request)[1]):
                file, _ = _place(request)
                parts.setdefault(file, []).append(await (await cache.match(request)).blob())
            return {file: Blob.new(to_js(blobs)) for file, blobs in parts.items()}
    return {}


def _key(file: str, start: int) -> str:
    return f"/{file}/{start}"


def _place(request: Any) -> tuple[str, int]:
    """The file that a stored part belongs to, and the byte at which it starts."""
    *_, file, start = request.url.split("/")
    return file, int(start)
