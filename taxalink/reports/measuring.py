"""Running the labeling functions on some notes for their report."""

from collections.abc import Collection
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from taxalink.core import Document, Label
from taxalink.core.document import labels_of
from taxalink.formats.inputs import NoteSource
from taxalink.formats.livingner import is_annotated, read_corpus
from taxalink.formats.notes import Notes
from taxalink.formats.permissions import permissions
from taxalink.formats.reading import has_texts_and_mentions
from taxalink.labeling import history
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.label_models import LabelModel, hmm
from taxalink.labeling.weak import Voter, label_notes
from taxalink.linker.ranker import Ranker
from taxalink.pipeline.guards import protect
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.training.gold import Gold
from taxalink.reports.function_table import Figures
from taxalink.reports.functions import FunctionReport
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing


class Measurer:
    """The notes of a report and any gold in them, which are read once for many measurements."""

    def __init__(
        self, corpus: NoteSource, read: Notes, page: Path | None, chosen: Collection[Label] | None
    ) -> None:
        if page and page.suffix.lower() not in (".html", ".htm"):
            raise TaxalinkError(f"{page}: the page is HTML. Give a name that ends in .html.")
        self._read, self._page, self._chosen = read, page, chosen
        self._gold = _gold_in(corpus, read)
        self._notes = self._gold or read.read()
        if page:
            protect(page, read)

    def figures(
        self,
        kb: KnowledgeBase,
        functions: FunctionSet,
        vote: Voter = FunctionSet.vote,
        model: LabelModel = hmm,
    ) -> Figures:
        """Return the report's figures, write its page, and remember it for the next report."""
        chosen, notes, draft = self._chosen, self._notes, None
        functions = functions.for_weak_labels(chosen)
        functions.check_labels(chosen, labels_of(notes))
        with ExitStack() as stack:
            if self._page:
                allowed = permissions(self._page, self._read)
                draft = stack.enter_context(replacing(self._page, permissions=allowed))
            labels = label_notes(notes, kb, functions, model, Ranker().link, vote).where_checked()
            result = FunctionReport.of(labels, functions, self._gold, chosen, kb)
            figures = result.figures()
            if draft:
                draft.write_text(result.page(figures), "utf-8")
        history.remember(result.snapshot(), chosen)
        return figures


def _gold_in(corpus: NoteSource, read: Notes) -> list[Document] | None:
    if isinstance(corpus, str | PathLike):
        if is_annotated(path := Path(corpus)):
            return read_corpus(path, read)
        return Gold.read(path).documents if has_texts_and_mentions(path) else None
    is_gold = isinstance(corpus, list) and any(getattr(n, "mentions", ()) for n in corpus)
    return Gold.read(corpus).documents if is_gold else None
