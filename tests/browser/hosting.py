"""Serves a site under a sub-path as GitHub Pages does, with faults and a slow line on request."""

import gzip
import mimetypes
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote, urlsplit

from anatomy.site.server import Server

PREFIX = "/sub/path/"
COMPRESSED = {".html", ".js", ".mjs", ".json", ".css", ".txt", ".wasm"}
CHUNK = 16_384
LATE_SECONDS = 2


class Host:
    """`faults` maps a part of a path to "missing", "late", "stall", "corrupt", "cut" or "down"."""

    def __init__(self, folder, bits_per_second=None):
        self.folder = Path(folder)
        self.bits_per_second = bits_per_second
        self.requests = []
        self.faults = {}
        self.sent = 0
        self.closing = threading.Event()
        self._line = threading.Lock()
        self._free_at = 0.0
        self._server = Server(("127.0.0.1", 0), _Handler)
        self._server.host = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + PREFIX

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def warm_up(self):
        """Compresses ahead, so that a timed visit does not wait for it."""
        for file in self.folder.rglob("*"):
            if file.suffix in COMPRESSED:
                _gzipped(file.read_bytes())

    def pace(self, size):
        """All connections share one line."""
        with self._line:
            self.sent += size
            if not self.bits_per_second:
                return
            start = max(self._free_at, time.monotonic() - 0.02)
            self._free_at = due = start + size * 8 / self.bits_per_second
        time.sleep(max(0, due - time.monotonic()))


@cache
def _gzipped(body):
    return gzip.compress(body, 6)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        host = self.server.host
        path = unquote(urlsplit(self.path).path)
        host.requests.append(path)
        fault = next((kind for part, kind in host.faults.items() if part in path), None)
        file = host.folder / (path.removeprefix(PREFIX) or "index.html")
        if fault == "late":
            host.closing.wait(LATE_SECONDS)
        if fault == "down" or host.closing.is_set():
            self.close_connection = True
        elif fault == "missing" or ".." in path or not (path.startswith(PREFIX) and file.is_file()):
            self.send_error(404)
        else:
            self.send_file(host, file, fault)

    def send_file(self, host, file, fault):
        body = file.read_bytes()
        tag = f'"{zlib.crc32(body)}"'
        unchanged = self.headers["If-None-Match"] == tag
        self.send_response(304 if unchanged else 200)
        self.send_header("Cache-Control", "max-age=600")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("ETag", tag)
        if unchanged:
            self.end_headers()
            return
        middle = len(body) // 2
        if fault == "corrupt":
            body = body[:middle] + bytes([body[middle] ^ 1]) + body[middle + 1 :]
        if file.suffix in COMPRESSED:
            body = _gzipped(body)
            self.send_header("Content-Encoding", "gzip")
        self.send_header(
            "Content-Type", mimetypes.guess_type(file)[0] or "application/octet-stream"
        )
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault in {"stall", "cut"}:
            body = body[: len(body) // 2]
            self.close_connection = True
        step = CHUNK if host.bits_per_second else len(body) or 1
        for start in range(0, len(body), step):
            host.pace(len(body[start : start + step]))
            self.wfile.write(body[start : start + step])
        if fault == "stall":
            host.closing.wait(60)

    def log_message(self, *_):
        pass
