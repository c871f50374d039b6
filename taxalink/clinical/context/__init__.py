"""What a note says of each mention: its assertion, status, specimen and resistance."""

from collections.abc import Sequence
from typing import Any

from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.reader import Reader, is_among
from taxalink.clinical.context.resistance import resistances
from taxalink.clinical.context.segments import Segments
from taxalink.core import Assertion, Code, Label, Mention, Status
from taxalink.kb.records import DERIVED
from taxalink.matching.note import Note

_NEVER_ISOLATED = Code.of(7742, 33090)  # vertebrates and plants


def with_context(note: Note, mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions, each but the people with its attributes and the cues that decided them.

    In a note that mixes languages, a mention has those that its own stretch's rules give.
    """
    read = {reading: _in_one_language(reading, mentions) for reading in note.readings}
    return [read[note.reading_at(m.start)][number] for number, m in enumerate(mentions)]


def _in_one_language(note: Note, mentions: Sequence[Mention]) -> list[Mention]:
    """Organisms and diagnoses are read together, and each other label by itself.

    A label of the user's own so changes no other's attributes.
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
        reader = Reader(segments, targets.values(), organisms=label.linked)
        values = {target: _attributes(reader, target) for target in targets.values()}
        if label.linked:
            found = [t for t in values if values[t]["assertion"] != Assertion.NEGATED]
            for target, resistance in resistances(reader, list(values), set(found)).items():
                values[target] |= resistance
        read |= {m: m.with_attributes(**values[target]) for m, target in targets.items()}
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


def _attributes(reader: Reader, target: Target) -> dict[str, Any]:
    sentence = reader.segments.quote(target.start, target.stop)
    if not reader.note.language.context["assertion"]:
        return {"assertion": Assertion.UNKNOWN, "sentence": sentence}
    assertion, status = (reader.decide(name, target) for name in ("assertion", "status"))
    values = {
        "assertion": assertion.category if assertion else Assertion.AFFIRMED,
        "cue": reader.written(assertion),
        "status": status.category if status else Status.PRESENT,
        "status_cue": reader.written(status),
        "sentence": sentence,
    }
    sampled = reader.organisms and not is_among(reader.note.kb, _NEVER_ISOLATED, target.code)
    if sampled and (specimen := reader.decide("specimen", target)):
        listed = dict.fromkeys(cue.category for cue in reader.listed_with("specimen", specimen))
        values |= {
            "specimen": specimen.category,
            "other_specimens": tuple(other for other in listed if other != specimen.category),
            "specimen_cue": reader.written(specimen),
        }
    return values
