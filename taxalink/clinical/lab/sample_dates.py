"""Finding the date on which a mention's sample was taken, as the note writes it."""

import re
from functools import cache

from taxalink.core.grammar import Grammar
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_WHOLE = r"(?:19|20)\d\d-\d\d-\d\d|\d\d?([/.-])\d\d?\1(?:(?:19|20)\d\d|\d\d)"
# "2/2" and "(1/4)" count bottles, so a date with no year needs a zero, a day above 4 or a word.
_SHORT = (
    r"(?:(?<=del )|(?<=\bel )|(?<=día )|(?<=\bon )|(?<=from ))\d\d?/\d\d?"
    r"|(?:0\d|[123]\d|[5-9])/(?:0\d|1[012])|(?<=\()(?:[123]\d|[5-9])/[1-9]"
)
_BOTTLES = r"(?! ?(?:frascos|botellas|sets?|bottles|hemoc|mg|g\b|h\b))"
_YEAR = r"(?:(?<=\ben )|(?<=\bin )|(?<=desde )|(?<=since )|(?<=\())(?:\d\d?/)?(?:19|20)\d\d"
_SINCE = r"(?:(?<=desde )|(?<=since )|(?<=des de ))"
_FIELD = re.compile(
    r"(?:fecha|data|f\.) ?(?:de |d')?(?:la )?(?:toma|muestra|mostra|extracci|recogida|obtenci)"
    r"|(?:collection|sample|specimen) date|collected|date (?:of collection|taken)",
    re.IGNORECASE,
)
# A date after such a word is that of something else.
_OTHER = re.compile(
    r"\b(?:naci\w+|f\.? ?nac|dob|born|hasta|until|alta|ingres\w+|admi\w+|control|repetir|repeat"
    r"|cita|inici\w+|start\w*)\b[^,;.]{0,25}$",
    re.IGNORECASE,
)
_LABEL_LENGTH = 25  # characters between a field's label and its date


def sampled_on(note: Note, span: Span, *, is_past: bool) -> str | None:
    """Return the date nearest to a mention in its sentence, or else that of a field above it.

    A month or a year alone counts only for what is past, or after "since".
    """
    text, (start, end) = note.document.text, note.offsets(span)
    sentence = note.sentence_at(span.start)
    first, last = note.offsets(Span(sentence.start, sentence.stop))
    first, last = max(first, text.rfind("\n", 0, start), start - 200), min(last, end + 100)
    dates = [
        found
        for found in _dates(note.grammar, is_past).finditer(text, first, last)
        if not _OTHER.search(text, first, found.start())
    ]
    # A date leads its result, unless it comes before the next comma: "SARM en frotis del 3/2".
    following = [d for d in dates if d.start() >= end and not {*",;\n"} & {*text[end : d.start()]}]
    leading = [d for d in dates if d.end() <= start]
    if chosen := following[:1] + leading[-1:] if is_past else leading[-1:] + following[:1]:
        return chosen[0][0]
    above = [day for at, day in note.once(_fields) if at < start]
    return above[-1] if above and not is_past else None


def _fields(note: Note) -> list[tuple[int, str]]:
    text, dates = note.document.text, _dates(note.grammar, False)
    found = (
        dates.search(text, f.end(), f.end() + 2 * _LABEL_LENGTH) for f in _FIELD.finditer(text)
    )
    return [(day.start(), day[0]) for day in found if day and day.start() - day.pos < _LABEL_LENGTH]


@cache
def _dates(grammar: Grammar, vague: bool) -> re.Pattern[str]:
    names = "|".join(re.escape(name) for month in grammar.months for name in month) or "(?!)"
    month, year = rf"(?:{names})\b\.?", r",?(?: del?)? (?:19|20)\d\d"
    forms = [
        _WHOLE,
        rf"\d\d?(?: de | d'|[ -]){month}(?:{year}|-(?:20)?\d\d)?",
        rf"{month} \d\d?{year}",
    ]
    since = "" if vague else _SINCE
    forms += [f"{since}{_YEAR}", f"{since}{month}{year}", f"(?:{_SHORT}){_BOTTLES}"]
    return re.compile(rf"(?<![\w/.-])(?:{'|'.join(forms)})(?![\w/]|[.,-]\d)", re.IGNORECASE)
