"""The page of the report on labeling functions."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.history import Snapshot
from taxalink.labeling.verdicts import JudgedNote
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports import function_lists as lists
from taxalink.reports.function_advice import Advice, for_function, for_misses
from taxalink.reports.function_examples import MOST_EXAMPLES, Listing
from taxalink.reports.function_table import Figures, Row, columns, has_gold, ranked, summary
from taxalink.reports.pages import render

# What the order rests on stands beside the name, where a phone shows it.
_LEADING = ("name", "f1_without", "errors", "wrong_code", "precision", "weight", "rejected")


class Section(NamedTuple):
    function: LabelingFunction
    row: Row
    listings: Sequence[Listing]
    advice: Advice | None


def page(
    figures: Figures,
    functions: Sequence[LabelingFunction],
    notes: Sequence[JudgedNote],
    earlier: Snapshot | None,
    kb: KnowledgeBase,
) -> str:
    named = {vote.function.name: vote.function for note in notes for vote in note.cast}
    named |= {function.name: function for function in functions}
    listed = lists.by_function(notes)
    sections = []
    for row in ranked(figures):
        function, listings = named[row["name"]], listed.get(row["name"], [])
        sections.append(Section(function, row, listings, for_function(function, row, listings)))
    misses = lists.misses(notes)
    overall = {"missed": misses, "codes": lists.wrong_codes(notes)}
    if earlier:
        overall["gained"], overall["lost"] = lists.changes(notes, earlier.documents)
    order = {key: number for number, key in enumerate(_LEADING)}
    return render(
        "functions.html",
        kb=kb,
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


def _source(function: LabelingFunction) -> str:
    return "Built in" if function.built_in else f"{Path(function.file).name}, line {function.line}"
