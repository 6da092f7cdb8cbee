"""Asks the Hugging Face Hub for the sizes of a checkpoint's files, and downloads them."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from anatomy.checkpoints import files
from anatomy.checkpoints.architectures import read_plan
from anatomy.core.errors import CheckpointError
from web.browser.dom import JsException, document, to_js, window
from web.browser.files import blob
from web.panels.checkpoints import store
from web.panels.checkpoints.store import Files

MAX_BYTES = 2 * 10**9  # WebAssembly can address 4 GB, and a run needs room beside the weights
PATIENCE_SECONDS = 30  # without a byte
_PIECE = 2**20  # bytes that are gathered before they are moved into a Blob and reported


@dataclass(frozen=True)
class Offer:
    """A checkpoint's files at one revision, and as much of each as has arrived."""

    name: str
    revision: str
    sizes: dict[str, int] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)  # each file's ETag, or else its commit
    pieces: dict[str, list[Any]] = field(default_factory=dict)
    complete: Files = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    @property
    def arrived(self) -> int:
        return sum(piece.size for parts in self.pieces.values() for piece in parts)

    @property
    def version(self) -> str | None:
        """Equal for two offers only if their files are. None if the Hub gave no way to tell."""
        return repr((self.sizes, self.tags)) if all(self.tags.values()) else None


def _address() -> str:
    return str(document.querySelector("meta[name=hub]").content)


def host() -> str:
    return str(window.URL.new(_address()).host)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 10**7 else f"{max(size / 1e6, 0.1):.1f} MB"


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        sizes = {"size": megabytes(size), "limit": megabytes(MAX_BYTES)}
        raise CheckpointError("checkpoint.too_large", name=name, **sizes)


async def ask_sizes(name: str) -> Offer:
    """Reads one byte of each file, and the list of shards if there is one."""
    size, tag, commit = await _peek(name, "main", files.CONFIG)
    commit = commit if re.fullmatch("[0-9a-f]{40}", commit) else ""
    offer = Offer(name, commit or "main", {files.CONFIG: size}, {files.CONFIG: tag or commit})

    async def measure(file: str) -> None:
        offer.sizes[file], tag, _ = await _peek(name, offer.revision, file)
        offer.tags[file] = tag or commit
        # Compressed JSON may come with no length, and is small.
        if not offer.sizes[file] and not file.endswith(".json"):
            raise CheckpointError("checkpoint.no_size", file=file)
        check_size(name, offer.size)

    try:
        await measure(files.WEIGHTS)
    except CheckpointError as error:
        if error.key != "checkpoint.no_safetensors":
            raise
        await measure(files.INDEX)
        for shard in files.shards(await _bytes(offer, files.INDEX)):
            await measure(shard)
    await measure(files.TOKENIZER)
    return offer


async def _peek(name: str, revision: str, file: str) -> tuple[int, str, str]:
    """A file's size, ETag and commit, each 0 or empty if it is not stated.

    Large files redirect to another host, which need not answer HEAD. So this asks for one byte.
    """
    first_byte = to_js({"Range": "bytes=0-0"})
    async with _request(name, revision, file, headers=first_byte) as (response, _):
        extent = "content-range" if response.status == 206 else "content-length"
        stated, tag, commit = (
            str(response.headers.get(key) or "") for key in (extent, "etag", "x-repo-commit")
        )
    size = stated.rpartition("/")[2]
    return int(size) if size.isdecimal() else 0, tag, commit


async def download(offer: Offer, progress: Callable[[int], None]) -> Files:
    """Downloads the offer's files, resuming where an earlier call was cut off."""
    plan = read_plan(await _bytes(offer, files.CONFIG))  # refuses a model that cannot run
    found = await _chat_files(offer) if plan.stacks == ("decoder",) else {}
    return found | {file: await _blob(offer, file, progress) for file in offer.sizes}


