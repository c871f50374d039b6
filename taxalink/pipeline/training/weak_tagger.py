"""Deciding for which labels a tagger is trained on weak labels, and for which it is kept."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

from taxalink.core import Document, Label, zipf
from taxalink.core.document import labels_of
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.labeling.aggregation import MIN_PROBABILITY
from taxalink.lexicon.note import Note
from taxalink.models.discovery.learned import LearnedNames, kb_vouches_for
from taxalink.models.tagger import Tagger
from taxalink.pipeline.training.checks import (
    Check,
    failed_labels,
    for_labels,
    leave_out,
    scores,
    total,
)
from taxalink.pipeline.training.held_out import distinct, without
from taxalink.pipeline.training.stack import Stack

log = logging.getLogger(__name__)

Kept = tuple[Path, Sequence[Label]]
"""A tagger's folder, and the labels for which it is good enough."""

STAGE = "the tagger that learns from weak labels"
FEWEST_NOTES, FEWEST_NAMES = 30, 20
_MOST_HELD_OUT = 20
_LEAST_RECALL = 0.4
_SHORTEST_WORD = 5  # letters


def learnable_labels(weak: Sequence[Document]) -> list[Label]:
    """Return the user's own labels that have enough names in enough notes to generalise from."""
    learnable = []
    for label in (label for label in labels_of(weak) if not kb_vouches_for(label)):
        notes = distinct(note for note in weak if any(m.label == label for m in note.mentions))
        names = {m.text.lower() for note in notes for m in note.mentions if m.label == label}
        if len(notes) >= FEWEST_NOTES and len(names) >= FEWEST_NAMES:
            learnable.append(label)
        else:
            leave_out(
                for_labels(STAGE, [label]),
                f"the functions mark {len(names)} different names in {len(notes)} notes, and it "
                f"takes {FEWEST_NAMES} in {FEWEST_NOTES}. Give more notes or more functions.",
            )
    return learnable


def likely_words(names: LearnedNames, labels: Sequence[Label], kb: Store) -> set[str]:
    """Return the keys of the suggested words that are as likely as not to be names.

    Acronyms and everyday words are left out, since few of those that are suggested are right.
    """
    return {
        name_key(word.text)
        for word in names.uncertain
        if word.label in labels and word.probability >= MIN_PROBABILITY
        if len(word.text) >= _SHORTEST_WORD and word.text[1:].islower()
        if kb.in_language(word.language).grammar.frequency(word.text) < zipf.COMMON
    }


def usable_gold(gold: Sequence[Document], labels: Sequence[Label]) -> list[Document]:
    """Return the gold, unless it lacks a label, whose mentions it would teach to be none."""
    is_whole = set(labels) <= set(labels_of(gold))
    return [note.with_labels(labels) for note in gold if is_whole]


def set_aside(
    weak: Sequence[Document], labels: Sequence[Label], seed: int
) -> tuple[list[Document], list[Document]]:
    """Return the notes to train on, and a few with mentions on which to try the tagger."""
    notes = [note.with_labels(labels) for note in weak]
    marked = distinct(note for note in notes if note.mentions)
    unseen = random.Random(seed).sample(marked, min(_MOST_HELD_OUT, len(marked) // 10))
    return without(notes, unseen), unseen


def kept_labels(
    folder: Path, unseen: Sequence[Document], held_out: Sequence[Document], rules: Stack
) -> list[Label]:
    """Return the labels that the tagger has learned, and that any held-out gold does not fail."""
    tagger, learned = Tagger(folder), []
    alone = [each.with_mentions(tagger.alone(Note.read(each, rules.kb))) for each in unseen]
    for label in tagger.tag_set.labels:
        score = total(scores(unseen, alone, [label]))
        finds = (
            f"it finds {score.correct} of the functions' {score.gold} mentions in {len(unseen)} "
            "notes that it never saw."
        )
        if score.recall >= _LEAST_RECALL:
            log.info(f"The tagger has learned {label}: {finds}")
            learned.append(label)
        else:
            leave_out(for_labels(STAGE, [label]), f"it has learned too little, since {finds}")
    after = _with_tagger(rules, tagger, learned, held_out)
    failed = failed_labels(STAGE, held_out, rules, after, set(learned))
    return [label for label in learned if label not in failed]


def wins(rival: Kept, ours: Kept, held_out: Sequence[Document], rules: Stack) -> bool:
    """Return whether the tagger beats the one from the gold on the held-out notes."""
    before, after = (
        _with_tagger(rules, Tagger(folder), labels, held_out).found_in(held_out)
        for folder, labels in (rival, ours)
    )
    check = Check.of(held_out, before, after, {*rival[1], *ours[1]})
    return check.keeps(f"{STAGE} in place of the one from the gold", from_gold=False)


def _with_tagger(
    rules: Stack, tagger: Tagger, labels: Sequence[Label], notes: Sequence[Document]
) -> Stack:
    languages = frozenset(str(note.language) for note in notes)
    return rules.adding(tagger=tagger, tagged=languages, tagged_labels=frozenset(labels))
