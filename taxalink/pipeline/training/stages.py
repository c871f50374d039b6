"""Training the stages of a model folder."""

import logging
import random
import shutil
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from taxalink.core import Document, Label
from taxalink.core.document import labels_of
from taxalink.formats.impact import Finding
from taxalink.labeling.function_set import FunctionSet
from taxalink.models.discovery.learned import kb_vouches_for
from taxalink.models.folder import MANIFEST, NO_STAGE, PARTS, read_stages
from taxalink.models.recipe import Recipe
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model import Model
from taxalink.pipeline.training.checks import leave_out
from taxalink.pipeline.training.held_out import FEWEST_NOTES, TOO_LITTLE, Split
from taxalink.pipeline.training.run import Run
from taxalink.pipeline.training.stack import Stack
from taxalink.support import extras
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import OPEN, replacing

if TYPE_CHECKING:
    from taxalink.models.tagger_training import TaggerTraining

log = logging.getLogger(__name__)


class Stage(StrEnum):
    NER = "ner"
    LINKER = "linker"
    IMPACT = "impact"
    CONTEXT = "context"


# The further entries of the manifest that training a stage replaces.
_WITH = {
    Stage.NER: ("names", "export"),
    Stage.LINKER: ("meaning", "terms"),
    Stage.IMPACT: (),
    Stage.CONTEXT: (),
}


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
    are labels for them, the impact and the context. With `labels`, only those are learned. A stage
    that is no better than those before it is left out.
    """
    from taxalink.models.name_embedding import load_embedder

    # A correction says nothing of which spans are mentions, and so teaches only the context.
    corrected = [note for note in gold if note.checked == ()]
    gold = [note for note in gold if note.checked != ()]
    teaches_context = bool(corrected or (functions and functions.context and texts)) or any(
        m.assertion or m.status for note in gold for m in note.mentions
    )
    optional = {Stage.IMPACT: bool(findings), Stage.CONTEXT: teaches_context}
    stages = stages or [s for s in Stage if optional.get(s, bool(texts or gold or not corrected))]
    require_extra(
        bool({Stage.NER, Stage.CONTEXT} & {*stages})
        or (Stage.IMPACT in stages and recipe.impact_taggers)
    )
    if Stage.CONTEXT in stages and not teaches_context:
        raise TaxalinkError(
            "nothing teaches context. Give --gold with assertions or statuses, or --texts and "
            "--lfs with a cue."
        )
    if Stage.IMPACT in stages and not any(note.name in (findings or ()) for note in gold):
        raise TaxalinkError("no note has impact labels. Give --gold with a subtask3 folder.")
    functions = (functions or FunctionSet(kb)).for_weak_labels(labels or labels_of(gold))
    with_names = Stage.NER in stages and bool(texts) and recipe.learn_names
    from_gold = Stage.NER in stages and bool(gold and recipe.gold_tokens)
    from_texts = Stage.NER in stages and bool(texts and recipe.weak_tokens and not recipe.use_votes)
    from_votes = Stage.NER in stages and bool(texts and recipe.no_gold_tokens and recipe.use_votes)
    if Stage.NER in stages and not (with_names or from_gold or from_texts or from_votes):
        raise TaxalinkError(
            "the recipe learns nothing from these labels. Give --gold, or change it."
        )
    functions.check_labels(labels, labels_of(gold))
    texts = [texts[at] for at in sampled(len(texts), recipe)]
    split = Split.of([_as_read(note, kb).with_labels(labels) for note in gold], recipe.seed)
    with replacing(folder, folder=True, permissions=permissions) as draft:
        manifest = _carry_over(folder, draft, [*stages, *(p for s in stages for p in _WITH[s])])
        # Before any long work, since they may fail.
        tagger = _tagger_training(recipe) if from_texts or (from_gold and split.held_out) else None
        embeds = with_names or (Stage.LINKER in stages and not extras.missing("train"))
        embeds &= _may_use_the_kb(functions, gold, labels) or bool(kb.terminologies)
        embedder = load_embedder(recipe, for_names=with_names) if embeds else None
        run = Run(draft, manifest, Stack(kb, functions, Model(), labels), recipe, texts, split)
        if {*stages} - {Stage.IMPACT, Stage.CONTEXT}:
            if not (kb.terminologies or any(note.mentions for note in [*run.weak, *run.gold])):
                raise TaxalinkError("the notes have no mention to learn from. Give more notes.")
            _tell_what_is_checked(split, with_texts=bool(texts), with_tagger=from_gold)
        run.fit_weights()
        if Stage.LINKER in stages:
            run.fit_linker(embedder)
            run.fit_terms(embedder)
        if with_names:
            run.fit_names(embedder)
        del embedder
        path = Path(f"{folder.resolve()}.checkpoint")
        checkpoints = run.fit_tagger(tagger, path) if tagger else []
        if from_votes:
            checkpoints += run.fit_weak_tagger(path)
        if Stage.CONTEXT in stages:
            run.fit_context(corrected)
        if findings and Stage.IMPACT in stages:
            run.fit_impact(findings)
        run.finish()
    for checkpoint in checkpoints:
        checkpoint.delete()


def sampled(count: int, recipe: Recipe) -> Sequence[int]:
    """Return the positions of the notes to train on."""
    if count <= recipe.max_notes:
        return range(count)
    log.warning("Using %d of %d notes, as the recipe's max_notes says", recipe.max_notes, count)
    return random.Random(recipe.seed).sample(range(count), recipe.max_notes)


def _may_use_the_kb(
    functions: FunctionSet, gold: Sequence[Document], chosen: Collection[Label] | None
) -> bool:
    """Return whether the run may have organisms or people, for which the embedder is used."""
    possible = [*labels_of(gold), *(function.label for function in functions)]
    used = (label for label in possible if label is None or not chosen or label in chosen)
    return any(label is None or kb_vouches_for(label) for label in used)


def _as_read(note: Document, kb: KnowledgeBase) -> Document:
    return note.with_mentions(
        map(kb.with_term, note.mentions), kb.readers(note.text)[0].language.code
    )


def _tell_what_is_checked(gold: Split, *, with_texts: bool, with_tagger: bool) -> None:
    if gold.held_out:
        log.info(f"Holding out {len(gold.held_out)} annotated notes, on which to score the stages")
        return
    if with_tagger:
        leave_out("the tagger that learns from the gold and the votes", TOO_LITTLE)
    if with_texts:
        log.info(
            "What is learned from the unlabelled notes cannot be scored without "
            f"{FEWEST_NOTES} annotated ones or more, given with --gold."
        )


def _tagger_training(recipe: Recipe) -> "TaggerTraining":
    from taxalink.models.tagger_training import TaggerTraining

    return TaggerTraining(recipe)


def _carry_over(folder: Path, draft: Path, stages: Collection[str]) -> dict[str, Any]:
    """Start the draft with all that is not trained anew, and give those stages' manifest."""
    if not folder.exists() or not any(folder.iterdir()):
        draft.mkdir()
        return {}
    if not (folder / MANIFEST).exists():
        raise TaxalinkError(f"{folder}: this has files and is no model folder. Choose a new name.")
    replaced, stale = {*stages, NO_STAGE}, [PARTS[stage] for stage in stages]
    manifest = {name: how for name, how in read_stages(folder).items() if name not in replaced}
    shutil.copytree(
        folder, draft, symlinks=True, ignore=lambda at, _: stale if Path(at) == folder else []
    )
    return manifest
