"""The format of a model folder: JSON, ONNX and plain arrays, so loading one executes nothing."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from taxalink.core import Label
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import require

FORMAT_VERSION = 2
MANIFEST = "taxalink.json"
# What each stage leaves in the folder.
PARTS = {
    "labeling": "weights.json",
    "names": "names.json",
    "ner": "tagger",
    "export": "tagger",  # in place of "ner": a tagger that is not run, but can be exported
    "linker": "ranker.json",
    "meaning": "meaning",
    "terms": "terms",
    "impact": "impact",
    "context": "context.npz",
}
NO_STAGE = "rules"  # the manifest's one entry, if training kept no stage
TERM_RANKERS = "rankers.json"  # in the terms folder, beside a folder of vectors for each label
CLASSIFIER = "classifier.json"  # in the impact folder, unless that has a tagger for each axis

T = TypeVar("T")


def loaded(path: Path, load: Callable[[Path], T]) -> T:
    try:
        return load(path)
    except (PermissionError, ImportError):
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise nothing more specific
        raise TaxalinkError(
            f"{path}: missing or damaged ({type(error).__name__}). "
            "Copy the model folder again, or train a new one."
        ) from None


def read_stages(folder: Path) -> dict[str, Any]:
    """Return the stages that the folder's manifest lists, and how each was trained."""
    if not (require(folder) / MANIFEST).is_file():
        raise TaxalinkError(f"{folder}: not a model folder, for it has no {MANIFEST}. Run 'train'.")
    version, stages = loaded(folder / MANIFEST, _read_manifest)
    if version != FORMAT_VERSION:
        raise TaxalinkError(
            f"{folder}: this model has format {version}, and this taxalink reads format "
            f"{FORMAT_VERSION}. {'Upgrade taxalink' if version > FORMAT_VERSION else 'Train anew'}."
        )
    return stages


def write_stages(folder: Path, stages: dict[str, Any]) -> None:
    manifest = {"format": FORMAT_VERSION, "stages": stages}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, sort_keys=True) + "\n", "utf-8")


def language_of(folder: Path | None) -> str | None:
    """Return the code of a model's training language, or None if each note's was detected."""
    stages = read_stages(folder).values() if folder else ()
    return next((how["language"] for how in stages if "language" in how), None)


def own_labels(stage: dict[str, Any]) -> list[Label]:
    return [Label(name, linked=bool(linked)) for name, linked in stage.get("labels", {}).items()]


def model_fingerprint(folder: Path | None) -> str:
    """Return a hash of the files that loading the model reads."""
    digest = hashlib.sha256()
    names = dict.fromkeys((MANIFEST, *PARTS.values()))
    for part in (folder / name for name in names) if folder else ():
        for path in filter(Path.is_file, (part, *sorted(part.rglob("*")))):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _read_manifest(path: Path) -> tuple[int, dict[str, Any]]:
    manifest = json.loads(path.read_text("utf-8"))
    version = int(manifest["format"])
    stages = manifest["stages"] if version == FORMAT_VERSION else {}
    for how in stages.values():
        own_labels(how)  # check now, so that an error names this file
    lists = ("own_functions", "disabled")
    return version, {s: how | {k: list(how[k]) for k in lists} for s, how in stages.items()}
