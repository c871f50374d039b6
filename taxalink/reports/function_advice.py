"""What to change in a labeling function, in a sentence or two."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from taxalink.core import Label
from taxalink.functions.people import person
from taxalink.functions.words import common_name
from taxalink.labeling.aggregation import MIN_PROBABILITY
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.verdicts import Verdict
from taxalink.reports.function_examples import Group, Listing
from taxalink.reports.function_lists import NO_VOTE, Heading
from taxalink.reports.function_table import Row

_FORMS = 3
_REMEDIES = {
    Verdict.NO_GOLD_MENTION: "Narrow it, or veto its wrong surface forms.",
    Verdict.WRONG_BOUNDARY: "Move the ends of its spans, or add a function for the gold's.",
    Verdict.WRONG_LABEL: "Give those spans the gold's label.",
    Verdict.TOUCHES_GOLD: "Narrow it: it removes gold mentions.",
}
# Below these precisions a function is not worth mending: the first if it lowers F1, and the
# second even if it adds a little.
_MOSTLY_WRONG, _SELDOM_RIGHT = 1 / 2, 1 / 3
# The built-in functions that vote for the names that `kb add` stores.
_READERS_OF_ADDED_NAMES = {Label.SPECIES: common_name.name, Label.HUMAN: person.name}


class Advice(NamedTuple):
    text: str
    forms: Sequence[Group]
    """The commonest surface forms that the advice is about."""
    urgent: bool = False
    """Whether the function lowers F1 or should be dropped."""


def for_function(
    function: LabelingFunction, row: Row, listings: Sequence[Listing]
) -> Advice | None:
    """Say what to change in a function, or return None if there is no evidence against it."""
    lists = {listing.title: listing for listing in listings}
    harmful = (row["f1_without"] or 0) > 0
    # Some built-in functions mark only a name's first words, for other functions to extend.
    least = _MOSTLY_WRONG if harmful else 0 if function.built_in else _SELDOM_RIGHT
    if row["precision"] is not None and row["precision"] < least:
        return _dropping(function, row, listings)
    gain = f"F1 would rise by {row['f1_without']:.4f} without it. " if harmful else ""
    if errors := lists.get(Heading.ERRORS):
        verdicts = Counter(case.note.verdict(case.item) for case in errors.cases)
        kinds = ", ".join(f"{verdict}: {count:,}" for verdict, count in verdicts.most_common())
        remedy = _REMEDIES[max(_REMEDIES, key=verdicts.__getitem__)]
        told = f"{gain}It makes {_count(errors, 'error')} ({kinds}). {remedy}"
        return _advice(told, errors, urgent=harmful)
    if harmful:
        return Advice(f"{gain}Switch it off, or narrow it.", (), urgent=True)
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


def for_misses(misses: Listing, functions: Sequence[LabelingFunction]) -> Advice:
    """Say how to find the missed mentions, given the `functions` that are on."""
    unvoted = [case for case in misses.cases if case.tag == NO_VOTE]
    told = f"{_count(misses, 'mention')}, {len(unvoted):,} with no vote."
    if not unvoted:
        return _advice(f"{told} The list says what became of the votes for each.", misses)
    built_in = {function.name for function in functions if function.built_in}
    for label, count in Counter(case.item.label for case in unvoted).most_common():
        if _READERS_OF_ADDED_NAMES.get(label) in built_in:
            remedy = "add their names with kb add, or write a function"
        else:
            remedy = f'list them in your functions, as word_list("{label}", [...], trusted=True)'
        told += f" For the {count:,} labelled {label}, {remedy}."
    return _advice(told, Listing(misses.title, unvoted))


def _dropping(function: LabelingFunction, row: Row, listings: Sequence[Listing]) -> Advice:
    """Advise dropping a function. Quote its right spans if they are worth keeping."""
    how = (
        "name it in DISABLE" if function.built_in else f"delete it from {Path(function.file).name}"
    )
    told = f"Drop it: only {row['precision']:.0%} of its spans are right. To do so, {how}."
    quoted = (Heading.ERRORS, Heading.HARMLESS)
    if (change := round(row["f1_without"], 4)) > 0:
        told += f" F1 would rise by {change:.4f} without it."
    elif change < 0 and row["precision"]:
        told += f" It adds {-change:.4f} to F1, so put its right surface forms in a word list."
        quoted = (Heading.RIGHT, Heading.CODES)
    cases = [case for listing in listings if listing.title in quoted for case in listing.cases]
    return _advice(told, Listing("", cases), urgent=True)


def _advice(text: str, listing: Listing, *, urgent: bool = False) -> Advice:
    return Advice(text, listing.groups()[:_FORMS], urgent)


def _count(listing: Listing, noun: str) -> str:
    return f"{len(listing.cases):,} {noun}{'s' * (len(listing.cases) != 1)}"
