"""Running a trained tagger, with no torch."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from taxalink.corpus import Mention
from taxalink.labeling.note import Note
from taxalink.models import tags
from taxalink.models.windows import Windows, batches, padded

NETWORK, TOKENIZER, SETTINGS = "network.onnx", "tokenizer.json", "settings.json"
_BATCH_PIECES = 512

# ONNX Runtime reports to its makers unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Tagger:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        window = int(json.loads((folder / SETTINGS).read_text("utf-8"))["window"])
        self._windows = Windows(Tokenizer.from_file(str(folder / TOKENIZER)), window)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # faults are raised; it need not print them too
        self._session = onnxruntime.InferenceSession(
            folder / NETWORK, options, providers=["CPUExecutionProvider"]
        )

    def tag(self, note: Note, by_rules: Sequence[Mention]) -> list[Mention]:
        """The note's mentions, given those of the rules. A batch never mixes notes."""
        outer = tags.outermost(note.tokens, by_rules)
        votes = tags.encode(len(note.tokens), outer)
        windows = list(self._windows.of(note))
        probabilities = np.zeros((len(note.tokens), len(tags.TAGS)), dtype=np.float32)
        for batch in batches([len(window.pieces) for window in windows], _BATCH_PIECES):
            chosen = [windows[position] for position in batch]
            (logits,) = self._session.run(None, padded([(w, w.votes(votes)) for w in chosen]))
            for window, row in zip(chosen, logits, strict=True):
                odds = np.exp(row[window.heads] - row[window.heads].max(axis=1, keepdims=True))
                probabilities[window.tokens] = odds / odds.sum(axis=1, keepdims=True)
        return _with_rules(list(tags.decode(note, probabilities)), by_rules)


def _with_rules(tagged: list[Mention], by_rules: Sequence[Mention]) -> list[Mention]:
    """Tags cannot nest. Where the tagger agrees with a rule, the rule's inner mentions return."""
    starting: dict[int, list[Mention]] = {}
    for mention in by_rules:
        starting.setdefault(mention.start, []).append(mention)
    mentions = []
    for mention in tagged:
        alike = [m for m in starting.get(mention.start, ()) if m.label == mention.label]
        if any(m.end == mention.end for m in alike):
            kept = (m for m in alike if m.end <= mention.end)
            mentions += [replace(m, probability=mention.probability) for m in kept]
        else:
            mentions.append(mention)
    return mentions
