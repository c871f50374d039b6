"""Running a trained tagger, with no torch."""

import json
import os
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from taxalink.corpus import Mention
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span
from taxalink.models import clues, tags
from taxalink.models.windows import Windows, batches, padded

NETWORK, TOKENIZER, SETTINGS = "network.onnx", "tokenizer.json", "settings.json"
_BATCH_PIECES = 256

# ONNX Runtime reports to its makers unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Tagger:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        settings = json.loads((folder / SETTINGS).read_text("utf-8"))
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self.windows = Windows(tokenizer, int(settings["window"]), int(settings["context"]))
        self._uses_votes = bool(settings["use_votes"])
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # faults are raised; it need not print them too
        self._session = onnxruntime.InferenceSession(
            folder / NETWORK, options, providers=["CPUExecutionProvider"]
        )

    def tag(
        self, note: Note, by_rules: Sequence[Mention], only: Set[int] | None = None
    ) -> list[Mention]:
        """The note's mentions, given those of the rules. `only` limits it to around some tokens."""
        shown = clues.clues(note, by_rules) if self._uses_votes else clues.blind(len(note.tokens))
        tagged = list(tags.decode(note, self._probabilities(note, shown, only)))
        voters = {(m.start, m.end, m.label): m.voters for m in by_rules}
        tagged = [replace(m, voters=voters.get((m.start, m.end, m.label), ())) for m in tagged]
        repeats = _repeats(note, tagged) if self._uses_votes else []
        return sorted(tagged + repeats, key=lambda mention: (mention.start, mention.end))

    def _probabilities(
        self, note: Note, shown: NDArray[np.int64], only: Set[int] | None
    ) -> NDArray[np.float32]:
        """A batch never mixes notes: an 8-bit network scales its values by the whole batch."""
        windows = [
            w for w in self.windows.of(note) if only is None or not only.isdisjoint(w.tokens)
        ]
        probabilities = np.zeros((len(note.tokens), tags.END + 1), dtype=np.float32)
        for batch in batches([len(window.pieces) for window in windows], _BATCH_PIECES):
            chosen = [windows[position] for position in batch]
            (logits,) = self._session.run(None, padded([(w, w.spread(shown)) for w in chosen]))
            for window, row in zip(chosen, logits, strict=True):
                scores, ends = row[window.heads, : tags.END], row[window.heads, tags.END]
                odds = np.exp(scores - scores.max(axis=1, keepdims=True))
                probabilities[window.tokens, : tags.END] = odds / odds.sum(axis=1, keepdims=True)
                probabilities[window.tokens, tags.END] = (1 + np.tanh(ends / 2)) / 2
        return probabilities


def _repeats(note: Note, tagged: list[Mention]) -> list[Mention]:
    """A name that only the tagger knows is a mention wherever else the note has it."""
    unusual, taken = clues.unaided_hints(note), set[int]()
    new: dict[tuple[str, ...], Mention] = {}
    for mention in tagged:
        span = note.span(mention.start, mention.end)
        taken.update(range(span.start, span.stop))
        if not mention.voters and unusual[span.start : span.stop].any():
            new.setdefault(tuple(note.tokens.texts[span.start : span.stop]), mention)
    lengths, repeats = sorted({len(words) for words in new}, reverse=True), []
    for start in note.positions({words[0] for words in new}.__contains__):
        for span in (Span(start, min(start + length, len(note.tokens))) for length in lengths):
            first = new.get(tuple(note.tokens.texts[span.start : span.stop]))
            if first and taken.isdisjoint(range(span.start, span.stop)):
                taken.update(range(span.start, span.stop))
                begin, end = note.offsets(span)
                repeats.append(replace(first, start=begin, end=end, text=note.text(span)))
    return repeats
