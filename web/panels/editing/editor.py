"""The editor beside the heatmaps: its two files, Run, and what the code printed or got wrong."""

from dataclasses import replace
from functools import partial
from typing import Any

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design
from anatomy.engine.editing import Texts, texts
from anatomy.render.markup import Markup, join, tag
from anatomy.work.store import Drafts
from web.app.page import page
from web.app.state import State
from web.browser import dom
from web.panels.editing import example_menu, opening, step_marks, typed_code, workspace
from web.panels.editing.codemirror import Editor
from web.panels.editing.widgets import FILES, button, diff
from web.panels.editing.workspace import Workspace

_TYPING_PAUSE = 0.2  # seconds
_FRAME = join(
    tag("div", id=f"editing-{part}") for part in ("bar", "offer", "text", "status", "output")
)


class Dock:
    def __init__(self) -> None:
        self.is_open = False
        self.closed_on = ""  # the work that was open when the user closed the editor
        self.file = "source"
        self.editors: dict[str, Editor] = {}
        self.shipped = Texts("", None, "")  # the preset's own texts, and what its recipe printed
        self.error: AnatomyError | None = None
        self._shipped_for: Design | None = None

    async def open(self) -> None:
        if not self.editors:
            cm = await page.loader.module("codemirror")
            self.editors = self.editors or {file: self._editor(cm, file) for file in FILES}
        if not workspace.current().waiting:
            page.engine.warm()
        was_open, self.is_open = self.is_open, True
        dom.put("editor", _FRAME)
        await self.follow()
        if not was_open:
            self.point(reveal=True)

    def close(self) -> None:
        self.is_open, self.closed_on = False, page.memory(Workspace).name
        dom.put("editor", Markup())

    def _editor(self, cm: Any, file: str) -> Editor:
        editor = Editor(
            cm,
            typed=partial(self._typed, file),
            moved=self.draw_status,
            # The text as it is at the key press: more may be typed before the task starts.
            run=lambda: page.spawn(self.run(workspace.drafts())),
            picked=lambda line: page.spawn(self.show_step(line)),
        )
        editor.view.dom.dataset.file = file
        return editor

    def _typed(self, file: str, text: str) -> None:
        draft = None if text == getattr(self.shipped, file) else text
        workspace.save_drafts(replace(workspace.current().drafts, **{file: draft}))
        if file == "source":
            step_marks.mark(self.editors[file], self.draw_status, _TYPING_PAUSE)

    async def follow(self) -> None:
        """Shows the open work's texts, which a preset, a link or Restore may have replaced."""
        design = page.state.setup.design
        # A recipe chooses the model's variants, so the source to start from depends on it.
        made = Design(design.preset, design.preset_file, design.recipe)
        if made != self._shipped_for:
            found = await page.ask(texts, made)
            if made.recipe is not None:
                original = await page.ask(texts, replace(made, recipe=None))
                found = replace(found, recipe=original.recipe)
            self.shipped, self._shipped_for = found, made
        drafts = workspace.drafts()
        for file, editor in self.editors.items():
            draft = getattr(drafts, file)
            text = (getattr(self.shipped, file) or "") if draft is None else draft
            if text.replace("\r\n", "\n") != editor.text:
                editor.load(text)
                self.error = None
                if file == "source":
                    step_marks.mark(editor, self.draw_status)
        self.draw()

    def text(self, file: str) -> str | None:
        """A file's text in the editor, or None for the recipe of a preset that has none."""
        exists = getattr(self.shipped, file) or getattr(workspace.drafts(), file) is not None
        return self.editors[file].text if exists else None

    async def run(self, drafts: Drafts, text: str | None = None) -> None:
        if workspace.current().waiting:
            return
        page.memory(Workspace).problem = None
        self._report(None)
        try:
            ran = page.state.setup.design
            design = await typed_code.design(ran, drafts)
            if design.source not in (None, drafts.source) and workspace.drafts() == drafts:
                self.editors["source"].change(design.source or "")
            waiting_text = workspace.current().sentence if design.recipe != ran.recipe else None
            await workspace.edit(design, text or waiting_text)
        except AnatomyError as error:
            self._report(error)

    def revert(self) -> None:
        """Back to the code that last ran. Ctrl+Z brings back what was typed."""
        for file, editor in self.editors.items():
            ran = getattr(page.state.setup.design, file) or getattr(self.shipped, file) or ""
            if ran != editor.text:
                editor.change(ran)
        workspace.save_drafts(Drafts.of(page.state.setup.design))
        self._report(None)

    def _report(self, error: AnatomyError | None) -> None:
        self.error = error
        fields = error.fields if error else {}
        for file, editor in self.editors.items():
            at_fault = fields.get("file") == FILES[file] and fields.get("line", "").isdecimal()
            editor.mark("editing-failed", [int(fields["line"])] if at_fault else [])
            if at_fault:
                self.file = file
                self.draw()
                editor.reveal(int(fields["line"]))
        self.draw_output()

    @property
    def ran(self) -> str:
        """The source that the heatmaps come from."""
        return page.state.setup.design.source or self.shipped.source

    async def show_step(self, line: int) -> None:
        if self.file == "source":
            await step_marks.show_step(self.editors["source"], self.ran, line)

    def point(self, reveal: bool) -> None:
        step_marks.point(self.editors["source"], self.ran, reveal)

    def draw(self) -> None:
        if not self.is_open:
            return
        waiting = workspace.current().waiting
        self.file = self.file if self.text(self.file) is not None else "source"
        dom.put("editing-bar", button("close", class_="quiet") if waiting else self._bar())
        dom.put("editing-offer", self._consent() if waiting else Markup())
        holder, editor = dom.get("editing-text"), self.editors[self.file]
        holder.hidden = waiting
        editor.view.contentDOM.setAttribute("aria-label", FILES[self.file])
        if not holder.contains(editor.view.dom):
            holder.replaceChildren(editor.view.dom)
        self.draw_status()
        self.draw_output()

    def _bar(self) -> Markup:
        tabs = (
            button("file", name, id=f"editing-{x}", data_file=x, aria_pressed=x == self.file)
            for x, name in FILES.items()
            if self.text(x) is not None
        )
        return join(
            tag("div", tabs, class_="tabs"),
            example_menu.select(self.editors["source"].text, self.text("recipe"), self.shipped),
            button("close", "×", class_="quiet", aria_label=page.say("editing.close")),
        )

    def _consent(self) -> Markup:
        design = workspace.current().work.setup.design
        changes = (
            diff(file, getattr(self.shipped, file) or "", text)
            for file in FILES
            if (text := getattr(design, file)) is not None
        )
        return join(
            tag("h2", page.say("editing.consent_title")),
            tag("p", page.say("editing.consent_text")),
            tag("div", button("consent", class_="primary"), button("decline"), class_="row"),
            changes,
        )

    def draw_status(self) -> None:
        if not self.is_open:
            return
        saved = workspace.current()
        source = self.editors["source"]
        step = step_marks.steps(source).get(source.line) if self.file == "source" else None
        not_run = workspace.has_unrun_code()
        # Once an edit has run, Restore is in the banner.
        way_back = "revert" if page.state.setup.design.is_edited else "restore"
        status = join(
            button("run", id="editing-run", class_="primary"),
            tag(
                "button",
                page.say("editing.stop"),
                id="editing-stop",
                type="button",
                data_action="stop",
            ),
            tag("span", page.say("editing.not_run" if not_run else "editing.keys"), class_="muted"),
            button(way_back, class_="link") if not_run else None,
            step and button("heatmap", page.say("editing.heatmap", step=step), class_="link"),
        )
        dom.put("editing-status", Markup() if saved.waiting else status)

    def draw_output(self) -> None:
        if not self.is_open or page.scene is None:
            return
        if self.error:
            printed = self.error.fields.get("printed", "")
            text = join(self.error.message(page.state.lang), "\n", page.say("editing.last_good"))
            failure = tag("p", text, id="editing-error", class_="notice bad", role="alert")
        else:
            printed, failure = self.shipped.printed + page.shown().outline.printed, Markup()
        label = page.say("editing.printed")
        output = printed and tag("pre", printed, role="log", aria_label=label, tabindex=0)
        dom.put("editing-output", join(failure, output))