async def _chat_files(offer: Offer) -> Files:
    """Downloads any chat files. They are too small to count in the offer's size, or to resume."""
    small = Offer(offer.name, offer.revision)
    for file in files.FOR_CHAT:
        try:
            await _blob(small, file, lambda _: None)
        except CheckpointError as error:
            if error.key != "checkpoint.no_file":
                raise
    return small.complete


async def ask_tokenizer_size(name: str) -> Offer:
    size, _, _ = await _peek(name, "main", files.TOKENIZER)
    if not size:
        raise CheckpointError("checkpoint.no_size", file=files.TOKENIZER)
    check_size(name, size)
    return Offer(name, "main", {files.TOKENIZER: size})


async def download_tokenizer(offer: Offer, progress: Callable[[int], None]) -> Files:
    return {files.TOKENIZER: await _blob(offer, files.TOKENIZER, progress)}


async def _bytes(offer: Offer, file: str) -> bytes:
    whole = await _blob(offer, file, lambda _: None)
    return bytes((await whole.arrayBuffer()).to_bytes())


async def _blob(offer: Offer, file: str, progress: Callable[[int], None]) -> Any:
    if file in offer.complete:
        return offer.complete[file]
    pieces = offer.pieces.setdefault(file, [])
    if pieces and sum(piece.size for piece in pieces) >= offer.sizes[file]:
        pieces.pop()  # a range cannot begin at the file's end
    have = sum(piece.size for piece in pieces)
    headers = to_js({"Range": f"bytes={have}-"} if have else {})
    async with _request(offer.name, offer.revision, file, headers=headers) as (response, alive):
        if response.status != 206:
            pieces.clear()
        done = offer.arrived
        async for piece in _pieces(response.body.getReader(), alive):
            pieces.append(piece)
            done += piece.size
            # A stated length may be the compressed one, which is a little smaller.
            if done > 1.2 * offer.size + 20 * _PIECE:
                raise CheckpointError("checkpoint.grew", file=file)
            await store.set_aside(offer.name, file, pieces)
            progress(min(done, offer.size))
    whole = blob(pieces)
    try:
        await whole.slice(-1).arrayBuffer()  # a Blob that found no room fails only when it is read
    except JsException:
        pieces.clear()
        raise CheckpointError("checkpoint.memory") from None
    offer.complete[file] = whole
    return whole


async def _pieces(reader: Any, alive: Callable[[], None]) -> AsyncIterator[Any]:
    """The body as Blobs, which the browser may keep on disk. Its bytes never enter Python."""
    chunks, size = window.Array.new(), 0
    while not (chunk := await reader.read()).done:
        alive()
        chunks.push(chunk.value)
        size += chunk.value.length
        if size >= _PIECE:
            yield window.Blob.new(chunks)
            chunks, size = window.Array.new(), 0
    yield window.Blob.new(chunks)


@asynccontextmanager
async def _request(
    name: str, revision: str, file: str, **options: object
) -> AsyncIterator[tuple[Any, Callable[[], None]]]:
    """A response, and a function to call on each sign of life. Leaving ends the transfer."""
    url = f"{_address()}/{name}/resolve/{revision}/{file}"
    control, failure = window.AbortController.new(), "checkpoint.unreachable"
    now = asyncio.get_running_loop().time
    try:
        async with asyncio.timeout(PATIENCE_SECONDS) as deadline:
            # `pyscript.fetch` takes its options as JSON, which cannot hold an abort signal.
            response = await window.fetch(
                url,
                signal=control.signal,
                cache="no-store",
                referrerPolicy="no-referrer",
                **options,
            )
            if not response.ok:
                raise files.refusal(name, file, response.status)
            failure = "checkpoint.cut"
            yield response, lambda: deadline.reschedule(now() + PATIENCE_SECONDS)
    except (JsException, TimeoutError):
        raise CheckpointError(failure, file=file) from None
    finally:
        control.abort()
