"""Declaring labeling functions, and collecting their votes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from taxalink.corpus import Label
from taxalink.labeling.note import Note, Rule
from taxalink.labeling.span import Span, longest


@dataclass(frozen=True)
class LabelingFunction:
    name: str
    label: Label
    rule: Rule


@dataclass(frozen=True, slots=True)
class Vote:
    function: str
    label: Label
    span: Span


def labeling_function(label: str) -> Callable[[Rule], LabelingFunction]:
    """Turn `rule(doc, kb)`, which yields spans, into a function that votes for them."""
    return lambda rule: LabelingFunction(rule.__name__, Label(label), rule)


def collect_votes(note: Note, functions: Iterable[LabelingFunction]) -> list[Vote]:
    """Every function's votes. Of one function's overlapping spans the longest stands."""
    votes = []
    for function in functions:
        spans = note.spans(function.rule)
        outer = longest(span for span in spans if not span.nested)
        inner = [span for span in spans if span.nested]
        votes += [Vote(function.name, function.label, span) for span in outer + inner]
    return votes
