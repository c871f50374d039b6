"""The trained stages of a model, loaded from its folder."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from taxalink.clinical.impact.classifier import Classifier
from taxalink.core import Label
from taxalink.labeling.aggregation import Weights
from taxalink.languages import DEFAULT
from taxalink.linker.meaning import Nearest
from taxalink.linker.ranker import Ranker
from taxalink.linker.term_ranker import TermRanker
from taxalink.models.discovery.learned import LearnedNames
from taxalink.models.folder import (
    CLASSIFIER,
    PARTS,
    TERM_RANKERS,
    language_of,
    loaded,
    own_labels,
    read_stages,
)

if TYPE_CHECKING:
    from taxalink.clinical.context.model import ContextModel
    from taxalink.clinical.impact.taggers import AxisTaggers
    from taxalink.models.tagger import Tagger

T = TypeVar("T")


@dataclass(frozen=True)
class Model:
    """A model's stages. The defaults are the rule-based stages, which need no training."""

    weights: Weights | None = None
    """The labeling functions' weights, or None for the language's defaults."""
    tagger: "Tagger | None" = None
    ranker: Ranker = field(default_factory=Ranker)
    impact: "Classifier | AxisTaggers" = field(default_factory=Classifier)
    own_functions: frozenset[str] = frozenset()
    """The user's functions that it was trained with."""
    disabled: frozenset[str] = frozenset()
    labels: tuple[Label, ...] = ()
    """The custom labels that it was trained with."""
    language: str | None = None
    """The code of its training language, or None if that was detected for each note."""
    tagged: frozenset[str] = frozenset()
    """The languages of the notes that its tagger is run on."""
    names: LearnedNames = field(default_factory=LearnedNames)
    tagged_labels: frozenset[str] | None = None
    """The labels for which its tagger was kept, or None for all. The rules find the others."""
    context: "ContextModel | None" = None
    """The context model, or None for the bundled one."""


def load_model(path: Path | str | None, *, tagger: bool = True) -> Model:
    """Load a model folder. Missing stages, or all if `path` is None, are the rule-based ones."""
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
        tuple(label for how in stages.values() for label in own_labels(how)),
        language_of(folder),
        frozenset(stages.get("ner", {}).get("languages", [DEFAULT])),
        load_names(folder, stages),
        frozenset(kept) if (kept := stages.get("ner", {}).get("kept_for")) else None,
        part("context", _load_context, None),
    )


def load_names(folder: Path, stages: Collection[str]) -> LearnedNames:
    return (
        loaded(folder / PARTS["names"], LearnedNames.load) if "names" in stages else LearnedNames()
    )


def load_ranker(folder: Path, stages: Collection[str]) -> Ranker:
    ranker = loaded(folder / PARTS["linker"], Ranker.load) if "linker" in stages else Ranker()
    nearest = loaded(folder / PARTS["meaning"], _load_meaning) if "meaning" in stages else None
    terms = loaded(folder / PARTS["terms"], _load_terms) if "terms" in stages else {}
    return replace(ranker, by_meaning=nearest, terms=terms)


def _load_terms(folder: Path) -> dict[Label, TermRanker]:
    rankers = {}
    for name, stored in json.loads((folder / TERM_RANKERS).read_text("utf-8")).items():
        label = Label(name)
        nearest = _load_meaning(folder / label) if (folder / label).is_dir() else None
        rankers[label] = replace(TermRanker.of_json(label, stored), by_meaning=nearest)
    return rankers


def _load_tagger(folder: Path) -> "Tagger":
    from taxalink.models.tagger import Tagger

    return Tagger(folder)


def _load_context(path: Path) -> "ContextModel":
    from taxalink.clinical.context.model import ContextModel

    return ContextModel.load(path)


def _load_meaning(folder: Path) -> Nearest:
    from taxalink.models.name_vectors import NameVectors

    return NameVectors(folder).nearest


def _load_impact(folder: Path) -> "Classifier | AxisTaggers":
    if (folder / CLASSIFIER).exists():
        return Classifier.load(folder / CLASSIFIER)
    from taxalink.clinical.impact.taggers import AxisTaggers

    return AxisTaggers(folder)
