"""Amending the rules' mentions by a tagger that has learned from their weak labels alone.

Such a tagger is less accurate than the rules, but finds names that they lack. So their mentions
stand unless it is sure that they are wrong, and its own are added only where it is sure of them. A
name is judged once for each note, by its mean probability over the note's uses of it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from taxalink.core import Label, Mention, zipf
from taxalink.core.abbreviations import is_glued, is_whole
from taxalink.core.overlaps import without_overlaps
from taxalink.labeling.aggregation import in_order, updated
from taxalink.labeling.repeats import LONGEST_NAME, Form, Forms, form_of
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.models.tags import END, TagSet

_LEAST = 0.1  # the probability from which a span is considered
_LONGEST_ACRONYM = 6  # characters
# Likelihood ratios. A phrase is seldom marked by chance. One everyday word is often a mere part of
# a name, as "disease" is, and a sentence seldom shows what an acronym stands for.
_PHRASE, _EVERYDAY_WORD, _ACRONYM = 3.0, 0.1, 0.2


@dataclass(frozen=True)
class Thresholds:
    add_at: float
    """A name that the rules lack is added from this probability."""
    drop_at: float
    """A mention of the rules is dropped below this probability."""


def amended(
    note: Note,
    by_rules: Sequence[Mention],
    logits: NDArray[np.float32],
    tag_set: TagSet,
    thresholds: Thresholds,
) -> list[Mention]:
    """Return the rules' mentions, less those that the logits deny, with those they are sure of."""
    shares = np.exp(logits[:, :END] - np.logaddexp.reduce(logits[:, :END], axis=1, keepdims=True))
    spans = {m: note.span(m.start, m.end).tokens for m in by_rules if not m.label.built_in}
    denied = _denied(note, {m: spans[m] for m in spans if m.label in tag_set.labels}, shares)
    dropped = {mention for mention, p in denied.items() if p < thresholds.drop_at}
    taken = {token for mention, span in spans.items() if mention not in dropped for token in span}
    found = [
        mention
        for label in tag_set.labels
        for tags in [_Tags(note, shares[:, tag_set.begin(label) : tag_set.begin(label) + 2])]
        for mention in _new(tags, label, taken, thresholds.add_at)
    ]
    found.sort(key=lambda mention: -(mention.probability or 0))
    added = without_overlaps(found, lambda mention: range(mention.start, mention.end))
    return in_order([*(m for m in by_rules if m not in dropped), *added])


def _denied(
    note: Note, spans: dict[Mention, range], shares: NDArray[np.float32]
) -> dict[Mention, float]:
    """Return, for each mention, the probability that the words of its name are in any mention."""
    by_form = defaultdict[Form, list[Mention]](list)
    for mention, span in spans.items():
        by_form[form_of(note.tokens, span)].append(mention)
    return {
        mention: probability
        for alike in by_form.values()
        for probability in [fmean(1 - shares[spans[m], 0].mean() for m in alike)]
        for mention in alike
    }


class _Tags:
    """A note's probabilities of one label's B and I tags."""

    def __init__(self, note: Note, shares: NDArray[np.float32]) -> None:
        self.note = note
        self._begins, self._goes_on = shares.T.tolist()
        self._inside = shares.sum(axis=1).tolist()

    def of(self, span: range) -> float:
        """Return the probability that a mention has just these tokens."""
        sentence, start = self.note.sentence_at(span.start), span.start
        outside_before = 1 - self._inside[start - 1] if start > sentence.start else 1
        probability: float = self._begins[start] + self._goes_on[start] * outside_before / 2
        for at in span[1:]:
            probability *= (self._inside if is_glued(self.note.tokens, at) else self._goes_on)[at]
        return probability * (1 - self._goes_on[span.stop] if span.stop < sentence.stop else 1)

    def likely(self) -> Iterator[range]:
        """Yield the spans that are worth considering and could be names."""
        keys = self.note.keys
        for start in (at for at, inside in enumerate(self._inside) if inside >= _LEAST):
            for last in range(start, min(start + LONGEST_NAME, self.note.cell_at(start).stop)):
                if self._inside[last] < _LEAST:
                    break
                span, words = range(start, last + 1), keys[start : last + 1]
                is_neat = words[0][0].isalnum() and words[-1][0].isalnum()
                is_neat &= words.count("(") == words.count(")") and is_whole(self.note.tokens, span)
                if is_neat and self.of(span) >= _LEAST:
                    yield span


def _new(tags: _Tags, label: Label, taken: set[int], add_at: float) -> Iterator[Mention]:
    """Yield the mentions of a label that have none of the `taken` tokens. They may overlap."""
    note = tags.note
    forms = {span: form_of(note.tokens, span) for span in tags.likely() if taken.isdisjoint(span)}
    uses = defaultdict[Form, list[float]](list)
    for form, tokens in Forms(forms.values()).uses(note.tokens):
        if taken.isdisjoint(tokens):
            uses[form].append(tags.of(tokens))
    means = {form: fmean(each) for form, each in uses.items()}
    for tokens, form in forms.items():
        span = Span(tokens.start, tokens.stop)
        probability = updated(min(1.0, means.get(form, tags.of(tokens))), _ratio(note, span))
        if probability >= add_at:
            yield Mention(*note.offsets(span), label, note.text(span), probability=probability)


def _ratio(note: Note, span: Span) -> float:
    text = note.text(span)
    is_short = len(text) <= _LONGEST_ACRONYM and " " not in text
    if is_short and (len(text) < 3 or sum(map(str.isupper, text)) > 1):
        return _ACRONYM
    if len(span) > 1:
        return _PHRASE
    return _EVERYDAY_WORD if note.grammar.frequency(text) >= zipf.EVERYDAY_NAME else 1.0
