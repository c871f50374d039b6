"""The report on labeling functions: its figures, and its page of examples."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from taxalink.core import Document, Label, Mention
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.evaluation.scores import Score
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling import history
from taxalink.labeling.analysis import contributions, places
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.votes import Vote
from taxalink.labeling.weak import WeakLabels

_CONTEXT = 60  # characters on each side
_EXAMPLES = 20
_FORMATS = {
    "weight": "{:.2f}",
    "f1_without": "{:+.4f}",
    "votes": "{}",
    "vetoes": "{}",
    "name": "{}",
}


class Example(NamedTuple):
    note: str
    before: str
    text: str
    after: str
    meaning: str
    verdict: str
    """'right' or 'wrong' by the gold, or empty."""


@dataclass(frozen=True)
class FunctionReport:
    labels: WeakLabels
    functions: Sequence[LabelingFunction]
    gold: Sequence[Document] | None
    earlier: history.Snapshot | None

    @classmethod
    def of(
        cls,
        labels: WeakLabels,
        functions: FunctionSet,
        gold: Sequence[Document] | None,
        chosen: Collection[Label] | None,
    ) -> Self:
        """On the `chosen` labels, beside the last report on the same notes."""
        return cls(
            labels.with_labels(chosen),
            [function for function in functions if function.may_vote_for(chosen)],
            gold and [note.with_labels(chosen) for note in gold],
            history.recall(labels.documents, chosen),
        )

    def figures(self) -> dict[str, Any]:
        """All that can be told without quoting a note."""
        rows = [asdict(row) for row in contributions(self.labels, self.functions, self.gold)]
        figures: dict[str, Any] = {"notes": len(self.labels.documents), "functions": rows}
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

    def page(self, figures: dict[str, Any], kb: KnowledgeBase) -> str:
        from taxalink.reports.pages import render

        truth, now = places(self.gold or ()), self.labels.documents

        scored = covered_labels(labels_of(self.gold)) if self.gold else []

        def examples(found: Iterable[tuple[Document, Mention | Vote]]) -> list[Example]:
            """One of each wording, and those that the gold contradicts first."""
            distinct: dict[tuple[str, str], Example] = {}
            for note, item in found:
                vetoes = isinstance(item, Vote) and item.span.vetoes
                right = ((note.name, item.start, item.end, item.label) in truth) != vetoes
                verdict = "" if item.label not in scored else "right" if right else "wrong"
                code = f"{item.code} {kb.describe(item.code)}" if item.code else ""
                code = code if code and item.label.built_in else f"{item.label} {code}".strip()
                text = note.text[item.start : item.end]
                before = note.text[max(0, item.start - _CONTEXT) : item.start]
                after = note.text[item.end : item.end + _CONTEXT]
                example = Example(
                    note.name, before, text, after, "veto" if vetoes else code, verdict
                )
                distinct.setdefault((text.casefold(), verdict), example)
            wrong = [e for e in distinct.values() if e.verdict == "wrong"][: _EXAMPLES // 2]
            return [*wrong, *(e for e in distinct.values() if e not in wrong)][:_EXAMPLES]

        sections = {}
        if self.earlier:
            sections["Gained since the last run"] = examples(
                history.differences(now, self.earlier.documents)
            )
            sections["Lost since the last run"] = examples(
                history.differences(self.earlier.documents, now)
            )
        found = places(now)
        missed = [
            (n, m)
            for n in self.gold or ()
            for m in n.mentions
            if (n.name, m.start, m.end, m.label) not in found
        ]
        sections["Gold mentions that were missed"] = [
            e._replace(verdict="") for e in examples(missed)
        ]
        cast: dict[str, list[tuple[Document, Mention | Vote]]] = {}
        for note, note_votes in zip(now, self.labels.votes, strict=True):
            for vote in note_votes.cast:
                cast.setdefault(vote.function.name, []).append((note, vote))
        by_function = [(f, examples(cast.get(f.name, ()))) for f in self.functions]
        headings, *rows = table(figures)
        return render(
            "functions.html",
            language=kb.language.code,
            summary=list(summary(figures)),
            headings=headings,
            rows=rows,
            sections=sections,
            functions=by_function,
        )

    def _totals(self, documents: Sequence[Document]) -> dict[str, Any]:
        found = places(documents)
        if not self.gold:
            return {"mentions": len(found)}
        scored = covered_labels(labels_of(self.gold))
        score = Score.of(places(self.gold), {place for place in found if place[-1] in scored})
        return {
            "mentions": len(found),
            "precision": score.precision,
            "recall": score.recall,
            "f1": score.f1,
        }


def table(figures: dict[str, Any]) -> list[list[str]]:
    """The headings, then a row for each function."""
    rows = figures["functions"]
    columns = [c for c in rows[0] if any(row[c] is not None for row in rows)] if rows else []
    cells = [
        ["" if row[c] is None else _FORMATS.get(c, "{:.0%}").format(row[c]) for c in columns]
        for row in rows
    ]
    return [[column.replace("f1_", "F1 ") for column in columns], *cells]


def summary(figures: dict[str, Any]) -> Iterator[str]:
    def told(totals: dict[str, Any]) -> str:
        scores = ", P {precision:.4f}, R {recall:.4f}, F1 {f1:.4f}" * ("f1" in totals)
        return ("{mentions} mentions" + scores).format_map(totals)

    yield f"{figures['notes']} notes. Labels: {told(figures['labels'])}."
    yield f"By a plain union: {told(figures['union'])}."
    if last := figures.get("last_run"):
        f1 = f", F1 {figures['labels']['f1'] - last['f1']:+.4f}" if "f1" in last else ""
        spans = "".join(f" {name} {change:+d}." for name, change in last["spans"].items())
        yield f"Since the last run: {last['gained']} gained, {last['lost']} lost{f1}.{spans}"
