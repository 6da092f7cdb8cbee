"""Serves a built site on this machine."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Windows may have .js registered as text, and a service worker is then refused.
    extensions_map = SimpleHTTPRequestHandler.extensions_map | {".js": "text/javascript"}

    def end_headers(self) -> None:
        # Without HTTPS there is no offline copy, and only the browser's own cache spares the wifi.
        lasting = self.command == "GET" and self.path.endswith(".bin")
        self.send_header("Cache-Control", "max-age=31536000, immutable" if lasting else "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256  # a whole class connects at once


def server(folder: Path, host: str, port: int) -> Server:
    return Server((host, port), partial(Handler, directory=folder))
