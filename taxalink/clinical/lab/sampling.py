"""Deciding a mention's specimen from its own words, its row or column, or the heading above."""

from typing import Any

from taxalink.clinical.context.reader import Cue, Reader, is_among
from taxalink.clinical.lab.outcomes import Outcome
from taxalink.clinical.lab.samples import Sample
from taxalink.clinical.lab.sheet import Subject
from taxalink.clinical.lab.specimens import Specimens
from taxalink.clinical.lab.subjects import may_be_isolated
from taxalink.core import Assertion, Code, Specimen
from taxalink.core.tokens import name_key
from taxalink.kb.records import VIRUSES

ATTRIBUTES = ("specimen", "other_specimens", "specimen_cue")

_NEVER_ISOLATED = Code.of(7742, 33090)  # vertebrates and plants
_NO_GROWTH = (Assertion.NEGATED, Assertion.UNCERTAIN)
_STATED = 2  # the priority of a rule for a specimen's own name, and not for a syndrome's


class Sampling:
    def __init__(self, reader: Reader, specimens: Specimens, *, is_report: bool) -> None:
        self._reader, self._specimens, self._is_report = reader, specimens, is_report

    def attributes(self, mention: Subject, read: Outcome, *, is_present: bool) -> dict[str, Any]:
        """Return the specimen `ATTRIBUTES`. A heading applies only if the mention `is_present`."""
        reader, code = self._reader, mention.target.code
        if not reader.organisms or is_among(reader.note.kb, _NEVER_ISOLATED, code):
            return {}
        cue = reader.decide("specimen", mention.target)
        if samples := self._samples(mention, read, cue, is_present):
            kinds = [kind for sample in samples for kind in _kinds(mention, sample)]
            words = mention.row.sheet.text(samples[0].tokens)
        elif cue:
            kinds = [each.category for each in (cue, *reader.listed_with("specimen", cue))]
            words = reader.written(cue) or ""
        else:
            return {}
        if Specimen.SCREENING in kinds and is_among(reader.note.kb, VIRUSES, code):
            # Nobody is screened for carrying a virus.
            is_nasal = mention.row.sheet.words["nose"].spans(f" {name_key(words)}")
            kinds = [Specimen.RESPIRATORY if is_nasal else Specimen.OTHER]
        if not kinds:
            return {}
        first, *others = dict.fromkeys(kinds)
        return dict(zip(ATTRIBUTES, (first, tuple(others), words), strict=True))

    def is_stated(self, mention: Subject) -> bool:
        """Return whether the mention's own sentence names its specimen."""
        return _names_a_specimen(self._reader.decide("specimen", mention.target))

    def _samples(
        self, mention: Subject, read: Outcome, cue: Cue | None, is_present: bool
    ) -> list[Sample]:
        """Return the samples that the layout gives, or none if the context rules should decide."""
        # A test with several results takes the specimens of those that match its outcome.
        cells = [value.cell for value in read.values if value.meaning == read.assertion]
        samples = list(filter(None, map(self._specimens.beside, cells or [mention.cell])))
        if cue and _names_a_specimen(cue):
            return [] if self._reader.tokens(cue).stop - 1 in mention.cell.tokens else samples
        if samples or not is_present:
            return samples
        if self._is_report:
            heading = self._specimens.above(mention.row)
            cultured = may_be_isolated(mention)
            heading = heading or self._specimens.throughout(mention.row, cultured=cultured)
        else:
            has_cue = cue and (cue.is_in_segment or mention.row.is_prose)
            heading = None if has_cue else self._specimens.above(mention.row)
            heading = heading if heading and _reaches(heading, mention, read) else None
        return [heading] if heading else []


def _names_a_specimen(cue: Cue | None) -> bool:
    return bool(cue and cue.is_in_segment and cue.rule.priority >= _STATED)


def _reaches(heading: Sample, mention: Subject, read: Outcome) -> bool:
    """Return whether a heading in a clinician's note applies: only to what is clearly a result."""
    row, title, cultured = mention.row, heading.cell.row, may_be_isolated(mention)
    if _is_a_serology(mention):
        return False
    if title is row:
        between = range(heading.tokens.stop, mention.tokens.start + 1)
        # In "BCx pending, influenza positive" the culture has had its own result.
        ended = any(v.tokens.start in between and v.meaning in _NO_GROWTH for v in row.values)
        is_after = heading.tokens.start < mention.tokens.start
        return row.is_split or (is_after and (cultured or not ended))
    if row.is_prose:
        is_next = row.number == title.number + 1
        return bool((is_next and cultured) or (read.words and (is_next or heading.labelled)))
    if title.subjects and not heading.labelled:  # "Urocultivo: E. coli" heads only more isolates
        return cultured and not (
            mention.cell.number or mention.cell.words(stop=mention.tokens.start)
        )
    return cultured or bool(read.words)


def _kinds(mention: Subject, sample: Sample) -> tuple[Specimen, ...]:
    """Return the sample's kinds, or none for a serology whose report says that blood was drawn."""
    drawn = {Specimen.BLOOD, Specimen.SCREENING}.intersection(sample.kinds)
    return () if drawn and _is_a_serology(mention) else sample.kinds


def _is_a_serology(mention: Subject) -> bool:
    return any(cell.find("serology") for cell in mention.row.cells)
