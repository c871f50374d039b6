"""Reading each mention's attributes from its note: assertion, status, specimen and resistance.

The context rules read prose, and `lab/` reads the layout. Where the layout answers, it wins.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.reader import Reader
from taxalink.clinical.context.segments import Segments
from taxalink.clinical.lab.report import Report
from taxalink.core import Assertion, Label, Mention
from taxalink.kb.records import DERIVED
from taxalink.lexicon.note import Note


def with_context(note: Note, mentions: Sequence[Mention]) -> list[Mention]:
    """Return the mentions with their attributes and the cues that decided them. People get none.

    In a note that mixes languages, each mention is read with the rules of its own passage.
    """
    read = {reading: _in_one_language(reading, mentions) for reading in note.readings}
    return [read[note.reading_at(m.start)][number] for number, m in enumerate(mentions)]


def _in_one_language(note: Note, mentions: Sequence[Mention]) -> list[Mention]:
    """Return the mentions with the attributes that one language's rules give them.

    Organisms and diagnoses are read together and each other label separately, so that a custom
    label does not change the attributes of other mentions.
    """
    groups: dict[Label, dict[Mention, Target]] = {}
    for m in mentions:
        if m.label != Label.HUMAN:
            group = Label.SPECIES if m.label in (Label.SPECIES, Label.DISEASE) else m.label
            groups.setdefault(group, {})[m] = _target(note, m)
    if not groups:
        return list(mentions)
    segments, read = Segments(note), dict[Mention, Mention]()
    for label, targets in groups.items():
        values = _attributes(segments, dict.fromkeys(targets.values()), organisms=label.linked)
        for mention, target in targets.items():
            sentence = segments.quote(target.start, target.stop)
            own: dict[str, Any] = values[target] | {"sentence": sentence}
            recoded = replace(mention, code=own.pop("code")) if "code" in own else mention
            read[mention] = recoded.with_attributes(**own)
    return [read.get(mention, mention) for mention in mentions]


def _target(note: Note, mention: Mention) -> Target:
    span = note.span(mention.start, mention.end)
    # A derived word stays visible to the rules, since it may be a cue: "bacteriemia", "vacuna".
    key = note.key(span)
    derived = any(name.kind.name == DERIVED for name in note.kb.named(key))
    rules = note.language.context
    trait = len(span) > 1 and rules.traits.fills(note.keys[span.stop - 1])
    visible = derived or rules.unmasked.fills(key)
    return Target(span.start, span.stop - bool(trait), mention.code, masked=not visible)


def _attributes(
    segments: Segments, targets: Collection[Target], *, organisms: bool
) -> dict[Target, dict[str, Any]]:
    if not segments.note.language.context["assertion"]:
        return {target: {"assertion": Assertion.UNKNOWN} for target in targets}
    return Report(Reader(segments, targets, organisms=organisms), targets).attributes()
