"""Reads and checks the images that a lesson shows, and gives each as a data URL."""

import base64
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from anatomy.core.errors import FormatError
from anatomy.course.files.lesson import Lesson

LARGEST = 1_000_000  # bytes
LARGEST_TOTAL = 10_000_000  # every student's browser stores them all, for offline use

_SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}
_SVG = "{http://www.w3.org/2000/svg}"


def images_of(lesson: Lesson, path: Path, root: Path) -> dict[str, str]:
    """Data URLs by their addresses in the lesson at `path`. No image may lie outside `root`."""
    found = {}
    for address, line in lesson.images.items():
        name = unquote(address).replace("\\", "/")
        spellings = (path.parent / unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
        file = next((each for each in spellings if each.is_file()), None)
        if file is None:
            cause = "missing"
        elif not file.resolve().is_relative_to(root.resolve()):
            cause = "outside"
        elif file.stat().st_size > LARGEST:
            cause = "large"
        elif (kind := _kind(data := file.read_bytes())) is None:
            cause = "kind"
        elif kind == "svg+xml" and _links_to_files(data):
            cause = "linked"
        else:
            found[address] = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
            continue
        limit = LARGEST // 1_000_000
        raise FormatError(f"error.image.{cause}", line=line, name=name, limit=limit)
    return found


def check_total(urls: Iterable[bytes]) -> None:
    if sum(len(url) * 3 // 4 for url in urls) > LARGEST_TOTAL:
        raise FormatError("error.image.total", limit=LARGEST_TOTAL // 1_000_000)


def _kind(data: bytes) -> str | None:
    """An image's media subtype, from its content, since its name may be wrong."""
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data):
            return kind
    try:
        return "svg+xml" if ElementTree.fromstring(data).tag == f"{_SVG}svg" else None
    except (ElementTree.ParseError, ValueError, LookupError):  # the last two for an encoding
        return None


def _links_to_files(svg: bytes) -> bool:
    """In an <img>, a browser runs no script and fetches nothing, so these parts would be blank."""
    return any(
        name.endswith("href") and not value.startswith(("#", "data:"))
        for element in ElementTree.fromstring(svg).iter()
        if element.tag in (f"{_SVG}image", f"{_SVG}use")
        for name, value in element.attrib.items()
    )
