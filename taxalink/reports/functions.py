"""The report on labeling functions."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from taxalink.core import Document, Label
from taxalink.core.scores import Score
from taxalink.labeling import history
from taxalink.labeling.analysis import contributions, places
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.verdicts import JudgedNote, judge, scored_labels
from taxalink.labeling.weak import WeakLabels
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports import function_lists as lists
from taxalink.reports.function_advice import Advice, for_function, for_misses
from taxalink.reports.function_examples import MOST_EXAMPLES, Listing
from taxalink.reports.function_table import Figures, Row, columns, has_gold, ranked, summary
from taxalink.support.threads import cached_property

# The columns that decide the order come next to the name, where a phone shows them.
_LEADING = ("name", "f1_without", "errors", "wrong_code", "precision", "weight", "rejected")


class Section(NamedTuple):
    function: LabelingFunction
    row: Row
    listings: Sequence[Listing]
    advice: Advice | None


@dataclass(frozen=True)
class FunctionReport:
    labels: WeakLabels
    functions: Sequence[LabelingFunction]
    gold: Sequence[Document] | None
    earlier: history.Snapshot | None
    kb: KnowledgeBase

    @classmethod
    def of(
        cls,
        labels: WeakLabels,
        functions: FunctionSet,
        gold: Sequence[Document] | None,
        chosen: Collection[Label] | None,
        kb: KnowledgeBase,
    ) -> Self:
        """Return the report on the `chosen` labels, compared with the last on the same notes."""
        return cls(
            labels.with_labels(chosen),
            [function for function in functions if function.may_vote_for(chosen)],
            gold and [note.with_labels(chosen) for note in gold],
            history.recall(labels.documents, chosen),
            kb,
        )

    def figures(self) -> Figures:
        """Return the report's figures, which quote no note."""
        measured = contributions(self.labels, self.functions, self.gold, self._judged)
        rows = list(map(asdict, measured))
        figures: Figures = {"notes": len(self.labels.documents), "functions": rows}
        figures["labels"] = self._totals(self.labels.documents)
        figures["union"] = self._totals(self.labels.by_union())
        if earlier := self.earlier:
            now = self.snapshot().spans
            figures["last_run"] = self._totals(earlier.documents) | {
                "gained": len(history.differences(self.labels.documents, earlier.documents)),
                "lost": len(history.differences(earlier.documents, self.labels.documents)),
                "spans": {
                    name: now.get(name, 0) - earlier.spans.get(name, 0)
                    for name in earlier.spans | now
                    if now.get(name, 0) != earlier.spans.get(name, 0)
                },
            }
        return figures

    def snapshot(self) -> history.Snapshot:
        spans = dict.fromkeys((function.name for function in self.functions), 0)
        for note_votes in self.labels.votes:
            for vote in note_votes.cast:
                spans[vote.function.name] = spans.get(vote.function.name, 0) + 1
        return history.Snapshot(self.labels.documents, spans)

    def page(self, figures: Figures) -> str:
        """Return the report as HTML, with examples from the notes."""
        from taxalink.reports.pages import render

        notes, functions = self._judged, self.functions
        named = {vote.function.name: vote.function for note in notes for vote in note.cast}
        named |= {function.name: function for function in functions}
        listed = lists.by_function(notes)
        sections = []
        for row in ranked(figures):
            function, listings = named[row["name"]], listed.get(row["name"], [])
            sections.append(Section(function, row, listings, for_function(function, row, listings)))
        misses = lists.misses(notes)
        overall = {"missed": misses, "codes": lists.wrong_codes(notes)}
        if earlier := self.earlier:
            overall["gained"], overall["lost"] = lists.changes(notes, earlier.documents)
        order = {key: number for number, key in enumerate(_LEADING)}
        return render(
            "functions.html",
            kb=self.kb,
            has_gold=has_gold(figures),
            summary=list(summary(figures)),
            columns=sorted(columns(figures), key=lambda column: order.get(column.key, len(order))),
            sections=sections,
            overall={anchor: listing for anchor, listing in overall.items() if listing.cases},
            missed=for_misses(misses, functions),
            folded=lists.Heading.RIGHT,
            most_examples=MOST_EXAMPLES,
            source=_source,
        )

    @cached_property
    def _judged(self) -> list[JudgedNote]:
        return judge(self.labels, self.gold, self.kb)

    def _totals(self, documents: Sequence[Document]) -> dict[str, Any]:
        found = places(documents)
        if not self.gold:
            return {"mentions": len(found)}
        scored = scored_labels(self.gold)
        score = Score.of(places(self.gold), {place for place in found if place[-1] in scored})
        return {
            "mentions": len(found),
            "precision": score.precision,
            "recall": score.recall,
            "f1": score.f1,
        }


def _source(function: LabelingFunction) -> str:
    return "Built in" if function.built_in else f"{Path(function.file).name}, line {function.line}"
