"""Deciding whether a stage is kept, by its score on held-out notes beside the score without it."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass

from taxalink.core import BUILT_IN_LABELS, Document, Label
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.core.scores import Comparison, Score, f1_difference
from taxalink.pipeline.training.held_out import FEWEST_MENTIONS
from taxalink.pipeline.training.stack import Stack
from taxalink.support.threads import cached_property

log = logging.getLogger(__name__)

# With this many held-out mentions, a stage that wins by luck can only be very slightly worse.
_MANY_MENTIONS = 2000
_TIE = 0.002  # on that many, a loss of F1 below this is noise
# It costs much to lose a gain this large, so nine resamples in ten are enough to show one.
_LARGE_GAIN, _LARGE_GAIN_P_VALUE = 0.03, 0.2


@dataclass(frozen=True)
class Check:
    """The score of each held-out note without a stage, and with it."""

    before: Sequence[Score]
    after: Sequence[Score]
    measure: str = "F1"

    @classmethod
    def of(
        cls,
        gold: Sequence[Document],
        before: Sequence[Document],
        after: Sequence[Document],
        labels: Collection[Label],
    ) -> "Check":
        """Compare two sets of mentions in the gold's notes by NER F1 for some labels."""
        return cls(scores(gold, before, labels), scores(gold, after, labels))

    @cached_property
    def gain(self) -> Comparison:
        return f1_difference(list(map(astuple, self.after)), list(map(astuple, self.before)))

    @property
    def mentions(self) -> int:
        return total(self.before).gold

    @property
    def is_clearly_better(self) -> bool:
        """Whether the stage gains, and by more than chance would give on so few mentions."""
        gain = self.gain
        large = gain.value >= _LARGE_GAIN and gain.p_value <= _LARGE_GAIN_P_VALUE
        return gain.value > 0 and (gain.low > 0 or large or self.mentions >= _MANY_MENTIONS)

    @property
    def is_a_tie(self) -> bool:
        """Whether the stage, though no better, is as good as the one before on many mentions."""
        return self.mentions >= _MANY_MENTIONS and -_TIE < self.gain.value <= 0

    def keeps(self, stage: str, *, from_gold: bool) -> bool:
        """Decide on a stage, and log the decision with its reason.

        A stage that learns `from_gold` may only have memorised it, so it must be clearly better.
        Any other has passed its own safeguards, and need only score higher.
        """
        if self.is_clearly_better or (self.gain.value > 0 and not from_gold):
            log.info(f"Kept {stage}. {self}")
            return True
        if self.gain.value > 0:
            reason = "so few notes cannot tell the gain from chance"
        else:
            reason = "the model is worse with it" if self.gain.value else "it gains nothing"
        leave_out(stage, f"{reason}. {self}")
        return False

    def __str__(self) -> str:
        before, after, gain = total(self.before).f1, total(self.after).f1, self.gain
        return (
            f"On {len(self.before)} held-out notes, {self.measure} goes from {before:.4f} to "
            f"{after:.4f} (95% interval of the change: {gain.low:+.4f} to {gain.high:+.4f})."
        )


def leave_out(stage: str, reason: str) -> None:
    log.warning(f"Left out {stage}: {reason}")


def failed_labels(
    stage: str, held_out: Sequence[Document], before: Stack, after: Stack, used: set[Label]
) -> set[Label]:
    """Return the labels for which a stage that learns from no gold is found to be no better.

    `used` are the labels that it has a say in. Those that the gold cannot score do not fail.
    """
    groups = [group for group in scored_labels(held_out) if not used.isdisjoint(group)]
    without, with_it = (each.found_in(held_out) if groups else [] for each in (before, after))
    return {
        label
        for group in groups
        if not Check.of(held_out, without, with_it, group).keeps(
            for_labels(stage, group), from_gold=False
        )
        for label in group
    }


def scored_labels(held_out: Sequence[Document]) -> list[tuple[Label, ...]]:
    """Return the labels that have enough mentions to be scored, in the groups of `label_groups`."""
    return [
        group
        for group in label_groups(covered_labels(labels_of(held_out)))
        if total(scores(held_out, held_out, group)).gold >= FEWEST_MENTIONS
    ]


def label_groups(labels: Collection[Label]) -> list[tuple[Label, ...]]:
    """Group labels as they are decided on: the built-in ones together, and each other alone."""
    own: list[tuple[Label, ...]] = [(label,) for label in labels if not label.built_in]
    return [BUILT_IN_LABELS, *own] if len(own) < len(labels) else own


def for_labels(stage: str, group: Sequence[Label]) -> str:
    return f"{stage} for {' and '.join(group)}"


def scores(
    gold: Sequence[Document], found: Sequence[Document], labels: Collection[Label]
) -> list[Score]:
    """Return each note's NER score for some labels."""

    def places(note: Document, right: Document) -> set[tuple[int, int, Label]]:
        scored = (m for m in note.mentions if m.label in labels and right.covers(m.start, m.end))
        return {(m.start, m.end, m.label) for m in scored}

    return [Score.of(places(a, a), places(b, a)) for a, b in zip(gold, found, strict=True)]


def total(by_note: Sequence[Score]) -> Score:
    return Score(*map(sum, zip((0, 0, 0), *map(astuple, by_note), strict=True)))
