"""What the page's curve needs: each note's patient and ward, and each mention's day and species."""

from collections.abc import Sequence
from contextlib import suppress

from taxalink.clinical.cohorts.criteria import HAS_OR_HAD, listed, unmet
from taxalink.clinical.cohorts.patients import Finding, by_patient, species_of, without_vague
from taxalink.clinical.cohorts.timeline import Timeline
from taxalink.core import Document, Mention
from taxalink.formats.record import RecordLayout
from taxalink.formats.roles import PATIENT, WARD, cell_key, column_for
from taxalink.kb import Store
from taxalink.support.errors import TaxalinkError


class Cases:
    def __init__(
        self,
        documents: Sequence[Document],
        layout: RecordLayout,
        kb: Store,
        timeline: Timeline | None,
        patient: str | None,
    ) -> None:
        self._kb, self.timeline = kb, timeline or _timeline(documents, layout, kb)
        self.patient = patient or column_for(PATIENT, layout.kept)
        self.ward = column_for(WARD, layout.kept)
        self._wards: dict[str, str] = {}
        findings = [
            Finding(note, m, self.timeline.day_of(note, m))
            for note in (documents if self.timeline.column else ())
            for m in listed(note.mentions, None, taxa=False)
            if not unmet(m, HAS_OR_HAD)
        ]
        groups = (without_vague(kb, own) for own in by_patient(findings, self.patient))
        self._vague = {id(f.mention) for f in findings} - {id(f.mention) for g in groups for f in g}

    def of_note(self, note: Document) -> dict[str, str]:
        patient, ward = (note.metadata.get(name or "") or "" for name in (self.patient, self.ward))
        return {
            "patient": cell_key(patient) if patient else f" {note.name}",
            "ward": self._wards.setdefault(cell_key(ward), ward),
        }

    def of_mention(self, note: Document, mention: Mention) -> tuple[str | None, tuple[str, ...]]:
        """Return a mention's day and species. One that a narrower finding explains has none."""
        if not (day := self.timeline.day_of(note, mention)):
            return None, ()
        species = () if id(mention) in self._vague else species_of(self._kb, mention.code)
        return str(day), tuple(self._kb.describe(code) or str(mention.label) for code in species)


def _timeline(documents: Sequence[Document], layout: RecordLayout, kb: Store) -> Timeline:
    cells = {k: {cell for n in documents if (cell := n.metadata.get(k))} for k in layout.kept}
    grammars = [each.grammar for each in kb.in_each_language()] if cells else []
    with suppress(TaxalinkError):  # without one column of dates, the page has no curve
        return Timeline.of(cells, grammars, None, (None, None), needed=True)
    return Timeline()
