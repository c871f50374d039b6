"""A model folder: JSON, ONNX and plain arrays, so that loading one executes nothing."""

import hashlib
import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from taxalink.clinical.impact.classifier import Classifier
from taxalink.core import Label
from taxalink.labeling.aggregation import Weights
from taxalink.languages import DEFAULT
from taxalink.linker.meaning import Nearest
from taxalink.linker.ranker import Ranker
from taxalink.models.discovery.learned import LearnedNames
from taxalink.models.loading import loaded
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import require

if TYPE_CHECKING:
    from taxalink.clinical.impact.taggers import AxisTaggers
    from taxalink.models.tagger import Tagger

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
    "impact": "impact",
}
NO_STAGE = "rules"  # the manifest's one entry, if training kept no stage
CLASSIFIER = "classifier.json"  # in the impact folder, unless that has a tagger for each axis

T = TypeVar("T")


@dataclass(frozen=True)
class Model:
    """The stages. With no argument, those of the rules level."""

    weights: Weights | None = None
    """None for those of the language."""
    tagger: "Tagger | None" = None
    ranker: Ranker = field(default_factory=Ranker)
    impact: "Classifier | AxisTaggers" = field(default_factory=Classifier)
    own_functions: frozenset[str] = frozenset()
    """The user's functions that it was trained with."""
    disabled: frozenset[str] = frozenset()
    labels: tuple[Label, ...] = ()
    """The user's own that it was trained with."""
    language: str | None = None
    """The code of the one that it was trained in, unless that was detected for each note."""
    tagged: frozenset[str] = frozenset()
    """The languages of the notes that its tagger is run on."""
    names: LearnedNames = field(default_factory=LearnedNames)
    tagged_labels: frozenset[str] | None = None
    """The labels for which its tagger was kept, or None for all. The rules find the others."""


def load_model(path: Path | str | None, *, tagger: bool = True) -> Model:
    """Stages that the folder lacks, or all with no folder, are those of the rules level."""
    rules = Model()
    if path is None:
        return rules
    stages = read_stages(folder := Path(path))

    def part(stage: str, load: Callable[[Path], T], otherwise: T) -> T:
        return loaded(folder / PARTS[stage], load) if stage in stages else otherwise

    return Model(
        part("labeling", Weights.load, rules.weights),
        part("ner", _load_tagger, None) if tagger else None,
        load_ranker(folder, stages),
        part("impact", _load_impact, rules.impact) if tagger else rules.impact,
        frozenset(name for how in stages.values() for name in how["own_functions"]),
        frozenset(name for how in stages.values() for name in how["disabled"]),
        tuple(label for how in stages.values() for label in _labels(how)),
        language_of(folder),
        frozenset(stages.get("ner", {}).get("languages", [DEFAULT])),
        load_names(folder, stages),
        frozenset(kept) if (kept := stages.get("ner", {}).get("kept_for")) else None,
    )


def load_names(folder: Path, stages: Collection[str]) -> LearnedNames:
    return (
        loaded(folder / PARTS["names"], LearnedNames.load) if "names" in stages else LearnedNames()
    )


def load_ranker(folder: Path, stages: Collection[str]) -> Ranker:
    ranker = loaded(folder / PARTS["linker"], Ranker.load) if "linker" in stages else Ranker()
    nearest = loaded(folder / PARTS["meaning"], _load_meaning) if "meaning" in stages else None
    return replace(ranker, by_meaning=nearest)


def language_of(folder: Path | None) -> str | None:
    """The code of the one that a model was trained in, unless that was detected for each note."""
    stages = read_stages(folder).values() if folder else ()
    return next((how["language"] for how in stages if "language" in how), None)


def read_stages(folder: Path) -> dict[str, Any]:
    """From the manifest: the stages that the folder holds, and how each was trained."""
    if not (require(folder) / MANIFEST).is_file():
        raise TaxalinkError(f"{folder}: not a model folder, for it has no {MANIFEST}. Run 'train'.")
    version, stages = loaded(folder / MANIFEST, _read_manifest)
    if version != FORMAT_VERSION:
        raise TaxalinkError(
            f"{folder}: this model has format {version}, and this taxalink reads format "
            f"{FORMAT_VERSION}. {'Upgrade taxalink' if version > FORMAT_VERSION else 'Train anew'}."
        )
    return stages


def model_fingerprint(folder: Path | None) -> str:
    """Of the files that loading it reads."""
    digest = hashlib.sha256()
    names = dict.fromkeys((MANIFEST, *PARTS.values()))
    for part in (folder / name for name in names) if folder else ():
        for path in filter(Path.is_file, (part, *sorted(part.rglob("*")))):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def write_stages(folder: Path, stages: dict[str, Any]) -> None:
    manifest = {"format": FORMAT_VERSION, "stages": stages}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, sort_keys=True) + "\n", "utf-8")


def _read_manifest(path: Path) -> tuple[int, dict[str, Any]]:
    manifest = json.loads(path.read_text("utf-8"))
    version = int(manifest["format"])
    stages = manifest["stages"] if version == FORMAT_VERSION else {}
    for how in stages.values():
        _labels(how)  # here, where a fault is put down to the file
    lists = ("own_functions", "disabled")
    return version, {s: how | {k: list(how[k]) for k in lists} for s, how in stages.items()}


def _labels(stage: dict[str, Any]) -> list[Label]:
    return [Label(name, linked=bool(linked)) for name, linked in stage.get("labels", {}).items()]


def _load_tagger(folder: Path) -> "Tagger":
    from taxalink.models.tagger import Tagger

    return Tagger(folder)


def _load_meaning(folder: Path) -> Nearest:
    from taxalink.models.name_vectors import NameVectors

    return NameVectors(folder).nearest


def _load_impact(folder: Path) -> "Classifier | AxisTaggers":
    if (folder / CLASSIFIER).exists():
        return Classifier.load(folder / CLASSIFIER)
    from taxalink.clinical.impact.taggers import AxisTaggers

    return AxisTaggers(folder)
