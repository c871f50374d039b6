"""The whole name of which a vote is a part: "virus" in "virus de la gripe"."""

from bisect import bisect_left

from taxalink.core import HOMO_SAPIENS, Label
from taxalink.kb.records import VIRUSES
from taxalink.lexicon.matching import MOST_WORDS
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_REACH = 2 * MOST_WORDS  # in tokens


def whole_name(note: Note, label: Label, span: Span) -> Span | None:
    """Return the span, with no code, extended over the KB's names that overlap it; or None."""
    if not label.built_in:
        return None
    first, last = (
        bisect_left(note.known, at, key=lambda hit: hit.start)
        for at in (span.start - _REACH, span.stop + _REACH)
    )
    person, whole = label == Label.HUMAN, Span(span.start, span.stop)
    near = [
        hit if person else _with_its_words(note, hit)
        for hit in note.known[first:last]
        if (hit.code == HOMO_SAPIENS) == person
    ]
    for hit in [*near, *reversed(near)]:
        if hit.overlaps(whole) or (person and _side_by_side(note, hit, whole)):
            whole = whole.through(hit)
    return whole if len(whole) > len(span) else None


def _with_its_words(note: Note, hit: Span) -> Span:
    """Return the hit extended over the "spp" of a genus, or the "virus de la" of a virus."""
    if unspecified := note.after(hit, note.grammar.unspecified):
        return hit.through(unspecified)
    virus = note.before(hit, note.grammar.virus_of) or note.after(hit, note.grammar.virus_after)
    return hit.through(virus) if virus and hit.code and note.kb.is_under(hit.code, VIRUSES) else hit


def _side_by_side(note: Note, one: Span, other: Span) -> bool:
    """Return whether two spans are adjacent in one sentence, as in "paciente varón"."""
    left, right = sorted((one, other), key=lambda span: span.start)
    return left.stop == right.start and not note.starts_sentence(right)
