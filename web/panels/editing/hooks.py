"""The actions and hooks for editing, comparing, saving and sharing."""

from web.app.hooks import Hooks
from web.app.page import page
from web.panels.editing import (
    banner,
    baseline,
    editor,
    intervening,
    interventions,
    opening,
    saved_list,
    sharing,
    weights,
    workspace,
)


def _start() -> None:
    page.memory(workspace.Workspace).listeners = banner.draw, editor.dock().draw_status


HOOKS = Hooks(
    actions={
        "editing.dismiss": banner.dismiss,
        "editing.discard": banner.discard,
        "editing.restore": banner.restore,
        "editing.decline": banner.restore,
        "editing.compare": baseline.toggle,
        "editing.pin": baseline.pin,
        "editing.unpin": baseline.unpin,
        "editing.open": editor.open_editor,
        "editing.close": editor.close,
        "editing.consent": editor.consent,
        "editing.toggle": editor.toggle,
        "editing.file": editor.choose_file,
        "editing.run": editor.run,
        "editing.revert": editor.revert,
        "editing.heatmap": editor.show_heatmap,
        "editing.line": editor.show_line,
        "editing.example": editor.preview_example,
        "editing.cancel": editor.cancel_example,
        "editing.apply": editor.apply_example,
        "editing.continue": opening.from_store,
        "editing.import": opening.from_picker,
        "editing.rename": saved_list.rename,
        "editing.download_saved": saved_list.download,
        "editing.delete": saved_list.delete,
        "editing.undelete": saved_list.undelete,
        "editing.share": sharing.share,
        "editing.copy": sharing.copy,
        "editing.download": sharing.download_open,
        "editing.export": sharing.export,
        "editing.set": weights.set_value,
        "editing.undo": weights.undo,
        "editing.redo": weights.redo,
        "editing.intervening": intervening.toggle,
        "editing.choose": intervening.choose,
        "editing.intervene": intervening.apply,
        "editing.switch": interventions.switch,
        "editing.remove": interventions.remove,
        "editing.step": interventions.step,
    },
    start=_start,
    on_address=opening.from_address,
    before_change=workspace.keep_in_address,
    compare=baseline.beside,
    on_drop=opening.from_drop,
    on_change=(workspace.follow, banner.remark, editor.follow, weights.draw, intervening.draw),
)
