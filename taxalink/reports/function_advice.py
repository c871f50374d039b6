"""What to change in a labeling function, in a sentence or two."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from taxalink.labeling.aggregation import MIN_PROBABILITY
from taxalink.labeling.verdicts import Verdict
from taxalink.reports.function_examples import Group, Listing
from taxalink.reports.function_lists import NO_VOTE, Heading
from taxalink.reports.function_table import Row

_WORDINGS = 3
_REMEDIES = {
    Verdict.NO_GOLD_MENTION: "Narrow it, or veto its wrong wordings.",
    Verdict.WRONG_BOUNDARY: "Move the ends of its spans, or add a function for the gold's.",
    Verdict.WRONG_LABEL: "Give those spans the gold's label.",
    Verdict.TOUCHES_GOLD: "Narrow it: it removes gold mentions.",
}


class Advice(NamedTuple):
    text: str
    wordings: Sequence[Group]
    """The commonest of those that it is about."""


def for_function(row: Row, listings: Sequence[Listing]) -> Advice | None:
    """None if there is no evidence against the function."""
    lists = {listing.title: listing for listing in listings}
    harmful = (row["f1_without"] or 0) > 0
    gain = f"F1 would rise by {row['f1_without']:.4f} without it. " if harmful else ""
    if errors := lists.get(Heading.ERRORS):
        verdicts = Counter(case.note.verdict(case.item) for case in errors.cases)
        kinds = ", ".join(f"{verdict}: {count:,}" for verdict, count in verdicts.most_common())
        remedy = _REMEDIES[max(_REMEDIES, key=verdicts.__getitem__)]
        return _advice(f"{gain}It makes {_count(errors, 'error')} ({kinds}). {remedy}", errors)
    if harmful:
        return Advice(f"{gain}Switch it off, or narrow it.", ())
    if codes := lists.get(Heading.CODES):
        return _advice(f"It gives {_count(codes, 'wrong code')}. Correct its codes.", codes)
    if rejected := lists.get(Heading.REJECTED):
        told = f"{len(rejected.cases):,} of its {row['votes']:,} votes did not stand."
        if row["weight"] is not None and row["weight"] < MIN_PROBABILITY:
            told += f" Its weight is {row['weight']:.2f}. Narrow it, or give it trusted=True."
        return _advice(told, rejected)
    if (kept := lists.get(Heading.KEPT)) and row["weight"] is not None:
        return _advice(f"Its weight is {row['weight']:.2f}. Check what it marks.", kept)
    return None


def for_misses(misses: Listing) -> Advice:
    unvoted = sum(case.tag == NO_VOTE for case in misses.cases)
    remedy = " Add their names with kb add, or write a function." * bool(unvoted)
    return _advice(f"{_count(misses, 'mention')}, {unvoted:,} with no vote.{remedy}", misses)


def _advice(text: str, listing: Listing) -> Advice:
    return Advice(text, listing.groups()[:_WORDINGS])


def _count(listing: Listing, noun: str) -> str:
    return f"{len(listing.cases):,} {noun}{'s' * (len(listing.cases) != 1)}"
