"""The figures of the report on labeling functions, as a table and a summary."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

Figures = dict[str, Any]
"""What `lf report --json` prints."""
Row = dict[str, Any]
"""One function's figures."""


class Column(NamedTuple):
    key: str
    meaning: str
    format: str = "{}"

    @property
    def heading(self) -> str:
        return self.key.replace("f1", "F1").replace("_", " ")

    def cell(self, row: Row) -> str:
        return "" if row[self.key] is None else self.format.format(row[self.key])


_SHARE = "{:.0%}"
_COLUMNS = (
    Column("name", "The function."),
    Column("votes", "The spans that it votes for."),
    Column("vetoes", "The spans that it vetoes."),
    Column("against", "The spans that it votes against."),
    Column("coverage", "The share of notes in which it fires.", _SHARE),
    Column("overlap", "The share of its spans that another function's touch.", _SHARE),
    Column("conflict", "The share of its spans that another function contradicts.", _SHARE),
    Column("weight", "What the label model learned: how likely its votes are.", "{:.2f}"),
    Column("rejected", "Its votes that were vetoed, outvoted or too unlikely."),
    Column("precision", "The share of its spans that are right, codes aside.", _SHARE),
    Column("recall", "The share of gold mentions that it finds.", _SHARE),
    Column("f1_without", "The change in F1 without it. Above zero, it does harm.", "{:+.4f}"),
    Column("errors", "Its wrong spans that gave a wrong mention, or stopped a right one."),
    Column("wrong_code", "Its votes for a gold mention that give another code."),
)


def has_gold(figures: Figures) -> bool:
    return "f1" in figures["labels"]


def ranked(figures: Figures) -> list[Row]:
    """Return the functions' rows, the most harmful first."""
    return sorted(figures["functions"], key=itemgetter("rank"))


def columns(figures: Figures) -> list[Column]:
    """Return the columns that have a figure. `against` is left out if it is all zeros."""
    rows = figures["functions"]
    filled = [column for column in _COLUMNS if any(row[column.key] is not None for row in rows)]
    return [c for c in filled if c.key != "against" or any(row["against"] for row in rows)]


def table(figures: Figures) -> list[list[str]]:
    """Return the headings and a row for each function, in the columns that fit a terminal."""
    left_out = ("rejected", "wrong_code") if has_gold(figures) else ()
    shown = [column for column in columns(figures) if column.key not in left_out]
    return [[c.heading for c in shown], *([c.cell(row) for c in shown] for row in ranked(figures))]


def summary(figures: Figures) -> Iterator[str]:
    def told(totals: dict[str, Any]) -> str:
        scores = ", P {precision:.4f}, R {recall:.4f}, F1 {f1:.4f}" * ("f1" in totals)
        return ("{mentions} mentions" + scores).format_map(totals)

    yield f"{figures['notes']} notes. Labels: {told(figures['labels'])}."
    yield f"By a plain union: {told(figures['union'])}."
    if last := figures.get("last_run"):
        f1 = f", F1 {figures['labels']['f1'] - last['f1']:+.4f}" if "f1" in last else ""
        spans = "".join(f" {name} {change:+d}." for name, change in last["spans"].items())
        yield f"Since the last run: {last['gained']} gained, {last['lost']} lost{f1}.{spans}"
