"""`anatomy serve`: builds the site and serves it until Ctrl+C."""

import argparse
import errno
import signal
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

from anatomy.cli.build import add_folder
from anatomy.site.build import build
from anatomy.site.server import Server, server
from anatomy.site.tools import BuildError

USUAL_PORTS = range(8000, 8020)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("--port", type=int, help="default: 8000, or the next that is free")
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets in others on your network"
    )


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the folder is removed
    with tempfile.TemporaryDirectory() as site, _listen(Path(site), args.host, args.port) as httpd:
        build(Path(site), args.folder)
        host = socket.gethostname() if args.host == "0.0.0.0" else args.host
        print(f"Open http://{host}:{httpd.server_port}/ (Ctrl+C stops the server)", flush=True)
        with suppress(KeyboardInterrupt):
            httpd.serve_forever()
    return 0


def _listen(site: Path, host: str, port: int | None) -> Server:
    for each in USUAL_PORTS if port is None else [port]:
        try:
            return server(site, host, each)
        except (OSError, OverflowError) as error:
            cause = error
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                break
    raise BuildError("error.serve.address", host=host, port=each, cause=cause)
