"""One run of training, which fits each stage, checks it, and writes it only if it is kept."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from taxalink.core import Document, Labels
from taxalink.core.document import labels_of
from taxalink.formats.impact import Finding
from taxalink.kb.database import fingerprint
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import by_rules, label_notes
from taxalink.linker.ranker import Ranker
from taxalink.models.folder import NO_STAGE, PARTS, write_stages
from taxalink.models.recipe import Recipe
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model import load_model, load_names, load_ranker
from taxalink.pipeline.training.checks import leave_out
from taxalink.pipeline.training.held_out import Split, without
from taxalink.pipeline.training.stack import Stack
from taxalink.pipeline.training.weights import kept_weights
from taxalink.support.errors import TaxalinkError

if TYPE_CHECKING:
    from taxalink.models.checkpoint import Checkpoint
    from taxalink.models.tagger_training import TaggerTraining
    from taxalink.models.vectors import Vectors

log = logging.getLogger(__name__)

_NOTES_TO_TRY_AN_EXPORT = 50
_DESCRIPTIONS = {
    "labeling": "the functions' weights",
    "names": "learned names",
    "ner": "a tagger",
    "linker": "a ranker",
    "terms": "a ranker for each terminology",
    "impact": "clinical impact",
    "context": "a context model",
}


class Run:
    """Each `fit_` method trains a stage. If it is kept, it goes into the draft and its manifest.

    The constructor runs the labeling functions over the texts. It leaves out those that are also
    held-out gold, since a stage would score too well on notes whose words it has learned.
    """

    def __init__(
        self,
        draft: Path,
        manifest: dict[str, Any],
        rules: Stack,
        recipe: Recipe,
        texts: Sequence[Document],
        gold: Split,
    ) -> None:
        self._draft, self._manifest, self._recipe = draft, manifest, recipe
        self._kb, self._functions = rules.kb, rules.functions
        weak, self._learned_weights = _weak_labels(without(texts, gold.held_out), rules)
        self._labels = Labels(
            [*rules.functions.labels.values(), *labels_of(weak), *(rules.labels or ())]
        )
        self._stack = rules
        self.weak = self._declared(weak)
        self._training, self._held_out = map(self._declared, (gold.training, gold.held_out))
        self.gold = self._declared(gold.whole)
        self._provenance = _provenance(recipe, self._kb, self._functions, self.weak, self.gold)
        self._stack = rules.adding(labels=tuple(labels_of([*self.weak, *self.gold])))

    def fit_weights(self) -> None:
        """Store the functions' weights, unless a tagger that was trained with others stays."""
        path = self._draft / PARTS["labeling"]
        if self.weak and "ner" not in self._manifest:
            self._manifest.pop("labeling", None)
            path.unlink(missing_ok=True)
            if weights := kept_weights(self._learned_weights, self._held_out, self._stack):
                weights.save(self._enter("labeling"))
        if "labeling" in self._manifest:
            self._stack = self._stack.adding(weights=Weights.load(path))

    def fit_linker(self, embedder: "Vectors | None") -> None:
        from taxalink.linker.training import tell_contradictions
        from taxalink.models.name_embedding import fit_meaning
        from taxalink.pipeline.training.ranker import fit_ranker

        possible = [*self._stack.model.labels, *(each.label for each in self._functions)]
        chosen = self._stack.labels
        if chosen and self._kb.terminologies.keys() >= set(chosen):
            return
        if not any(label is None or label.is_organism for label in possible):
            leave_out("the ranker", "neither the functions nor the gold mark any organism.")
            return
        weak, gold, kb, folder = self.weak, self.gold, self._kb, self._draft / PARTS["meaning"]
        tell_contradictions(gold, kb)
        nearest = fit_meaning(folder, embedder, weak, gold, kb)
        log.info("Fitting the ranker")
        ranker = fit_ranker(weak, gold, kb, self._functions, self._recipe.seed, nearest)
        if ranker != Ranker():
            ranker.save(self._enter("linker"))
        if ranker.by_meaning:
            self._enter("meaning")
        elif nearest:
            shutil.rmtree(folder)

    def fit_terms(self, embedder: "Vectors | None") -> None:
        from taxalink.pipeline.training.terms import fit_terms

        labels = [
            label for label in self._kb.terminologies if label in (self._stack.labels or [label])
        ]
        if labels:
            notes = self.weak, self.gold
            fit_terms(self._enter("terms"), labels, *notes, self._kb, embedder, self._recipe.seed)

    def fit_names(self, vectors: "Vectors | None") -> None:
        from taxalink.models.discovery.learning import fit_names, with_annotated
        from taxalink.models.discovery.word_vectors import Embedder
        from taxalink.pipeline.training.names import kept_names

        ranker = load_ranker(self._draft, self._manifest)
        rules = self._kb, self._functions, self._stack.pipeline.weights
        embedder = Embedder(vectors, vectors.translates) if vectors else None
        names = fit_names(self.weak, self._training, *rules, embedder, ranker)
        names = kept_names(names, self._held_out, self._stack)
        if self.gold and not self._held_out:  # with more gold, a tagger learns them in context
            names = with_annotated(names, self.gold, *rules)
        names.save(self._enter("names"))  # even if all that it has are suggestions
        self._stack = self._stack.adding(names=names)

    def fit_tagger(self, training: "TaggerTraining", path: Path) -> list["Checkpoint"]:
        """Train a tagger, and return its checkpoints, whose folders' names begin with `path`."""
        from taxalink.models.checkpoint import Checkpoint, digest
        from taxalink.pipeline.training.tagger import keep_for_export, kept_labels, replace_if_sound

        before, folder, held_out = self._stack.pipeline, self._draft / PARTS["ner"], self._held_out
        rules = before.kb, before.functions, before.weights
        weak = self._declared(by_rules(self.weak, *rules)) if before.model.names else self.weak
        inputs = fingerprint(self._provenance, digest(weak), digest(self.gold), before.weights)
        first, second = (Checkpoint(Path(f"{path}{end}"), inputs) for end in ("", "-all"))
        training.fit(folder, weak, self._training if held_out else [], *rules, first)
        if labels := kept_labels(folder, held_out, self._stack):
            # In a language that the gold lacks, nothing shows that it is better than the rules.
            languages = sorted({str(note.language) for note in held_out})
            self._enter("ner", kept_for=labels, languages=languages)
            if self._recipe.gold_tokens:
                log.info("Training the tagger again, now with the held-out notes too")
                with TemporaryDirectory(dir=self._draft) as scratch:
                    training.fit(again := Path(scratch, "tagger"), weak, self.gold, *rules, second)
                    replace_if_sound(folder, again, held_out, self._stack, labels)
        elif keep_for_export(folder, held_out or weak[:_NOTES_TO_TRY_AN_EXPORT], self._stack):
            self._enter("export")
        return [first, second]

    def fit_weak_tagger(self, path: Path) -> list["Checkpoint"]:
        """Train the tagger that amends the rules' mentions of the user's own labels.

        It takes the place of one that was trained on the gold only if it is better than that.
        """
        from taxalink.models.checkpoint import Checkpoint, digest
        from taxalink.models.tagger_training import TaggerTraining
        from taxalink.pipeline.training import weak_tagger

        rival = self._manifest.get("ner", {}).get("kept_for", [])
        labels = weak_tagger.learnable_labels(self.weak)
        if not labels or not set(rival) <= set(labels):
            return []
        try:
            training = TaggerTraining(self._recipe)
        except TaxalinkError as error:
            leave_out(weak_tagger.STAGE, str(error))
            return []
        gold = weak_tagger.usable_gold(self._training, labels)
        whole = (note for note in gold if note.checked is None)
        notes, unseen = weak_tagger.set_aside(without(self.weak, whole), labels, self._recipe.seed)
        suggested = weak_tagger.likely_words(self._stack.model.names, labels, self._kb)
        inputs = fingerprint(self._provenance, digest(notes), digest(gold), sorted(suggested))
        folder, checkpoint = self._draft / PARTS["ner"], Checkpoint(Path(f"{path}-weak"), inputs)
        with TemporaryDirectory(dir=self._draft) as scratch:
            trained = Path(scratch, "tagger")
            training.fit_amending(trained, notes, gold, suggested, self._kb, checkpoint)
            kept = weak_tagger.kept_labels(trained, unseen, self._held_out, self._stack)
            taggers = (folder, rival), (trained, kept)
            if kept and (not rival or weak_tagger.wins(*taggers, self._held_out, self._stack)):
                shutil.rmtree(folder, ignore_errors=True)
                trained.rename(folder)
                languages = sorted({str(note.language) for note in notes if note.mentions})
                self._enter("ner", kept_for=kept, languages=languages)
        return [checkpoint]

    def fit_context(self, corrected: Sequence[Document]) -> None:
        from taxalink.pipeline.training.context import fit_context

        if model := fit_context(self.weak, self.gold, corrected, self._stack):
            model.save(self._enter("context"))

    def fit_impact(self, findings: Mapping[str, Sequence[Finding]]) -> None:
        from taxalink.pipeline.training.impact import fit_impact

        log.info("Learning clinical impact")
        write_stages(self._draft, self._manifest)
        model = replace(load_model(self._draft, tagger=False), labels=self._stack.model.labels)
        stack = replace(self._stack, model=model)
        if fit_impact(self._draft / PARTS["impact"], self.gold, findings, stack, self._recipe):
            self._enter("impact")

    def finish(self) -> None:
        """Write the manifest, and say what the folder holds."""
        names = load_names(self._draft, self._manifest)
        kept = [
            description
            for stage, description in _DESCRIPTIONS.items()
            if stage in self._manifest and (stage != "names" or names)
        ]
        if not kept:
            log.warning("No stage was kept, so this model runs the rules.")
        else:
            log.info(f"The model has {', '.join(kept)}.")
            if "ner" not in self._manifest and "names" in self._manifest and not names:
                log.warning("No name was learned, so this model finds no name that the rules lack.")
        # Even a model with no stage remembers the language and the functions that it was made for.
        write_stages(self._draft, self._manifest or {NO_STAGE: self._provenance})

    def _enter(self, stage: str, **details: object) -> Path:
        """Enter a stage in the manifest, and return its path."""
        self._manifest[stage] = self._provenance | details
        return self._draft / PARTS[stage]

    def _declared(self, notes: Sequence[Document]) -> list[Document]:
        """Keep the chosen labels alone, as they are declared. Codes in the gold link no label."""
        return [
            note.with_mentions(
                m.with_label(self._labels[str(m.label)])
                for m in note.with_labels(self._stack.labels).mentions
            )
            for note in notes
        ]


def _weak_labels(texts: Sequence[Document], rules: Stack) -> tuple[list[Document], Weights]:
    if texts:
        log.info("Labelling %d notes", len(texts))
    labels = label_notes(texts, rules.kb, rules.functions, link=Ranker().link)
    rules.kb.tell_languages(note.language for note in labels.documents)
    return labels.documents, labels.weights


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
