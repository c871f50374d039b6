"""A tagger that is trained with no gold and exported, as `transformers.pipeline` runs it on valid/.

A model that the work folder has is not trained again.
"""

import json
import logging
from collections.abc import Callable, Iterator
from typing import Any

from transformers import pipeline

import taxalink
from benchmarks.harness import Data, print_table, read_options
from benchmarks.weak import trained
from taxalink import Document, KnowledgeBase, Label, Mention, Note
from taxalink.core.overlaps import outermost
from taxalink.formats.livingner import read_corpus

_STRIDE = 32  # pieces


def tagged(note: Note, tagger: Callable[..., Any]) -> Iterator[Mention]:
    """Yield what the tagger finds when it is given a sentence at a time."""
    text, tokens = note.document.text, note.tokens
    for sentence in note.sentences:
        first, last = tokens.starts[sentence.start], tokens.ends[sentence.stop - 1]
        for found in tagger(text[first:last], stride=_STRIDE):
            start, end = first + found["start"], first + found["end"]
            yield Mention(start, end, Label(found["entity_group"]), text[start:end])


def scored(data: Data) -> None:
    model = trained(data, "portable", data.kb, "--recipe", "portable", "--only", "ner")
    taxalink.export(model, exported := data.work / "exported")
    strategy = json.loads((exported / "taxalink-export.json").read_text())["aggregation_strategy"]
    tagger = pipeline("token-classification", str(exported), aggregation_strategy=strategy)
    rules = taxalink.load(kb=KnowledgeBase(data.kb), language="es")
    read = [rules.before_context(n.text, n.name) for n in read_corpus(data.corpus / "valid")]

    def row(name: str, found: Callable[[Note, list[Mention]], Iterator[Mention]]) -> list[object]:
        notes: list[Document] = [n.document.with_mentions(found(n, own)) for n, own in read]
        score = taxalink.evaluate(data.corpus / "valid", notes)["ner"]["overall"]
        return [name, score["precision"], score["recall"], score["f1"]]

    rows = [
        row(
            "the rules' outermost mentions", lambda n, own: (m for _, m in outermost(n.tokens, own))
        ),
        row("the exported tagger", lambda note, _: tagged(note, tagger)),
    ]
    print_table(("by", "precision", "recall", "F1"), rows)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    scored(read_options(__doc__))
