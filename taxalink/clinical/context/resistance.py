"""An organism's resistance, from its name, its sentence and the antibiogram below it."""

from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

from taxalink.clinical.context.masked import MaskedText, Target
from taxalink.clinical.context.reader import Reader, is_among
from taxalink.clinical.context.segments import Segments
from taxalink.core import Assertion, Resistance
from taxalink.core.context_rules import Rule, Susceptibility
from taxalink.kb.records import BACTERIA, RESISTANCE, Name
from taxalink.kb.strains import usual_spelling
from taxalink.matching.names import MOST_WORDS
from taxalink.matching.note import Note
from taxalink.matching.span import Span
from taxalink.matching.strains import named_strain
from taxalink.names.lists import list_marks

_KINDS = ("resistant_name", "susceptible_name", "enzyme", "mechanism", "drug")
# How far below an organism a marker may be: in rows of a printout, and in sentences of prose.
_MOST_ROWS, _MOST_SENTENCES = 60, 3
_LOOSE_KINDS = ("enzyme", "mechanism")
_LEADING_CUES = ("leading_qualifier", "leading_resistance")
_MOST_BETWEEN = 6  # tokens from a marker to an organism after it
_MOST_ORGANISMS = 12  # that are tried as a marker's owner
_VERDICTS = {
    Assertion.AFFIRMED: True,
    Assertion.NEGATED: False,
    Susceptibility.RESISTANT: True,
    Susceptibility.SUSCEPTIBLE: False,
}


class _Marker(NamedTuple):
    """Words that speak of a resistance: an enzyme, a drug, or a name such as "SARM"."""

    start: int
    stop: int
    kind: str
    rule: Rule


def resistances(
    reader: Reader, targets: Sequence[Target], found: Container[Target]
) -> dict[Target, dict[str, Any]]:
    """The attributes of each bacterium that has any. Those not `found` own no later marker."""
    note = reader.note
    bacteria = sorted((t for t in targets if _may_be_bacterium(note, t)), key=lambda t: t[:2])
    if not bacteria:
        return {}
    markers = list(_markers(reader.segments, reader.segments.at(bacteria[0].start).start))
    places = {marker: Target(marker.start, marker.stop) for marker in markers}
    by_kind = {
        drugs: Reader(
            reader.segments,
            [places[m] for m in markers if (m.kind == "drug") == drugs],
            organisms=True,
        )
        for drugs in {marker.kind == "drug" for marker in markers}
    }
    stated: dict[Target, dict[_Marker, bool]] = {}
    for marker in markers:
        if marker.kind == "drug" and (
            columns := _by_column(by_kind[True], bacteria, found, marker, places[marker])
        ):
            for owner, resistant in columns.items():
                stated.setdefault(owner, {})[marker] = resistant
            continue
        for owner in _owners(reader, bacteria, found, marker):
            named = owner.start <= marker.start and marker.stop <= owner.stop
            verdict = _verdict(by_kind[marker.kind == "drug"], marker, places[marker], named)
            if verdict is not None:
                stated.setdefault(owner, {})[marker] = verdict
    read = {owner: _attributes(reader.segments, owner, each) for owner, each in stated.items()}
    for target in bacteria:
        if strain := named_strain(note, Span(target.start, target.stop)):
            own = read.setdefault(target, {})
            kinds = {*strain.resistance, *own.get("resistance", ())}
            own["resistance"] = tuple(kind for kind in Resistance if kind in kinds)
            own["susceptible"] = tuple(k for k in own.get("susceptible", ()) if k not in kinds)
            own["enzymes"] = tuple(dict.fromkeys([*strain.enzymes, *own.get("enzymes", ())]))
    return read


def _may_be_bacterium(note: Note, target: Target) -> bool:
    code = target.code
    return bool(code and (code.taxids >= BACTERIA.taxids or is_among(note.kb, BACTERIA, code)))


def _markers(segments: Segments, start: int) -> Iterator[_Marker]:
    """From this token on, and inside mentions too."""
    plain = MaskedText(segments)
    for kind in _KINDS:
        for rule in segments.note.language.context[kind]:
            for found in rule.cues.spans(plain.text, plain.offsets[start]):
                span = plain.span(*found)
                yield _Marker(span.start, span.stop, kind, rule)


def _verdict(reader: Reader, marker: _Marker, place: Target, named: bool) -> bool | None:
    """Whether the marker says resistant. In a name, it shares the mention's assertion."""
    if marker.kind == "drug":
        if not (cue := reader.decide("susceptibility", place)):
            return None
        # A form may deny what it asks: "Resistente a meticilina: No".
        answer = None if named else reader.decide("assertion", place)
        denied = (
            answer
            and answer.category == Assertion.NEGATED
            and answer.rule.priority > cue.rule.priority
        )
        return _VERDICTS[cue.category] != bool(denied)
    cue = None if named else reader.decide("assertion", place)
    verdict = _VERDICTS.get(cue.category) if cue else True
    if marker.kind == "susceptible_name":
        return False if verdict else None
    # One enzyme's absence does not rule out another.
    return None if marker.kind == "enzyme" and not verdict else verdict


