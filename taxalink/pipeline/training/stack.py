"""The stages that have been kept so far, on which the next one is tried."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from taxalink.core import Document, Label
from taxalink.labeling.function_set import FunctionSet
from taxalink.pipeline.annotating import Pipeline
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model import Model
from taxalink.support.progress import progress
from taxalink.support.threads import cached_property


@dataclass(frozen=True)
class Stack:
    """A model in the making, with the KB and the functions as the user gave them."""

    kb: KnowledgeBase
    functions: FunctionSet
    model: Model
    labels: Collection[Label] | None = None
    """The labels that are being learned, or None for all."""

    @cached_property
    def pipeline(self) -> Pipeline:
        return Pipeline(self.kb, self.model, self.functions)

    def adding(self, **stages: Any) -> Self:
        """Return the stack with some more fields of its model set."""
        return replace(self, model=replace(self.model, **stages))

    def found_in(self, notes: Sequence[Document]) -> list[Document]:
        """Return the notes with the mentions that `annotate` would give them."""
        read = self.pipeline.read
        return [
            note.with_mentions(read(note.text, note.name)[1]).with_labels(self.labels)
            for note in progress(notes, "Scoring held-out notes")
        ]
