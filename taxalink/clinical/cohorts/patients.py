"""Counting patients and species: first findings, and the vague words that add nothing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from taxalink.clinical.cohorts.clades import at_rank, members
from taxalink.core import NO_CODE, Code, Document, Mention, Resistance
from taxalink.formats.roles import cell_key
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.lexicon.subtypes import complex_of

_TO_IDENTIFY = timedelta(14)  # a species that is named so soon after a vaguer word explains it
_AUREUS, _ENTEROCOCCUS = Code.of(1280), Code.of(1350)
_IN_WORDS = {kind: f"{kind}-resistant" for kind in Resistance} | {
    Resistance.ESBL: "ESBL",
    Resistance.CARBAPENEMASE: "carbapenemase",
    Resistance.MDR: "MDR",
}


class Finding(NamedTuple):
    note: Document
    mention: Mention
    day: date | None


@per_kb
def species_of(kb: Store, code: Code | None) -> tuple[Code, ...]:
    """Return the species that a code names, or the higher taxon if it names none."""
    if not (code and code.taxids):
        return (code or NO_CODE,)
    found = (at_rank(kb, Code(each.taxids), "species") for each in members(kb, code))
    return tuple(at_rank(kb, c, "genus") if kb.describe(c).endswith(" sp.") else c for c in found)


def taxon_name(kb: Store, mention: Mention) -> str | None:
    """Return a mention's taxon as a ward would say it: "Staphylococcus aureus (MRSA)"."""
    if not (code := mention.code):
        return None
    if not code.narrower:
        return _described(kb, code)
    plain = Code(code.taxids)
    said = [*mention.enzymes] or [_IN_WORDS[kind] for kind in mention.resistance]
    if plain == _AUREUS and Resistance.METHICILLIN in (*mention.resistance, *mention.susceptible):
        said = ["MRSA" if Resistance.METHICILLIN in mention.resistance else "MSSA"]
    elif Resistance.VANCOMYCIN in mention.resistance and kb.drift.holds(_ENTEROCOCCUS, plain):
        said = ["VRE"]
    return f"{_described(kb, plain)} ({', '.join(said) or ' '.join(mention.text.split())})"


@per_kb
def _described(kb: Store, code: Code) -> str:
    return kb.describe(code)


def by_patient(findings: Iterable[Finding], column: str | None) -> Iterable[list[Finding]]:
    """Group the findings. A note with no patient is a group of its own."""
    groups = defaultdict[tuple[bool, str], list[Finding]](list)
    for finding in findings:
        patient = finding.note.metadata.get(column or "")
        groups[bool(patient), cell_key(patient) if patient else finding.note.name].append(finding)
    return groups.values()


def first_findings(kb: Store, findings: list[Finding], asked: Collection[str]) -> Iterator[Finding]:
    """Yield one patient's first finding of each pair of a species and a resistance.

    If some resistances were `asked` for, only those make pairs. Of one day's findings, the one that
    says most comes first. A finding with no date comes last.
    """
    seen = set[tuple[Code, str]]()
    for finding in sorted(without_vague(kb, findings), key=_precedence):
        m = finding.mention
        kinds = [str(kind) for kind in m.resistance if not asked or kind in asked] or [""]
        taxa = (_with_its_complex(kb, species) for species in species_of(kb, m.code))
        pairs = {(taxon, kind) for taxon in taxa for kind in kinds}
        if not pairs <= seen:
            seen |= pairs
            yield finding


@per_kb
def _with_its_complex(kb: Store, species: Code) -> Code:
    """Return the complex that is named after a species. Laboratories write either for it."""
    is_known = species.taxid and kb.find(species.taxid)
    return (complex_of(kb, species) if is_known else None) or species


def without_vague(
    kb: Store, findings: list[Finding], is_vague: Callable[[Code], object] = bool
) -> list[Finding]:
    """Leave out the findings of one patient that a narrower one explains.

    "Bacteriemia" and "Klebsiella BLEE" add nothing to an earlier K. pneumoniae with an ESBL.
    """
    named: dict[Code, dict[str | None, date]] = {}
    for _, m, day in findings:
        for species in species_of(kb, m.code):
            days = named.setdefault(species, {})
            for kind in (None, *m.resistance):
                days[kind] = min(day or date.min, days.get(kind, date.max))

    def is_explained(code: Code, finding: Finding) -> bool:
        limit = finding.day + _TO_IDENTIFY if finding.day else date.max - _TO_IDENTIFY
        return bool(is_vague(code)) and any(
            all(days.get(kind, date.max) <= limit for kind in (None, *finding.mention.resistance))
            for other, days in named.items()
            if _is_narrower(kb, other, code)
        )

    return [
        finding
        for finding in findings
        if not all(is_explained(code, finding) for code in species_of(kb, finding.mention.code))
    ]


@per_kb
def _is_narrower(kb: Store, code: Code, other: Code) -> bool:
    return bool(code != other and code.taxids and other.taxids) and kb.drift.holds(other, code)


def _precedence(finding: Finding) -> tuple[object, ...]:
    m = finding.mention
    said = -len(m.resistance), not m.specimen, -len(m.susceptibilities)
    return finding.day or date.max, *said, finding.note.name, m.start
