"""Opening a KB to edit it. The editor takes a taxon in any form that `KnowledgeBase` does."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from taxalink.core import Language
from taxalink.kb.database import Database, rewriting
from taxalink.kb.edits import Editor
from taxalink.kb.live import LiveEditor
from taxalink.kb.renewal import editable, renew
from taxalink.kb.writer import writing
from taxalink.pipeline.knowledge_base import KnowledgeBase


@contextmanager
def editing(
    path: Path | str | None = None, language: Language | str | None = None
) -> Iterator[Editor]:
    """Yield an editor of a KB. If the block fails, none of its changes is made.

    A `KnowledgeBase` that is opened after the block has the changes.

    Args:
        path: The KB's file. By default it is the user's own, which starts as a copy of the core.
        language: The language of new names, which gives their plurals. By default they are
            for every language.
    """
    with rewriting(editable(path)) as database, _editor(database, language) as editor:
        yield editor


def live_editing(path: Path | str | None, language: Language | str | None = None) -> LiveEditor:
    """Return a context manager for many small edits, each of which is saved at once."""
    return LiveEditor(editable(path), partial(_editor, language=language))


@contextmanager
def _editor(database: Database, language: Language | str | None) -> Iterator[Editor]:
    with writing(database) as writer:
        if not database.facts():  # the user's first edit
            renew(writer)
        yield Editor(KnowledgeBase(database, language), writer)
