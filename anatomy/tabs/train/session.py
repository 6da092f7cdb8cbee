"""What the page keeps of the latest training."""

from dataclasses import dataclass, field
from typing import Literal

from anatomy.core.phrase import Phrase
from anatomy.core.types import Design
from anatomy.tabs.train.job import Job, Snapshot

Status = Literal["running", "paused", "ended"]


@dataclass
class Training:
    like: Design
    job: Job
    example: tuple[str, str]  # the text to show it on, and its translation
    snapshots: list[Snapshot] = field(default_factory=list)
    step: int = 0  # that the worker has reached
    status: Status = "running"
    remark: Phrase = field(default_factory=Phrase)
    failure: Phrase = field(default_factory=Phrase)

    def place_of(self, design: Design) -> int | None:
        """Which snapshot a design has its weights from."""
        files = [snapshot.preset_file for snapshot in self.snapshots]
        return files.index(design.preset_file) if design.preset_file in files else None


@dataclass
class TrainSession:
    sentences: str = ""
    shows_settings: bool = False
    is_starting: bool = False
    training: Training | None = None

    @property
    def is_running(self) -> bool:
        return self.is_starting or bool(self.training and self.training.status == "running")