def dock() -> Dock:
    return page.memory(Dock)


async def follow(old: State, new: State) -> None:
    has_unrun_code = workspace.current().drafts != Drafts.of(new.setup.design)
    if dock().is_open:
        await dock().follow()
        dock().point(reveal=old.step != new.step)
    elif has_unrun_code and page.memory(Workspace).name != dock().closed_on:
        await dock().open()


async def open_editor(_: Any) -> None:
    await dock().open()


def close(_: Any) -> None:
    dock().close()


async def consent(_: Any) -> None:
    await opening.consent()
    if "lesson" in page.state.extra:  # which is what the link was sent for, and needs the room
        dock().close()


async def toggle(_: Any) -> None:
    if dock().is_open:
        dock().close()
    else:
        await dock().open()


def choose_file(tab: Any) -> None:
    dock().file = tab.dataset.file
    dock().draw()


async def run(_: Any) -> None:
    await dock().run(workspace.drafts())


def revert(_: Any) -> None:
    dock().revert()


async def show_heatmap(_: Any) -> None:
    await dock().show_step(dock().editors["source"].line)


async def show_line(source: Any) -> None:
    dock().file = "source"
    await dock().open()
    step_marks.go_to(dock().editors["source"], dock().ran, int(source.dataset.line))


def preview_example(select: Any) -> None:
    shown = example_menu.preview(select.value, dock().editors["source"].text, dock().text("recipe"))
    dom.put("editing-offer", shown)


def cancel_example(_: Any) -> None:
    dom.get("editing-examples").value = ""
    dock().draw()


async def apply_example(source: Any) -> None:
    example, text = example_menu.edited(
        source.dataset.example, dock().editors["source"].text, dock().text("recipe")
    )
    dock().file = example.file
    cancel_example(None)
    editor = dock().editors[example.file]
    line = editor.change(text)
    await dock().run(workspace.drafts(), example.text)
    if dock().error is None:
        await example_menu.show_effect(example)
        editor.reveal(line)
