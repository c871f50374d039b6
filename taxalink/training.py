"""Training a model folder: weak labels first, then gold."""

import random
import shutil
from collections.abc import Collection, Sequence
from dataclasses import asdict
from enum import StrEnum
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from taxalink.corpus import Document
from taxalink.errors import TaxalinkError
from taxalink.files import replacing
from taxalink.kb import KnowledgeBase
from taxalink.labeling import es
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import label_notes
from taxalink.model_folder import MANIFEST, PARTS, read_stages, write_stages
from taxalink.models.recipe import Recipe
from taxalink.terminal import say

if TYPE_CHECKING:
    from taxalink.models.network import Network
    from taxalink.models.windows import Windows

_EXTRA = ("torch", "transformers", "onnx", "onnxscript")


class Stage(StrEnum):
    NER = "ner"
    LINKER = "linker"


def require_extra(stages: Collection[Stage]) -> None:
    if Stage.NER in stages and (missing := [name for name in _EXTRA if not find_spec(name)]):
        raise TaxalinkError(
            f"training the tagger needs the 'train' extra ({', '.join(missing)} not installed). "
            'In the taxalink folder run: pip install ".[train]"'
        )


def train(
    folder: Path,
    texts: Sequence[Document],
    gold: Sequence[Document],
    kb: KnowledgeBase,
    recipe: Recipe,
    stages: Collection[Stage] = tuple(Stage),
    functions: FunctionSet = FunctionSet(),  # noqa: B008
) -> None:
    """Write the stages to a model folder. Its other stages and files stay as they are."""
    require_extra(stages)
    with replacing(folder, folder=True) as draft:
        manifest = _carry_over(folder, draft, stages)
        if Stage.NER in stages:  # before any long work, since it may fail
            from taxalink.models.network import load_encoder

            network, windows = load_encoder(recipe)
        if len(texts) > recipe.max_notes:
            say(f"Using {recipe.max_notes} of {len(texts)} notes, as the recipe's max_notes says")
            texts = random.Random(recipe.seed).sample(texts, recipe.max_notes)
        provenance = _provenance(recipe, kb, functions, texts, gold)
        weak: list[Document] = []
        if texts:
            say(f"Labelling {len(texts)} notes")
            labels = label_notes(texts, kb, functions)
            weak = labels.documents
            for warning in labels.warnings(functions):
                say(warning)
            if "ner" not in manifest:  # a tagger that stays keeps the votes it was trained on
                labels.weights.save(draft / PARTS["labeling"])
                manifest["labeling"] = provenance
        if not any(document.mentions for document in [*weak, *gold]):
            raise TaxalinkError("the notes have no mention to learn from. Give more notes.")
        if Stage.LINKER in stages:
            from taxalink.linker.training import fit_ranker

            say("Fitting the ranker")
            fit_ranker(weak, gold, kb, functions, recipe.seed).save(draft / PARTS["linker"])
        if Stage.NER in stages:
            weights = draft / PARTS["labeling"] if "labeling" in manifest else es.WEIGHTS
            _fit_tagger(
                network, windows, weak, gold, kb, functions, Weights.load(weights), recipe, draft
            )
        write_stages(draft, manifest | {stage.value: provenance for stage in stages})


def _carry_over(folder: Path, draft: Path, stages: Collection[Stage]) -> dict[str, Any]:
    """Start the draft with all that is not trained anew, and give those stages' manifest."""
    if not folder.exists() or not any(folder.iterdir()):
        draft.mkdir()
        return {}
    if not (folder / MANIFEST).exists():
        raise TaxalinkError(f"{folder}: this has files and is no model folder. Choose a new name.")
    manifest = {name: how for name, how in read_stages(folder).items() if name not in stages}
    stale = [PARTS[stage] for stage in stages]
    shutil.copytree(
        folder, draft, symlinks=True, ignore=lambda at, _: stale if Path(at) == folder else []
    )
    return manifest


def _provenance(
    recipe: Recipe,
    kb: KnowledgeBase,
    functions: FunctionSet,
    texts: Sequence[Document],
    gold: Sequence[Document],
) -> dict[str, Any]:
    return {
        "taxalink": version("taxalink"),
        "recipe": asdict(recipe),
        "kb": kb.facts["fingerprint"],
        "functions": functions.fingerprint,
        "own_functions": [function.name for function in functions if not function.built_in],
        "disabled": sorted(functions.disabled),
        "weak_notes": len(texts),
        "gold_notes": len(gold),
    }


def _fit_tagger(
    network: "Network",
    windows: "Windows",
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: KnowledgeBase,
    functions: FunctionSet,
    weights: Weights,
    recipe: Recipe,
    folder: Path,
) -> None:
    from taxalink.models.network import export
    from taxalink.models.training import Example, examples, fit

    for name, documents, budget in (
        ("weak", weak, recipe.weak_tokens),
        ("gold", gold, recipe.gold_tokens),
    ):
        if documents:
            say(f"Training the tagger on {name} labels")
            data: list[Example] = []
            for document in documents:
                note, votes = functions.vote(document, kb)
                data += examples(windows, note, weights.mentions(document.text, votes))
            fit(network, data, recipe, budget)
    say("Exporting the tagger")
    export(network, windows, folder / PARTS["ner"])
