"""The checkpoints' actions and hooks."""

from web.app.hooks import Hooks
from web.browser import dialogs
from web.panels.checkpoints import chooser, opening

HOOKS = Hooks(
    actions={
        "checkpoints.open": chooser.offer_models,
        "checkpoints.choose": chooser.choose,
        "checkpoints.name": chooser.choose_typed,
        "checkpoints.folder": chooser.choose_folder,
        "checkpoints.delete": chooser.delete,
        "checkpoints.go": lambda _: opening.go_on(),
        "checkpoints.close": lambda _: dialogs.close(),
    },
    start=opening.connect,
    on_address=opening.close_if_left,
    before_change=opening.prepare_or_cancel,
    on_change=(opening.warn_if_not_stored,),
)
