"""The stages, joined."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from taxalink.clinical.assertion import with_assertions
from taxalink.corpus import Document, Mention
from taxalink.errors import TaxalinkError
from taxalink.kb.grammar import SPANISH
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling.function import LabelingFunction, declared
from taxalink.labeling.function_set import FunctionSet, Source, load_functions
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span
from taxalink.model_folder import Model, load_model
from taxalink.models.limits import within_limits

# By default, collecting garbage takes a fifth of a run and frees little.
ALLOCATIONS_A_COLLECTION = 100_000


class Pipeline:
    """Finds and links mentions. A note's result depends on that note alone."""

    def __init__(
        self, kb: KnowledgeBase, model: Model, functions: FunctionSet | None = None
    ) -> None:
        self.kb = kb
        self.model = model
        self.functions = functions or FunctionSet()
        # Now, since a fork that caught a thread importing these would leave the child waiting.
        SPANISH.frequency("")
        import_module("taxalink.names.trigrams")
        missing = model.own_functions - {function.name for function in self.functions}
        off = model.disabled & {function.name for function in self.functions}
        if missing or (off and functions is None):
            raise TaxalinkError(
                f"the model was trained with --lfs ({', '.join(sorted(missing | off))}), and needs "
                "the same functions. Give that file with --lfs."
            )

    def annotate(self, text: str, name: str = "") -> list[Mention]:
        """The text's mentions with their codes, assertions and impact, by start and then by end.

        `name` is what an error calls the note.
        """
        return self.model.impact.classify(*self.read(text, name))

    def read(self, text: str, name: str = "") -> tuple[Note, list[Mention]]:
        """All of `annotate` but the impact."""
        note, votes = self.functions.vote(Document(name, text), self.kb)
        mentions: Sequence[Mention] = self.model.weights.mentions(text, votes)
        if self.model.tagger:
            mentions = within_limits(note, votes, mentions, self.model.tagger.tag(note, mentions))
        return note, with_assertions(note, self.model.ranker.link(note, votes, mentions))

    def link(self, text: str, mentions: Iterable[Mention], name: str = "") -> list[Mention]:
        """Mentions that something else found in the text, in order, with their codes."""
        mentions = list(mentions)
        for number, mention in enumerate(mentions, 1):
            if not mention.text or text[mention.start : mention.end] != mention.text:
                raise TaxalinkError(f"mention {number} is not what the text holds at its offsets.")
        note, votes = self.functions.vote(Document(name, text), self.kb)
        return self.model.ranker.link(note, votes, mentions)


def load(
    model: Path | str | None = None,
    kb: Path | str | None = None,
    lfs: Source = None,
    disable: Iterable[str] = (),
) -> Pipeline:
    """A pipeline; by default the rules and the default KB.

    `lfs` is a file of labeling functions, or a list of them. `disable` names any to switch off.
    """
    functions = load_functions(lfs, disable) if lfs is not None or disable else None
    return Pipeline(
        KnowledgeBase(kb), load_model(None if model is None else Path(model)), functions
    )


def from_model(folder: Path | str, *, lfs: Source = None, name: str = "") -> LabelingFunction:
    """A trained model's mentions, as a labeling function. `lfs` are those it was trained with."""
    model = load_model(Path(folder))
    functions = None if lfs is None else load_functions(lfs)
    pipeline = cache(lambda kb: Pipeline(kb, model, functions))

    def rule(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
        mentions = pipeline(kb).annotate(doc.document.text)
        for mention in mentions:
            span = doc.span(mention.start, mention.end)
            nested = any(
                m.start <= mention.start and mention.end <= m.end and m is not mention
                for m in mentions
            )
            yield replace(span, code=mention.code, label=mention.label, nested=nested)

    return declared(name, None, rule, f"The model in {folder}.")
