"""Declaring labeling functions."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from taxalink.core import Label
from taxalink.labeling.declaration import Declaration, caller, first_line, read_label
from taxalink.lexicon.note import Rule, Trigger


@dataclass(frozen=True, kw_only=True)
class LabelingFunction(Declaration):
    label: Label | None
    """None if each of the function's spans has its own label."""
    rule: Rule
    trusted: bool = False
    """Whether its votes stand regardless of the label model and the tagger."""
    listed: bool = False
    """Whether its author listed each word that it votes for."""
    trigger: Trigger | None = None
    """A built-in function is run only on the notes that pass its trigger."""

    def may_vote_for(self, labels: Container[Label] | None) -> bool:
        """Return whether the function may vote for one of these labels. None stands for any."""
        return labels is None or self.label is None or self.label in labels


def labeling_function(
    label: str, *, name: str | None = None, trusted: bool = False
) -> Callable[[Rule], LabelingFunction]:
    """Turn `rule(doc, kb)`, which yields spans, into a function that votes for them."""
    checked = read_label(label)

    def declare(rule: Rule) -> LabelingFunction:
        function = declared(name or rule.__name__, checked, rule, first_line(rule), trusted)
        function.require_arguments(rule, "doc, kb")
        return function

    return declare


def triggered_by(trigger: Trigger) -> Callable[[LabelingFunction], LabelingFunction]:
    """Return a decorator that gives a labeling function its trigger."""
    return lambda function: replace(function, trigger=trigger)


def declared(
    name: str, label: Label | None, rule: Rule, summary: str, trusted: bool = False
) -> LabelingFunction:
    file, line = caller()
    return LabelingFunction(
        name=name, summary=summary, file=file, line=line, label=label, rule=rule, trusted=trusted
    )
