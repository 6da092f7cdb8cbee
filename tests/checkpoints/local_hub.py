"""A local server that answers as the Hugging Face Hub does, and fails on request."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self, models):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = models  # a folder for each id
        self.faults = {}  # by file name: an HTTP status, "cut", "stall" or "huge"
        self.requests = []  # (method, file name, first byte asked for)
        self.ending = threading.Event()

    def hang_up(self):
        """Cuts the downloads that are stalled."""
        stalled, self.ending = self.ending, threading.Event()
        stalled.set()

    def downloads(self):
        return [file for method, file, _ in self.requests if method == "GET"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, _, place = self.path[1:].partition("/resolve/")
        file = place.rpartition("/")[2]
        start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
        self.server.requests.append((self.command, file, start))
        fault, folder = self.server.faults.get(file), self.server.models.get(name)
        if isinstance(fault, int):
            return self._head(fault, 0)
        if folder is None:
            return self._head(401, 0, {"X-Error-Code": "RepoNotFound"})
        if not (folder / file).is_file():
            return self._head(404, 0, {"X-Error-Code": "EntryNotFound"})
        body = (folder / file).read_bytes()[start:]
        size = 10**10 if fault == "huge" else len(body)
        self._head(206 if start else 200, size, {"ETag": f'"{abs(hash((name, file))):x}"'})
        if self.command == "GET":
            ending = self.server.ending
            with suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2] if fault else body)
            if fault == "stall":
                ending.wait()
        return None

    do_HEAD = do_GET

    def _head(self, status, size, headers=None):
        self.send_response(status)
        shared = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*"}
        described = {"Content-Length": str(size), "X-Repo-Commit": COMMIT}
        for key, value in {**shared, **described, **(headers or {})}.items():
            self.send_header(key, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(models):
    with Hub(models) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.ending.set()
            hub.shutdown()
