"""The state needed to resume training: weights and counters, and no text."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from taxalink.core import Document
from taxalink.support.files import replacing


@dataclass
class Position:
    phase: int = 0
    step: int = 0
    best_score: float = -1.0
    worse_checks: int = 0


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    fingerprint: str
    """A hash of the notes, recipe, KB and functions. If it differs, training starts afresh."""

    def save(self, position: Position, tensors: dict[str, Tensor]) -> None:
        self.folder.mkdir(0o700, exist_ok=True)
        metadata = {"fingerprint": self.fingerprint, "position": json.dumps(asdict(position))}
        with replacing(self.folder / "state.safetensors") as draft:
            save_file(
                {name: t.detach().cpu().clone() for name, t in tensors.items()}, draft, metadata
            )

    def load(self) -> tuple[Position, dict[str, Tensor]] | None:
        if not (path := self.folder / "state.safetensors").is_file():
            return None
        with safe_open(path, "pt") as stored:
            if stored.metadata()["fingerprint"] != self.fingerprint:
                return None
            position = Position(**json.loads(stored.metadata()["position"]))
            return position, {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def digest(documents: Sequence[Document]) -> str:
    sha = hashlib.sha256()
    for note in documents:
        sha.update(repr((note.text, note.mentions)).encode())
    return sha.hexdigest()
