"""The report on labeling functions."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from taxalink.core import Document, Label
from taxalink.core.scores import Score
from taxalink.labeling import history
from taxalink.labeling.analysis import contributions, places
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.verdicts import JudgedNote, judge, scored_labels
from taxalink.labeling.weak import WeakLabels
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports.function_table import Figures, summary, table
from taxalink.support.threads import cached_property

__all__ = ["FunctionReport", "summary", "table"]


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
        """On the `chosen` labels, beside the last report on the same notes."""
        return cls(
            labels.with_labels(chosen),
            [function for function in functions if function.may_vote_for(chosen)],
            gold and [note.with_labels(chosen) for note in gold],
            history.recall(labels.documents, chosen),
            kb,
        )

    def figures(self) -> Figures:
        """All that can be told without quoting a note."""
        rows = list(
            map(asdict, contributions(self.labels, self.functions, self.gold, self._judged))
        )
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
        from taxalink.reports.function_page import page

        return page(figures, self.functions, self._judged, self.earlier, self.kb)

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
