"""Writes index.html: the first view, the styles, the shell and the list of the release's assets."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from html import escape
from string import Template

from anatomy.core.catalogue import DEFAULT_LANGUAGE, LANGUAGES, say
from anatomy.core.paths import WEB
from anatomy.site.font import math_font
from anatomy.site.tools import digest

HUB = "https://huggingface.co"
SHELL_TEXT = ("loading", "starting", "retry", "download", "failed", "browser", "sandbox")
# Later stylesheets override earlier ones. Any that is not named here comes last.
CASCADE = ("base", "board", "course", "tabs", "figures", "layout", "shell")
# PyScript asks for its interpreter by address, and the shell has it in memory.
INTERPRETER = "data:text/javascript,export const loadPyodide = shell.loadPyodide"
IMPORT_MAP = json.dumps({"imports": {"./interpreter.mjs": INTERPRETER}})


def document(
    shell: str, first_views: Mapping[str, str], release: Mapping[str, object], title: str
) -> str:
    shell = f"(()=>{{{shell}}})()"  # a function keeps its names off `window`
    text = {lang: {key: say(lang, f"shell.{key}") for key in SHELL_TEXT} for lang in LANGUAGES}
    template = Template((WEB / "shell" / "index.html").read_text("utf-8"))
    fields = {
        "lang": DEFAULT_LANGUAGE,
        "title": escape(title),
        "policy": _policy(shell, IMPORT_MAP),
        "description": escape(say(DEFAULT_LANGUAGE, "shell.description")),
        "hub": HUB,
        "styles": _styles(),
        "import_map": IMPORT_MAP,
        "no_script": escape(" ".join(say(lang, "shell.no_script") for lang in LANGUAGES)),
        "first_views": "\n".join(
            f'<template id="first-view-{lang}">{view}</template>'
            for lang, view in first_views.items()
        ),
        "shell": shell,
    }
    release = {**release, "text": text}
    release["id"] = digest(template.template, json.dumps(release), *fields.values())
    data = json.dumps(release, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    return template.substitute(fields, release=data)


def _policy(*inline_scripts: str) -> str:
    hashes = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in inline_scripts)
    inline = " ".join(f"'sha256-{each.decode()}'" for each in hashes)
    return "; ".join([
        "default-src 'none'",
        f"script-src {inline} 'self' blob: data: 'unsafe-eval'",
        "worker-src 'self' data:",
        f"connect-src 'self' blob: data: {HUB} https://*.huggingface.co https://*.hf.co",
        "style-src 'unsafe-inline'",
        "font-src data:",
        "img-src blob: data:",
        "base-uri 'none'",
        "form-action 'none'",
    ])  # fmt: skip


def _styles() -> str:
    rank = {name: at for at, name in enumerate(CASCADE)}
    sheets = sorted(WEB.rglob("*.css"), key=lambda path: (rank.get(path.stem, len(rank)), path))
    joined = "\n".join(sheet.read_text("utf-8") for sheet in sheets)
    # A font that came later would have the whole page laid out again.
    font = f"data:font/woff2;base64,{base64.b64encode(math_font()).decode()}"
    face = f'@font-face{{font-family:"Anatomy Math";src:url({font})}}'
    return face + re.sub(r"/\*.*?\*/", "", joined, flags=re.DOTALL)
