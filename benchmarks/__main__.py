"""Runs the benchmarks that are named, or all of them, and prints their tables as Markdown."""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

from tests.browser.driving import built_site


def main() -> int:
    files = sorted(Path(__file__).parent.glob("[!_]*.py"))
    topics = [file.stem for file in files if "\ndef main(" in file.read_text("utf-8")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    chosen = parser.parse_args().topics or topics
    if unknown := set(chosen) - set(topics):
        parser.error(f"no benchmark is named {', '.join(unknown)}; there are {', '.join(topics)}")
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}",
        flush=True,
    )
    with built_site() as site:
        # One build for all, and a process for each, so that none warms a cache for the next.
        settings = os.environ | {"ANATOMY_SITE": str(site)}
        calls = [f"from benchmarks.{topic} import main; main()" for topic in chosen]
        return max(
            abs(subprocess.call([sys.executable, "-c", call], env=settings)) for call in calls
        )


sys.exit(main())
