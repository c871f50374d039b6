"""Reading each mention's attributes from its note: assertion, status, specimen and resistance.

The context rules read prose, and `lab/` reads the layout. Their assertion and status are votes, on
which the context model decides. A table's answer stands, and so does that of a user's function.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from taxalink.clinical.context.features import Surroundings
from taxalink.clinical.context.hashing import Features
from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.reader import Reader
from taxalink.clinical.context.segments import Segments
from taxalink.clinical.context.verdict import Answer, Verdict
from taxalink.clinical.lab.report import Report
from taxalink.core import Assertion, Label, Mention
from taxalink.kb.records import DERIVED
from taxalink.labeling.context_functions import ContextFunction
from taxalink.lexicon.note import Note

if TYPE_CHECKING:
    from taxalink.clinical.context.model import ContextModel

_UNREAD: dict[str, Any] = {"assertion": Assertion.UNKNOWN}


def with_context(
    note: Note,
    mentions: Sequence[Mention],
    model: "ContextModel | None" = None,
    functions: Sequence[ContextFunction] = (),
    *,
    rules_alone: bool = False,
) -> list[Mention]:
    """Return the mentions with their attributes and the cues that decided them. People get none.

    Args:
        note: The tokenised note.
        mentions: Its mentions.
        model: The context model. Default: the bundled one.
        functions: The user's context functions.
        rules_alone: Whether to take the votes as they are, with no model.
    """
    read: dict[Mention, Mention] = {}
    for reading in readings(note, mentions, functions):
        read |= reading.attributes(reading.votes if rules_alone else reading.decided(model))
    return [read.get(mention, mention) for mention in mentions]


def readings(
    note: Note, mentions: Sequence[Mention], functions: Sequence[ContextFunction] = ()
) -> Iterator["Reading"]:
    """Yield a reading for each of the note's languages and each group of labels.

    Organisms and diagnoses are read together and each other label separately, so that a custom
    label does not change the attributes of other mentions.
    """
    groups: dict[Label, list[Mention]] = {}
    for m in mentions:
        if m.label != Label.HUMAN:
            group = Label.SPECIES if m.label in (Label.SPECIES, Label.DISEASE) else m.label
            groups.setdefault(group, []).append(m)
    for each in note.readings if groups else ():
        segments = Segments(each)
        for label, members in groups.items():
            if own := [m for m in members if note.reading_at(m.start) is each]:
                yield Reading(segments, members, own, functions, organisms=label.linked)


class Reading:
    """One group of a note's mentions, read by the rules of one language."""

    def __init__(
        self,
        segments: Segments,
        mentions: Sequence[Mention],
        own: Sequence[Mention],
        functions: Sequence[ContextFunction],
        *,
        organisms: bool,
    ) -> None:
        """Read all the `mentions`, to answer for the `own` ones, which are in this language."""
        self._segments, note = segments, segments.note
        targets = {mention: _target(note, mention) for mention in mentions}
        self.targets = {mention: targets[mention] for mention in own}
        distinct = dict.fromkeys(targets.values())
        self.reader = Reader(segments, distinct, organisms=organisms)
        self._report = Report(self.reader, distinct) if note.language.context["assertion"] else None
        self._by_rules = self._report.verdicts() if self._report else {}
        self.by_functions: dict[Target, dict[str, Any]] = {}
        """The answers of the user's functions, by attribute. The first in the file wins."""
        for mention, target in self.targets.items() if self._report else ():
            for value, words in filter(None, (each.vote(note, mention) for each in functions)):
                name = "assertion" if isinstance(value, Assertion) else "status"
                answers = self.by_functions.setdefault(target, {})
                answers.setdefault(name, Answer(value, words, is_final=True))
        self.votes = {
            target: verdict._replace(**self.by_functions.get(target, {}))
            for target, verdict in self._by_rules.items()
        }

    def features(self) -> dict[Mention, Features]:
        """Return what the model sees of each of its own mentions on which it would decide."""
        around = Surroundings(self.reader, self._by_rules)
        return {
            mention: around.features(target)
            for mention, target in self.targets.items()
            if target in self._by_rules and not self._by_rules[target].is_settled
        }

    def decided(self, model: "ContextModel | None") -> dict[Target, Verdict]:
        """Return the votes, with the model's verdict in place of each that is not final."""
        unsettled = {target: votes for target, votes in self.votes.items() if not votes.is_settled}
        if not unsettled:
            return self.votes
        from taxalink.clinical.context.model import bundled

        model, around = model or bundled(), Surroundings(self.reader, self._by_rules)
        return self.votes | model.decide(unsettled, around, organisms=self.reader.organisms)

    def attributes(self, verdicts: dict[Target, Verdict]) -> dict[Mention, Mention]:
        """Return each of its own mentions with its attributes, given the verdicts."""
        values, read = self._report.attributes(verdicts) if self._report else {}, {}
        for mention, target in self.targets.items():
            own: dict[str, Any] = values.get(target, _UNREAD) | {
                "sentence": self._segments.quote(target.start, target.stop)
            }
            recoded = replace(mention, code=own.pop("code")) if "code" in own else mention
            read[mention] = recoded.with_attributes(**own)
        return read


def _target(note: Note, mention: Mention) -> Target:
    span = note.span(mention.start, mention.end)
    # A derived word stays visible to the rules, since it may be a cue: "bacteriemia", "vacuna".
    key = note.key(span)
    derived = any(name.kind.name == DERIVED for name in note.kb.named(key))
    rules = note.language.context
    trait = len(span) > 1 and rules.traits.fills(note.keys[span.stop - 1])
    visible = derived or rules.unmasked.fills(key)
    return Target(span.start, span.stop - bool(trait), mention.code, masked=not visible)
