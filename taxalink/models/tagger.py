"""Running a trained tagger, with no torch."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from taxalink.core import BUILT_IN_LABELS, Label, Mention
from taxalink.core.overlaps import without_overlaps
from taxalink.labeling.aggregation import in_order
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.models import features, tags
from taxalink.models.amendments import Thresholds, amended
from taxalink.models.passages import passages
from taxalink.models.session import Session
from taxalink.models.tags import TagSet
from taxalink.models.windows import Window, Windows, batches, joined, padded, peaks

NETWORK, GATE = "network.onnx", "screen.onnx"  # the names are part of the model folder's format
TOKENIZER, SETTINGS = "tokenizer.json", "settings.json"
_BATCH_PIECES = 256
_PIECES_A_CALL = 16  # a further call of the network costs about as much as so many pieces


class Tagger:
    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / SETTINGS).read_text("utf-8"))
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.windows = Windows(tokenizer, int(settings["window"]), int(settings["context"]))
        self.tag_set = TagSet(map(Label, settings.get("labels", BUILT_IN_LABELS)))
        self.uses_votes = bool(settings["use_votes"])
        self._threshold, self._margin = float(settings["doubt"]), float(settings["margin"])
        self._reach = int(settings.get("reach", 0))
        self.amends = Thresholds(**settings["amends"]) if "amends" in settings else None
        """Set if it learned from weak labels alone, and so only amends the rules' mentions."""
        self._network = Session(folder / NETWORK)
        self._gate = Session(folder / GATE) if self._threshold else None

    def tag(
        self, note: Note, by_rules: Sequence[Mention], only: Set[int] | None = None
    ) -> list[Mention]:
        """Return the rules' mentions, corrected. `only` limits it to windows with those tokens.

        Mentions that the tag set cannot express, such as those of an unknown label, are kept.
        """
        if self.amends:
            return amended(note, by_rules, self._text_logits(note), self.tag_set, self.amends)
        expressed = self.tag_set.expressed(note, by_rules)
        tagged = self._corrected(note, expressed if self.uses_votes else (), only)
        if len(expressed) < len(by_rules):
            settled, taken = set(expressed), {each for m in tagged for each in _covered(note, m)}
            tagged += [
                m for m in by_rules if m not in settled and taken.isdisjoint(_covered(note, m))
            ]
        return in_order(tagged)

    def alone(self, note: Note) -> list[Mention]:
        """Return the mentions that it finds in the text, with no help from the rules."""
        return self._corrected(note, (), None)

    def _text_logits(self, note: Note) -> NDArray[np.float32]:
        shown = features.no_features(len(note.tokens), self.tag_set)
        return self._logits(list(self.windows.of(note)), shown)

    def _corrected(
        self, note: Note, by_rules: Sequence[Mention], only: Set[int] | None
    ) -> list[Mention]:
        known = features.token_features(note, by_rules, self.tag_set)
        shown = known if self.uses_votes else features.no_features(len(note.tokens), self.tag_set)
        windows = [
            w for w in self.windows.of(note) if only is None or not only.isdisjoint(w.tokens)
        ]
        odds = self._logits(self._gated(windows, shown), shown)
        votes, ends = known[features.VOTES], known[features.ENDS]
        stretches = [
            sentence[part.start : part.stop]
            for sentence in note.sentences
            if odds[sentence].any()
            for part in tags.corrections(
                votes[sentence], ends[sentence], odds[sentence], self._margin
            )
        ]
        changed = {token for stretch in stretches for token in stretch}
        mentions = [m for m in by_rules if note.span(m.start, m.end).start not in changed]
        agreed = {(m.start, m.end, m.label): m for m in by_rules}
        for stretch in stretches:
            found = self.tag_set.decode(note, stretch, odds)
            mentions += (agreed.get((m.start, m.end, m.label), m) for m in found)
        return mentions + _repeats(note, mentions) if self.uses_votes else mentions

    def _gated(self, windows: list[Window], shown: NDArray[np.int64]) -> list[Window]:
        """Return the windows around the tokens whose votes the gate finds may be wrong."""
        if not self._gate or not windows:
            return windows
        (values,) = self._gate.run(joined([(w, w.spread(shown)) for w in windows]))
        uncertain = np.zeros(shown.shape[1], dtype=np.bool_)
        for window, uncertainty in zip(windows, peaks(windows, values), strict=True):
            uncertain[window.tokens.start : window.tokens.stop] = uncertainty >= self._threshold
        voted = shown[features.VOTES] != tags.OUTSIDE
        read = [
            sentence[part.start : part.stop]
            for sentence in dict.fromkeys(window.sentence for window in windows)
            for whole in [slice(sentence.start, sentence.stop)]
            for part in passages(uncertain[whole], voted[whole], self._reach)
        ]
        starts, stops = [part.start for part in read], [part.stop for part in read]
        found = []
        for window in windows:
            first = bisect_right(stops, window.tokens.start)
            for part in read[first : bisect_left(starts, window.tokens.stop)]:
                found.append(window.cropped(part) if self._reach else window)
        return found

    def _logits(self, windows: list[Window], shown: NDArray[np.int64]) -> NDArray[np.float32]:
        """Return a row of logits for each token of the note; zeros if no window tags the token.

        A batch never mixes notes: an 8-bit network scales its values by the whole batch.
        """
        odds = np.zeros((shown.shape[1], self.tag_set.size + 1), dtype=np.float32)
        lengths = [len(window.pieces) for window in windows]
        for batch in batches(lengths, _BATCH_PIECES, _PIECES_A_CALL):
            chosen = [windows[position] for position in batch]
            (logits,) = self._network.run(padded([(w, w.spread(shown)) for w in chosen]))
            for window, row in zip(chosen, logits, strict=True):
                odds[window.tokens] = row[window.heads]
        return odds


def _covered(note: Note, mention: Mention) -> list[tuple[int, bool]]:
    """Return a mention's tokens, each with its layer: whether the label is built in."""
    return [(t, mention.label.built_in) for t in note.span(mention.start, mention.end).tokens]


def _repeats(note: Note, tagged: list[Mention]) -> list[Mention]:
    """Return the note's other uses of the unusual names that only the tagger found."""
    unusual, taken = features.hints_without_kb(note), set[int]()
    new: dict[tuple[str, ...], Mention] = {}
    for mention in tagged:
        span = note.span(mention.start, mention.end)
        taken.update(span.tokens)
        if not mention.voters and unusual[span.start : span.stop].any():
            new.setdefault(tuple(note.tokens.texts[span.start : span.stop]), mention)
    lengths, found = sorted({len(words) for words in new}, reverse=True), []
    for start in note.positions({words[0] for words in new}.__contains__):
        for span in (Span(start, min(start + length, len(note.tokens))) for length in lengths):
            first = new.get(tuple(note.tokens.texts[span.start : span.stop]))
            if first and taken.isdisjoint(span.tokens):
                begin, end = note.offsets(span)
                found.append(replace(first, start=begin, end=end, text=note.text(span)))
    return without_overlaps(found, lambda mention: range(mention.start, mention.end))
