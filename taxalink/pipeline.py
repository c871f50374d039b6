"""The stages, joined."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from taxalink.corpus import Document, Mention
from taxalink.kb import KnowledgeBase
from taxalink.labeling.es import FUNCTIONS
from taxalink.labeling.function import collect_votes
from taxalink.labeling.note import Note
from taxalink.model_folder import Model, load_model


class Pipeline:
    """Finds and links mentions. A note's result depends on that note alone."""

    def __init__(self, kb: KnowledgeBase, model: Model) -> None:
        self.kb = kb
        self.model = model

    def annotate(self, text: str) -> list[Mention]:
        """The text's mentions with their codes, by start and then by end."""
        note = Note(Document("", text), self.kb)
        votes = collect_votes(note, FUNCTIONS)
        mentions: Sequence[Mention] = self.model.weights.mentions(note, votes)
        if self.model.tagger:
            mentions = self.model.tagger.tag(note, mentions)
        return self.model.ranker.link(note, votes, mentions)

    def link(self, text: str, mentions: Iterable[Mention]) -> list[Mention]:
        """Mentions that something else found in the text, in order, with their codes."""
        note = Note(Document("", text), self.kb)
        return self.model.ranker.link(note, collect_votes(note, FUNCTIONS), mentions)


def load(model: Path | str | None = None, kb: Path | str | None = None) -> Pipeline:
    """A pipeline from a model folder and a KB file; by default the rules and the default KB."""
    return Pipeline(KnowledgeBase(kb), load_model(None if model is None else Path(model)))