def _by_column(
    reader: Reader,
    bacteria: Sequence[Target],
    found: Container[Target],
    drug: _Marker,
    place: Target,
) -> dict[Target, bool]:
    """The verdicts in a drug's row, if it has one for each of the organisms listed above."""
    verdicts = [_VERDICTS[cue.category] for cue in reader.results("susceptibility", place)]
    at = bisect_right(bacteria, drug.start, key=lambda target: target.start)
    above = bacteria[max(0, at - _MOST_ORGANISMS) : at] if verdicts[1:] else ()
    named = [t for t in above if t in found and not _is_vague(reader.note, t)]
    fitting = [t for t in named if reader.applies(drug.rule, t)]
    for owners in (named, fitting):
        if owners and len(owners) == len(verdicts):
            return {t: verdict for t, verdict in zip(owners, verdicts, strict=True) if t in fitting}
    return {}


def _owners(
    reader: Reader, bacteria: Sequence[Target], found: Container[Target], marker: _Marker
) -> Iterator[Target]:
    """The bacterium that the marker leads; else those that hold it, and the nearest before it."""
    note, segments = reader.note, reader.segments
    at = bisect_right(bacteria, marker.start, key=lambda target: target.start)
    segment = segments.at(marker.start)
    held = at and bacteria[at - 1].stop > marker.start
    for target in () if held else bacteria[at : at + 1]:
        if _leads(note, marker, target):
            if reader.applies(marker.rule, target) or _is_vague(note, target):
                yield target
            return
    for target in reversed(bacteria[max(0, at - _MOST_ORGANISMS) : at]):
        vague, fits = _is_vague(note, target), reader.applies(marker.rule, target)
        if target.stop > marker.start:
            if fits or vague:
                yield target
            # A name in brackets glosses the one before it: "Enterococcus faecium (ERV)".
            if not vague and segments.keys[target.start - 1] != "(":
                return
        elif fits and not vague:
            stops = segments.keys[target.stop : marker.start][: _MOST_ROWS * 20].count(".")
            rows = bisect_right(segments.starts, marker.start)
            rows -= bisect_right(segments.starts, target.start)
            if rows > _MOST_ROWS or (rows > _MOST_SENTENCES and stops > _MOST_SENTENCES):
                break
            if target.start in segment or target in found:
                yield target
                return
    # With none before it, it is of one in its phrase: "BLEE en una Klebsiella", "cepa con KPC".
    for target in bacteria[max(0, at - 1) : at + 1] if marker.kind in _LOOSE_KINDS else ():
        between = segments.keys[marker.stop : target.start]
        apart = len(between) > _MOST_BETWEEN or list_marks(note.grammar).intersection(between)
        fits = reader.applies(marker.rule, target) or _is_vague(note, target)
        if target.start in segment and fits and not apart:
            yield target


def _leads(note: Note, marker: _Marker, target: Target) -> bool:
    """Whether it qualifies the name straight after it: "vancomycin-resistant E. faecium"."""
    name = Span(target.start, target.stop)
    leads = (note.before(name, note.cues[kind]) for kind in _LEADING_CUES)
    return any(lead and lead.start <= marker.start for lead in leads)


def _names(note: Note, target: Target) -> Sequence[Name]:
    return note.kb.named(note.key(Span(target.start, min(target.stop, target.start + MOST_WORDS))))


def _is_vague(note: Note, target: Target) -> bool:
    """Whether it is a word such as "cepa", or an enzyme that stands for its carrier."""
    assert target.code
    enzyme = any(name.kind.name == RESISTANCE for name in _names(note, target))
    return enzyme or target.code.taxids >= BACTERIA.taxids


def _attributes(segments: Segments, owner: Target, verdicts: dict[_Marker, bool]) -> dict[str, Any]:
    """Resistance outranks a susceptibility to the same drug, as where mecA is found."""
    resistant = [marker for marker, verdict in verdicts.items() if verdict]
    has, named = ({marker.rule.category for marker in each} for each in (resistant, verdicts))
    note, (start, stop, *_) = segments.note, (resistant or list(verdicts))[0]
    elsewhere = start not in segments.at(owner.start)
    enzymes = (_enzyme(note, marker) for marker in resistant if marker.kind == "enzyme")
    return {
        "resistance": tuple(kind for kind in Resistance if kind in has),
        "susceptible": tuple(kind for kind in Resistance if kind in named - has),
        "enzymes": tuple(dict.fromkeys(enzymes)),
        "resistance_cue": segments.quote(start, stop)
        if elsewhere
        else note.text(Span(start, stop)),
    }


def _enzyme(note: Note, marker: _Marker) -> str:
    """In its usual spelling: "OXA-48", "vanA"."""
    key = note.key(Span(marker.start, marker.stop)).removeprefix("bla").strip()
    return "MBL" if key.startswith("metal") else usual_spelling(key)
