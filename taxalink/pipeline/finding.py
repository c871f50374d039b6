"""Opening any results for a question of `find`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from taxalink.clinical.cohorts.conditions import parsed
from taxalink.clinical.cohorts.criteria import CHOICES, Criteria
from taxalink.clinical.cohorts.search import Scope, Search
from taxalink.clinical.cohorts.stored import StoredParts
from taxalink.core.labels import chosen_labels
from taxalink.formats.inputs import as_list
from taxalink.formats.parts import Parts
from taxalink.formats.reading import MentionSource
from taxalink.formats.results_database import ResultsDatabase, is_results_database
from taxalink.pipeline.knowledge_base import KnowledgeBase


@contextmanager
def searching(results: MentionSource, kb: KnowledgeBase, **question: Any) -> Iterator[Search]:
    """Yield the search for a question, which has the keywords of `taxalink.find`.

    A database is read as it was at the start, whatever a run adds to it meanwhile.
    """
    where = parsed(question.get("where"))
    # A condition on one of these replaces its default, as its own option does.
    asked = {name: [*as_list(question.get(name)), *where.pop(name, ())] for name in CHOICES}
    labels = chosen_labels(question.get("labels"))
    criteria = Criteria.of(kb, as_list(question.get("under")), labels, **asked)
    since, until = (str(day) if day else None for day in map(question.get, ("since", "until")))
    column, first, by = map(question.get, ("date_column", "first", "by"))
    scope = Scope(since, until, column, first, as_list(by), where, bool(question.get("dated")))
    with ExitStack() as stack:
        if isinstance(results, str | PathLike) and is_results_database(Path(results)):
            database = stack.enter_context(ResultsDatabase.opened(Path(results)))
            stack.enter_context(database.transaction(writes=False))
            yield Search(StoredParts(database), kb, criteria, scope)
        else:
            yield Search(Parts(results, strict_codes=True, attributes=True), kb, criteria, scope)
