"""Teaching the context model from the user's gold and functions, if that makes it better."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from taxalink.clinical.attributes import readings
from taxalink.clinical.context.model import LISTED, ContextModel, Floats, bundled
from taxalink.clinical.context.training import Example, Schedule, fit
from taxalink.clinical.context.verdict import ASSERTIONS, STATUSES
from taxalink.core import Assertion, Document, Mention, Status
from taxalink.core.scores import Score
from taxalink.formats.results_database import WRONG
from taxalink.lexicon.note import Note
from taxalink.pipeline.training.checks import Check, leave_out
from taxalink.pipeline.training.held_out import FEWEST_MENTIONS, FOLDS, without
from taxalink.pipeline.training.stack import Stack
from taxalink.support.progress import progress

log = logging.getLogger(__name__)

_STAGE = "the training of context"
_SCHEDULE = Schedule(epochs=10, fewest_notes=2, rate=1.5)
_MOST_REHEARSED = 3000  # mentions
_REHEARSAL_WEIGHT = 0.5
_LEAST_UNCHANGED = 0.95  # the share of the other mentions that must keep their answers


def fit_context(
    weak: Sequence[Document], gold: Sequence[Document], corrected: Sequence[Document], stack: Stack
) -> ContextModel | None:
    """Return the bundled model, trained further, if that is better in cross-validation.

    It learns from the mentions to which the gold, a correction or a context function gives a value.
    So that it forgets nothing, it also learns its own answers for the other mentions of the notes.
    """
    gold = _with_defaults(gold)
    settled = {m.label for note in gold for m in note.mentions if _says(m)}
    gold = [*gold, *corrected]
    taught, rehearsed = list[Example](), list[Example]()
    for note in progress([*gold, *without(weak, gold)], "Reading context"):
        for mention, example, is_taught in _examples(note, stack):
            if is_taught:
                taught.append(example)
            elif mention.label not in settled:
                rehearsed.append(example._replace(weight=_REHEARSAL_WEIGHT))
    if len(taught) < FEWEST_MENTIONS:
        leave_out(_STAGE, f"it has {len(taught)} labelled mentions, and takes {FEWEST_MENTIONS}.")
        return None
    if corrected and len(rehearsed) < len(taught) and not settled:
        leave_out(_STAGE, "most mentions are corrected, so it would unlearn the rest. Add notes.")
        return None
    rehearsed = random.Random(0).sample(rehearsed, min(len(rehearsed), _MOST_REHEARSED))
    check, unchanged = _cross_validated(taught, rehearsed)
    if unchanged < _LEAST_UNCHANGED:
        leave_out(_STAGE, f"it would change {1 - unchanged:.0%} of the answers that nobody gave.")
        return None
    is_kept = check.keeps(_STAGE, from_gold=True)
    return fit([*taught, *rehearsed], _SCHEDULE, bundled()) if is_kept else None


def _says(mention: Mention) -> bool:
    return mention.assertion in ASSERTIONS or bool(mention.status or WRONG in mention.attributes)


def _with_defaults(gold: Sequence[Document]) -> list[Document]:
    """Fill in "affirmed" and "present" where annotators have marked only the exceptions."""
    complete = [m for note in gold for m in note.mentions]
    defaults = {
        name: default
        for name, default in (("assertion", Assertion.AFFIRMED), ("status", Status.PRESENT))
        if (used := {m.attributes.get(name) for m in complete} - {None}) and default not in used
    }
    return [
        note.with_mentions(
            replace(m, attributes=defaults | {**m.attributes}) for m in note.mentions
        )
        for note in gold
    ]


def _examples(document: Document, stack: Stack) -> Iterator[tuple[Mention, Example, bool]]:
    """Yield each mention with its example, and whether a person or a function gave it a value."""
    if not document.mentions:
        return
    note = Note.read(document, stack.kb)
    mentions = list(document.mentions)
    if any(m.label.is_organism and not m.code for m in mentions):
        linked = stack.pipeline.link(document.text, mentions, document.name)
        mentions = [replace(m, code=own.code) for m, own in zip(mentions, linked, strict=True)]
    for reading in readings(note, mentions, stack.functions.context):
        for mention, features in reading.features().items():
            by_functions = reading.by_functions.get(reading.targets[mention], {})
            given = {name: answer.value for name, answer in by_functions.items()}
            given |= mention.attributes
            target = _given(bundled().probabilities([features])[0], given)
            is_taught = bool(by_functions) or _says(mention)
            yield mention, Example(document.name, features, target), is_taught


def _given(table: Floats, values: dict[str, object]) -> Floats:
    """Return a table of probabilities, given the values that are known."""
    rows, columns = (
        [value == values[name] if values.get(name) in known else True for value in known]
        for name, known in (("assertion", ASSERTIONS), ("status", STATUSES))
    )
    allowed: Floats = np.maximum(table, 1e-9) * np.outer(rows, columns)
    if WRONG in values:  # so whatever it is, `find` must not list it
        allowed[LISTED] = 0
    allowed /= allowed.sum()
    return allowed


def _cross_validated(
    taught: Sequence[Example], rehearsed: Sequence[Example]
) -> tuple[Check, float]:
    """Return the accuracy before and after training, and the share of other answers that stay."""
    names = dict.fromkeys(example.note for example in (*taught, *rehearsed))
    folds = {name: number % FOLDS for number, name in enumerate(names)}
    counts: dict[str, np.ndarray] = {}
    unchanged = 0
    for fold in range(FOLDS):
        if not (rest := [e for e in (*taught, *rehearsed) if folds[e.note] != fold]):
            continue
        models = bundled(), fit(rest, _SCHEDULE, bundled())
        for e in (e for e in taught if folds[e.note] == fold):
            counts[e.note] = counts.get(e.note, 0) + np.array(
                [1, *(_is_right(m, e) for m in models)]
            )
        unchanged += sum(_is_right(models[1], e) for e in rehearsed if folds[e.note] == fold)
    before, after = (
        [Score(int(each[at]), int(each[0]), int(each[0])) for each in counts.values()]
        for at in (1, 2)
    )
    return Check(before, after, "accuracy"), unchanged / len(rehearsed) if rehearsed else 1.0


def _is_right(model: ContextModel, example: Example) -> bool:
    """Return whether the model's answer has the values that are known, or else the likeliest."""
    answer, target = model.probabilities([example.features]).argmax(), example.target.ravel()
    return bool(target[answer] > 0 if (target == 0).any() else answer == target.argmax())
