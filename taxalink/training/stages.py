"""Training the stages of a model folder."""

import hashlib
import logging
import random
import shutil
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from taxalink import extras
from taxalink.core import Document, Label, Labels
from taxalink.core.document import labels_of
from taxalink.discovery.learned import LearnedNames
from taxalink.errors import TaxalinkError
from taxalink.files import OPEN, replacing
from taxalink.formats.impact import Finding
from taxalink.kb.database import fingerprint
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import by_rules, label_notes
from taxalink.linker.annotations import coded_organisms, may_set
from taxalink.linker.ranker import Ranker
from taxalink.model_folder import (
    MANIFEST,
    PARTS,
    load_model,
    load_ranker,
    read_stages,
    write_stages,
)
from taxalink.models.recipe import Recipe
from taxalink.pipeline import Pipeline

if TYPE_CHECKING:
    from taxalink.models.checkpoint import Checkpoint
    from taxalink.models.vectors import Vectors
    from taxalink.training.tagger import TaggerTraining

log = logging.getLogger(__name__)


class Stage(StrEnum):
    NER = "ner"
    LINKER = "linker"
    IMPACT = "impact"


_WITH = {Stage.NER: "names", Stage.LINKER: "meaning"}  # the second part that a stage writes


def require_extra(needed: bool = True) -> None:
    if needed:
        extras.require_extra("train", "training the tagger")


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
    labels: Collection[Label] | None = None,
) -> None:
    """Write the stages to a model folder. Its other stages and files stay as they are.

    By default the stages are NER, which is the names and the tagger; the linker; and, if there
    are `findings`, the impact. With `labels`, only those are learned.
    """
    from taxalink.training.meaning import load_embedder

    stages = stages or [stage for stage in Stage if findings or stage != Stage.IMPACT]
    require_extra(Stage.NER in stages or (Stage.IMPACT in stages and recipe.impact_taggers))
    if Stage.IMPACT in stages and not any(note.name in (findings or ()) for note in gold):
        raise TaxalinkError("no note has impact labels. Give --gold with a subtask3 folder.")
    functions = (functions or FunctionSet(kb.language)).for_weak_labels(labels or labels_of(gold))
    with_names = Stage.NER in stages and bool(texts) and recipe.learn_names
    with_tagger = Stage.NER in stages and bool(
        (gold and recipe.gold_tokens) or (texts and recipe.weak_tokens and not recipe.use_votes)
    )
    if Stage.NER in stages and not (with_names or with_tagger):
        raise TaxalinkError(
            "the recipe learns nothing from these labels. Give --gold, or change it."
        )
    functions.check_labels(labels, labels_of(gold))
    with replacing(folder, folder=True, permissions=permissions) as draft:
        manifest = _carry_over(folder, draft, [*stages, *(_WITH[s] for s in stages if s in _WITH)])
        # Before any long work, since they may fail.
        tagger = _tagger_training(recipe) if with_tagger else None
        embeds = with_names or (Stage.LINKER in stages and not extras.missing("train"))
        embedder = load_embedder(recipe, for_names=with_names) if embeds else None
        run = _Run(draft, manifest, kb, recipe, functions, labels, texts, gold)
        if {*stages} - {Stage.IMPACT} and not any(n.mentions for n in [*run.weak, *run.gold]):
            raise TaxalinkError("the notes have no mention to learn from. Give more notes.")
        if Stage.LINKER in stages:
            run.fit_linker(embedder)
        names = run.fit_names(embedder) if with_names else LearnedNames()
        if with_names and not (names or tagger):
            log.warning("No name was learned, so this model finds what the rules find.")
        del embedder
        checkpoint = tagger and run.fit_tagger(
            tagger, names, Path(f"{folder.resolve()}.checkpoint")
        )
        if findings and Stage.IMPACT in stages:
            run.fit_impact(findings)
        write_stages(draft, manifest)
    if checkpoint:
        checkpoint.delete()


def sampled(count: int, recipe: Recipe) -> Sequence[int]:
    """The positions of the notes to train on."""
    if count <= recipe.max_notes:
        return range(count)
    log.warning("Using %d of %d notes, as the recipe's max_notes says", recipe.max_notes, count)
    return random.Random(recipe.seed).sample(range(count), recipe.max_notes)


def _tagger_training(recipe: Recipe) -> "TaggerTraining":
    from taxalink.training.tagger import TaggerTraining

    return TaggerTraining(recipe)


