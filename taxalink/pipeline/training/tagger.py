"""Deciding on held-out notes whether a tagger is kept, and for which labels."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from taxalink.core import Document, Label
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.models import portable
from taxalink.models.tagger import Tagger
from taxalink.pipeline.training.checks import (
    Check,
    for_labels,
    label_groups,
    leave_out,
    scored_labels,
    scores,
    total,
)
from taxalink.pipeline.training.held_out import with_unknown_names
from taxalink.pipeline.training.stack import Stack

log = logging.getLogger(__name__)

_LEAST_F1_TO_EXPORT = 0.5


def kept_labels(folder: Path, held_out: Sequence[Document], rules: Stack) -> list[Label]:
    """Return the labels for which the tagger is clearly better than the stages before it."""
    if not held_out:
        leave_out("the tagger", "only gold can show that it is better than the rules.")
        return []
    tagger, languages = Tagger(folder), frozenset(str(note.language) for note in held_out)
    stacks = rules, rules.adding(tagger=tagger, tagged=languages)
    before, after = (stack.found_in(held_out) for stack in stacks)
    alone, scored, kept = _alone(tagger, held_out, rules), scored_labels(held_out), list[Label]()
    for group in label_groups(tagger.tag_set.labels):
        stage = for_labels("the tagger", group)
        if group not in scored:
            leave_out(stage, "the held-out gold has too few such mentions to tell if it helps.")
        elif not total(scores(held_out, alone, group)).correct:
            leave_out(stage, f"it finds nothing right in {len(held_out)} held-out notes.")
        else:
            check = Check.of(held_out, before, after, group)
            if check.is_a_tie:
                log.info(f"For {' and '.join(group)}, the tagger ties with the rules. {check}")
                check = _on_unknown_names(held_out, stacks, group)
            if check.keeps(stage, from_gold=True):
                kept += group
    return [label for label in kept if rules.labels is None or label in rules.labels]


def replace_if_sound(
    scored: Path, again: Path, held_out: Sequence[Document], rules: Stack, labels: Sequence[Label]
) -> None:
    """Put the tagger that learned from all the gold in the place of the one that was scored.

    It has seen the held-out notes, so its training went wrong if it does worse on them.
    """
    first, second = (
        total(scores(held_out, _alone(Tagger(each), held_out, rules), labels)).f1
        for each in (scored, again)
    )
    if second < first:
        leave_out("the second tagger", "it is worse than the first on notes that it has seen.")
        return
    shutil.rmtree(scored)
    again.rename(scored)


def _on_unknown_names(
    held_out: Sequence[Document], stacks: tuple[Stack, Stack], labels: Sequence[Label]
) -> Check:
    """Compare two stacks where the lexicon has gaps.

    Functions are often written while reading the gold, as the built-in ones were with LivingNER's.
    They then know its rare names, and leave a tagger less to gain there than on new notes.
    """
    notes = with_unknown_names(held_out)
    before, after = (scores(notes, stack.found_in(notes), labels) for stack in stacks)
    return Check(before, after, "with their rare names respelt as unknown ones, F1")


def keep_for_export(folder: Path, labelled: Sequence[Document], rules: Stack) -> bool:
    """Cut a tagger that was left out down to what `export` copies, or delete it if it is poor.

    The rules cannot be exported, so a tagger that is worse than they are still has a use there.
    """
    if (folder / portable.FOLDER).exists():
        found = _alone(Tagger(folder), labelled, rules)
        f1 = total(scores(labelled, found, covered_labels(labels_of(labelled)))).f1
        if f1 >= _LEAST_F1_TO_EXPORT:
            log.info(f"The tagger's weights are stored for 'export'. By itself it scores {f1:.4f}.")
            for file in filter(Path.is_file, list(folder.iterdir())):
                file.unlink()
            return True
        log.warning(f"The tagger is not stored for 'export' either. By itself it scores {f1:.4f}.")
    shutil.rmtree(folder)
    return False


def _alone(tagger: Tagger, notes: Sequence[Document], rules: Stack) -> list[Document]:
    """Return the notes with the tagger's own mentions, before any of the rules' are put back."""
    found = []
    for document in notes:
        note, by_rules = rules.pipeline.read(document.text, document.name)
        tagged = tagger.tag(note, by_rules if tagger.uses_votes else ())
        found.append(document.with_mentions(tagged).with_labels(rules.labels))
    return found
