"""Training the stages of a model folder."""

import hashlib
import random
import shutil
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from taxalink.corpus import Document
from taxalink.corpus.impact import Finding
from taxalink.errors import TaxalinkError
from taxalink.files import OPEN, replacing
from taxalink.kb.database import fingerprint
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling import es
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import label_notes
from taxalink.linker.annotations import coded_species, may_set
from taxalink.model_folder import MANIFEST, PARTS, load_model, read_stages, write_stages
from taxalink.models.recipe import Recipe
from taxalink.pipeline import Pipeline
from taxalink.terminal import say

_EXTRA = ("torch", "transformers", "onnx", "onnxscript", "optuna")


class Stage(StrEnum):
    NER = "ner"
    LINKER = "linker"
    IMPACT = "impact"


def require_extra(needed: bool = True) -> None:
    if needed and (missing := [name for name in _EXTRA if not find_spec(name)]):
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
    stages: Collection[Stage] | None = None,
    functions: FunctionSet | None = None,
    findings: Mapping[str, Sequence[Finding]] | None = None,
    permissions: int = OPEN,
) -> None:
    """Write the stages to a model folder. Its other stages and files stay as they are.

    By default the stages are the tagger, the linker and, if there are `findings`, the impact.
    """
    stages = stages or [stage for stage in Stage if findings or stage != Stage.IMPACT]
    require_extra(Stage.NER in stages or (Stage.IMPACT in stages and recipe.impact_taggers))
    if Stage.IMPACT in stages and not any(note.name in (findings or ()) for note in gold):
        raise TaxalinkError("no note has impact labels. Give --gold with a subtask3 folder.")
    functions = functions or FunctionSet()
    if Stage.NER in stages and not (
        (texts and recipe.weak_tokens) or (gold and recipe.gold_tokens)
    ):
        raise TaxalinkError("the recipe gives these labels no tokens. Give --gold, or change it.")
    with replacing(folder, folder=True, permissions=permissions) as draft:
        manifest = _carry_over(folder, draft, stages)
        if Stage.NER in stages:  # before any long work, since it may fail
            from taxalink.models.export import check_exportable
            from taxalink.models.network import load_encoder

            network, windows = load_encoder(recipe)
            check_exportable(network, recipe)
        if len(texts) > recipe.max_notes:
            say(f"Using {recipe.max_notes} of {len(texts)} notes, as the recipe's max_notes says")
            texts = random.Random(recipe.seed).sample(texts, recipe.max_notes)
        provenance = _provenance(recipe, kb, functions, texts, gold)
        weak: list[Document] = []
        if texts:
            weak, learned = _weak_labels(texts, kb, functions)
            if "ner" not in manifest:  # a tagger that stays keeps the votes it was trained on
                learned.save(draft / PARTS["labeling"])
                manifest["labeling"] = provenance
        if {*stages} - {Stage.IMPACT} and not any(note.mentions for note in [*weak, *gold]):
            raise TaxalinkError("the notes have no mention to learn from. Give more notes.")
        if Stage.LINKER in stages:
            from taxalink.linker.training import fit_ranker

            _tell_contradictions(gold, kb)
            say("Fitting the ranker")
            fit_ranker(weak, gold, kb, functions, recipe.seed).save(draft / PARTS["linker"])
        if Stage.NER in stages:
            from taxalink.models.checkpoint import Checkpoint
            from taxalink.models.export import export
            from taxalink.models.training import Trainer
            from taxalink.training.phases import Preparation, screened

            weights = Weights.load(
                draft / PARTS["labeling"] if "labeling" in manifest else es.WEIGHTS
            )
            phases = Preparation(kb, functions, weights, windows, recipe).phases(weak, gold)
            inputs = fingerprint(provenance, digest(texts), digest(gold), weights)
            checkpoint = Checkpoint(Path(f"{folder.resolve()}.checkpoint"), inputs)
            screen, phases = screened(network, phases, recipe)
            Trainer(network, recipe, checkpoint).fit(phases)
            say("Exporting the tagger")
            export(network, screen, windows, recipe, draft / PARTS["ner"])
        manifest |= {stage.value: provenance for stage in stages if stage != Stage.IMPACT}
        if findings and Stage.IMPACT in stages:
            from taxalink.training.impact import fit_impact

            say("Learning clinical impact")
            write_stages(draft, manifest)
            pipeline = Pipeline(kb, load_model(draft, tagger=False), functions)
            fit_impact(draft / PARTS["impact"], gold, findings, pipeline, recipe)
            manifest["impact"] = provenance
        write_stages(draft, manifest)
    if Stage.NER in stages:
        checkpoint.delete()


def digest(documents: Sequence[Document]) -> str:
    sha = hashlib.sha256()
    for note in documents:
        sha.update(repr((note.text, note.mentions)).encode())
    return sha.hexdigest()


def _weak_labels(
    texts: Sequence[Document], kb: KnowledgeBase, functions: FunctionSet
) -> tuple[list[Document], Weights]:
    say(f"Labelling {len(texts)} notes")
    labels = label_notes(texts, kb, functions)
    for warning in labels.warnings(functions):
        say(warning)
    return labels.documents, labels.weights


def _tell_contradictions(gold: Sequence[Document], kb: KnowledgeBase) -> None:
    """Each by the KB's own name for it, so that no note is quoted."""
    counts = Counter(
        (known[0], code, may_set(kb, key, code))
        for note in gold
        for key, _, code in coded_species(note)
        if (known := kb.named(key)) and all(kb.current(n.code) != kb.current(code) for n in known)
    )
    if counts:
        say(f"The gold contradicts the KB on {len(counts)} names, and sets the convention:")
    for (name, code, followed), count in counts.most_common():
        theirs, ours = (f"{c} {kb.describe(c)}".strip() for c in (code, name.code))
        kept = "" if followed else " (not followed: only 'kb add' changes a name's kingdom)"
        say(f"  {name.text} ({count}): {theirs}, not {ours}{kept}")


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