class _Run:
    """Making one labels the texts. Each method writes a stage to the draft and its manifest."""

    def __init__(
        self,
        draft: Path,
        manifest: dict[str, Any],
        kb: KnowledgeBase,
        recipe: Recipe,
        functions: FunctionSet,
        labels: Collection[Label] | None,
        texts: Sequence[Document],
        gold: Sequence[Document],
    ) -> None:
        self._draft, self._manifest, self._kb, self._recipe = draft, manifest, kb, recipe
        self._functions, self._labels = functions, labels
        texts = [texts[at] for at in sampled(len(texts), recipe)]
        weak, learned = _weak_labels(texts, kb, functions)
        gold = [replace(note, language=kb.readers(note.text)[0].language.code) for note in gold]
        self.weak, self.gold = _with_declared_labels(weak, gold, functions, labels)
        self._provenance = _provenance(recipe, kb, functions, self.weak, self.gold)
        if texts and "ner" not in manifest:  # a tagger that stays keeps the votes it was trained on
            learned.save(self._part("labeling"))
        stored = "labeling" in manifest and Weights.load(draft / PARTS["labeling"])
        self._weights = stored or Weights(kb.language.weights)

    def fit_linker(self, embedder: "Vectors | None") -> None:
        from taxalink.training.meaning import fit_meaning
        from taxalink.training.ranker import fit_ranker

        weak, gold, kb = self.weak, self.gold, self._kb
        _tell_contradictions(gold, kb)
        if nearest := fit_meaning(self._draft / PARTS["meaning"], embedder, weak, gold, kb):
            self._part("meaning")
        log.info("Fitting the ranker")
        ranker = fit_ranker(weak, gold, kb, self._functions, self._recipe.seed, nearest)
        ranker.save(self._part("linker"))

    def fit_names(self, embedder: "Vectors | None") -> LearnedNames:
        from taxalink.training.names import fit_names

        ranker = load_ranker(self._draft, self._manifest)
        rules = self._kb, self._functions, self._weights
        names = fit_names(self.weak, self.gold, *rules, embedder, ranker)
        names.save(self._part("names"))
        return names

    def fit_tagger(self, tagger: "TaggerTraining", names: LearnedNames, path: Path) -> "Checkpoint":
        """It gives the checkpoint that it kept at `path`."""
        from taxalink.models.checkpoint import Checkpoint

        weak, gold, weights = self.weak, self.gold, self._weights
        rules = names.applied(self._kb, self._functions)
        if names:
            relabelled = by_rules(weak, *rules, weights)
            weak, _ = _with_declared_labels(relabelled, [], self._functions, self._labels)
        inputs = fingerprint(self._provenance, digest(weak), digest(gold), weights)
        checkpoint = Checkpoint(path, inputs)
        tagger.fit(self._part("ner"), weak, gold, *rules, weights, checkpoint)
        return checkpoint

    def fit_impact(self, findings: Mapping[str, Sequence[Finding]]) -> None:
        from taxalink.training.impact import fit_impact

        log.info("Learning clinical impact")
        write_stages(self._draft, self._manifest)
        pipeline = Pipeline(self._kb, load_model(self._draft, tagger=False), self._functions)
        fit_impact(self._part("impact"), self.gold, findings, pipeline, self._recipe)

    def _part(self, stage: str) -> Path:
        """Enter a stage in the manifest, and give its path."""
        self._manifest[stage] = self._provenance
        return self._draft / PARTS[stage]


def digest(documents: Sequence[Document]) -> str:
    sha = hashlib.sha256()
    for note in documents:
        sha.update(repr((note.text, note.mentions)).encode())
    return sha.hexdigest()


def _weak_labels(
    texts: Sequence[Document], kb: KnowledgeBase, functions: FunctionSet
) -> tuple[list[Document], Weights]:
    if texts:
        log.info("Labelling %d notes", len(texts))
    labels = label_notes(texts, kb, functions, link=Ranker().link)
    kb.tell_languages(note.language for note in labels.documents)
    return labels.documents, labels.weights


def _with_declared_labels(
    weak: Sequence[Document],
    gold: Sequence[Document],
    functions: FunctionSet,
    chosen: Collection[Label] | None,
) -> tuple[list[Document], list[Document]]:
    """With the chosen labels alone. Codes in the gold do not make a label linked."""
    declared = Labels([*functions.labels.values(), *labels_of(weak), *(chosen or ())])

    def kept(notes: Sequence[Document]) -> list[Document]:
        return [
            note.with_mentions(
                m.with_label(declared[str(m.label)]) for m in note.with_labels(chosen).mentions
            )
            for note in notes
        ]

    return kept(weak), kept(gold)


def _tell_contradictions(gold: Sequence[Document], kb: KnowledgeBase) -> None:
    """Each by the KB's own name for it, so that no note is quoted."""
    counts = Counter(
        (known[0], code, may_set(kb, key, code))
        for note in gold
        for key, _, code in coded_organisms(note)
        if (known := kb.named(key)) and all(kb.current(n.code) != kb.current(code) for n in known)
    )
    if counts:
        log.info(f"The gold contradicts the KB on {len(counts)} names, and sets the convention:")
    for (name, code, followed), count in counts.most_common():
        theirs, ours = (f"{c} {kb.describe(c)}".strip() for c in (code, name.code))
        kept = "" if followed else " (not followed: only 'kb add' changes a name's kingdom)"
        log.info(f"  {name.text} ({count}): {theirs}, not {ours}{kept}")


def _carry_over(folder: Path, draft: Path, stages: Collection[str]) -> dict[str, Any]:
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
    weak: Sequence[Document],
    gold: Sequence[Document],
) -> dict[str, Any]:
    found = labels_of([*weak, *gold])
    on = {function.name for function in functions}
    return {
        "language": None if kb.detects else kb.language.code,
        "languages": sorted({str(note.language) for note in [*weak, *gold]}),
        "labels": {label: label.linked for label in found if not label.built_in},
        "taxalink": version("taxalink"),
        "recipe": asdict(recipe),
        "kb": kb.facts["fingerprint"],
        "functions": functions.fingerprint,
        "own_functions": [function.name for function in functions if not function.built_in],
        "disabled": sorted({function.name for function in functions.off} - on),
        "weak_notes": len(weak),
        "gold_notes": len(gold),
    }
