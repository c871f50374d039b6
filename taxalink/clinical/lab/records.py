"""An isolate's record: its mentions joined, and its findings as attributes."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from taxalink.clinical.lab.drugs import Drug
from taxalink.clinical.lab.findings import Finding
from taxalink.clinical.lab.isolates import Isolate
from taxalink.clinical.lab.sheet import Kind, Subject
from taxalink.clinical.lab.subjects import Marker
from taxalink.core import Code, Resistance, Susceptibility
from taxalink.kb.strains import usual_spelling
from taxalink.matching.span import Span
from taxalink.matching.strains import named_strain

_MOST_TRIED = 30  # earlier isolates that a mention may restate
_WORST_FIRST = (Susceptibility.RESISTANT, Susceptibility.INTERMEDIATE, Susceptibility.SUSCEPTIBLE)


class _Entry(NamedTuple):
    """One of `resistance.toml`."""

    kind: Resistance
    under: Code
    drugs: Sequence[str]


def join_restatements(isolates: Sequence[Isolate], *, is_report: bool) -> None:
    """Link each mention to an earlier one of the same isolate, as a column's heading is to a list."""
    members: dict[Isolate, list[Isolate]] = {}
    for isolate in isolates:
        if isolate.is_vague or not isolate.found or (isolate.marker and not isolate.supported):
            continue
        if not isolate.restates:
            earlier = list(members)[-_MOST_TRIED:]
            same = [first for first in earlier if _is_same(members[first], isolate, is_report)]
            isolate.restates = same[0] if same else None
            # One antibiogram may stand for the same organism from several samples.
            for other in same[1:] if isolate.has_results and _is_only(isolate, isolates) else ():
                if not any(each.findings for each in members[other]):
                    other.restates = same[0]
                    members[same[0]] += members.pop(other)
        members.setdefault(isolate.first, []).append(isolate)


def records(isolates: Sequence[Isolate]) -> Iterator[tuple[Isolate, dict[str, Any]]]:
    """Yield each mention that has findings, with the attributes of its isolate."""
    findings: dict[Isolate, list[Finding]] = {}
    for isolate in isolates:
        findings.setdefault(isolate.first if isolate.found else isolate, []).extend(_own(isolate))
    for isolate in isolates:
        first = isolate.first if isolate.found else isolate
        if own := findings.get(first):
            yield isolate, _attributes(first, isolate, own)


def _own(isolate: Isolate) -> Iterator[Finding]:
    for finding in isolate.findings:
        if not finding.is_of_a_drug and isolate.holds(finding):
            yield finding._replace(
                value=Susceptibility.RESISTANT
            )  # the mention's assertion covers it
        elif finding.value:
            yield finding


def _is_same(members: Sequence[Isolate], later: Isolate, is_report: bool) -> bool:
    first, row = members[0], later.mention.row
    if first.status != later.status or later.specimen not in (first.specimen, None):
        return False
    if first.code != later.code and not (
        is_report and first.is_among(later.code) and not row.is_split
    ):
        return False  # but a report's comment may call its isolate by the genus
    if any(m.mention.row is row and m.mention.cell is not later.mention.cell for m in members):
        return not any(each.findings for each in members) and not later.label  # two columns
    if first.label and later.label:
        return first.label == later.label and (
            first.section is later.section or _sample(first) == _sample(later) != []
        )
    if not (
        _is_heading(later) or (is_report and (first.section is later.section or not later.specimen))
    ):
        return False
    return _sample(later) in (_sample(first), []) and not _differ(members, later)


def _is_only(isolate: Isolate, isolates: Sequence[Isolate]) -> bool:
    """Whether no other mention of its taxon has results."""
    return not any(
        each.code == isolate.code and each.has_results and each is not isolate for each in isolates
    )


def _is_heading(isolate: Isolate) -> bool:
    """Whether it heads a column, or has a line to itself above its results."""
    row = isolate.mention.row
    if row.is_split and sum(cell.has_organism for cell in row.cells) > 1:
        return not any(cell.answer for cell in row.cells)
    names = {at for subject in row.subjects for at in subject.tokens}
    return bool(isolate.findings) and all(names.issuperset(cell.words()) for cell in row.cells)


def _sample(isolate: Isolate) -> list[str]:
    """Return the date or the number with which its row of a table begins."""
    row, cell = isolate.mention.row, isolate.mention.cell
    numbers = [key for key in row.cells[0].keys if key.isdigit()] if cell.number else []
    return numbers[:2] if row.begins_with_date else [n for n in numbers if len(n) > 2]


def _differ(members: Sequence[Isolate], later: Isolate) -> bool:
    """Whether their findings show two strains: they conflict, or each has its own antibiogram."""
    kinds = [
        {_kind_named(f.subject.about) for f in each.findings if _is_named_with(each, f)}
        for each in (members[0], later)
    ]
    if all(kinds) and kinds[0].isdisjoint(kinds[1]):
        return True  # "E. coli BLEE" and "E. coli KPC"
    first = members[0]
    stated = {_kind(first, finding) for each in members for finding in _own(each)} - {None}
    named = (_kind(later, finding) for finding in _own(later) if later.holds(finding))
    if any(kind and (kind[0], not kind[1]) in stated and kind not in stated for kind in named):
        return True  # "SARM", of an isolate that is susceptible to oxacillin
    said = {_topic(finding): finding for each in members for finding in _own(each)}
    for finding in _own(later):
        other = said.get(_topic(finding), finding)
        tabled = finding.is_of_a_drug and finding.cell.row.is_split and other.cell.row.is_split
        if other.value != finding.value or (tabled and other != finding):
            return True
    return False


def _is_named_with(isolate: Isolate, finding: Finding) -> bool:
    """Whether a finding is in the isolate's name, or is a marker that fills a cell of its row."""
    in_row = finding.subject.row is isolate.mention.row and finding.cell is finding.subject.cell
    return isolate.holds(finding) or (
        in_row and finding.cell is not isolate.mention.cell and not finding.is_of_a_drug
    )


def _kind_named(about: Marker | Drug) -> str:
    return about.name if isinstance(about, Drug) else str(about.rule.category)


def _topic(finding: Finding) -> object:
    about = finding.subject.about
    return (
        about
        if finding.subject.kind == Kind.DRUG
        else (about.table, about.rule.category, about.table == "enzyme" and _enzyme(finding))
    )


def _attributes(first: Isolate, isolate: Isolate, findings: Sequence[Finding]) -> dict[str, Any]:
    """Resistance outranks a susceptibility of the same kind, as where mecA is found."""
    said = [(finding, *kind) for finding in findings if (kind := _kind(first, finding))]
    resistant = [(finding, kind) for finding, kind, has in said if has]
    has, named = {kind for _, kind in resistant}, {kind for _, kind, _ in said}
    drugs: dict[str, Susceptibility] = {}
    for finding in findings:
        if finding.subject.kind == Kind.DRUG and finding.value:
            name = finding.subject.about.name
            drugs[name] = min(finding.value, drugs.get(name, finding.value), key=_WORST_FIRST.index)
    enzymes = (_enzyme(finding) for finding, _ in resistant if _is_enzyme(finding))
    return {
        "resistance": tuple(kind for kind in Resistance if kind in has),
        "susceptible": tuple(kind for kind in Resistance if kind in named - has),
        "enzymes": tuple(dict.fromkeys(enzymes)),
        "resistance_cue": _quote((resistant or said)[0][0], isolate) if said else None,
        "susceptibilities": drugs,
    }


def _kind(isolate: Isolate, finding: Finding) -> tuple[Resistance, bool] | None:
    """Return the kind of resistance that a finding shows or rules out, and which of the two."""
    about, present = finding.subject.about, finding.value == Susceptibility.RESISTANT
    if finding.subject.kind == Kind.DRUG:
        markers = (each for each in _data("marker") if about.name in each.drugs)
        kind = next((each.kind for each in markers if isolate.is_among(each.under)), None)
        if finding.value == Susceptibility.INTERMEDIATE:
            return None
    else:
        kind = about.rule.category
        # One enzyme's absence does not rule out another, and "no SASM" says nothing.
        if not present and about.table in ("enzyme", "susceptible_name"):
            return None
        present &= about.table != "susceptible_name"
    intrinsic = any(e.kind == kind and isolate.is_among(e.under) for e in _data("intrinsic"))
    acquired = _is_enzyme(finding) and _enzyme(finding) != "MBL"
    return (kind, present) if kind and (acquired or not intrinsic) else None


def _quote(finding: Finding, isolate: Isolate) -> str:
    """Return the finding's own words if they are beside the mention, and otherwise its row."""
    subject, sheet = finding.subject, finding.cell.row.sheet
    if subject.cell is isolate.mention.cell:
        return sheet.text(subject.tokens)
    return sheet.segments.quote(subject.tokens.start, subject.tokens.stop)


def _is_enzyme(finding: Finding) -> bool:
    return finding.subject.kind == Kind.MARKER and finding.subject.about.table == "enzyme"


def _enzyme(finding: Finding) -> str:
    """Return its usual spelling: "OXA-48", "vanA"."""
    tokens, note = finding.subject.tokens, finding.cell.row.sheet.note
    key = note.key(Span(tokens.start, tokens.stop)).removeprefix("bla").removesuffix("like").strip()
    return "MBL" if key.startswith("metal") else usual_spelling(key)


@cache
def _data(table: str) -> list[_Entry]:
    entries = tomllib.loads(Path(__file__).with_name("resistance.toml").read_text("utf-8"))[table]
    return [
        _Entry(Resistance(e["kind"]), Code.of(*e["under"]), e.get("drugs", ())) for e in entries
    ]


def with_named_strain(mention: Subject, record: dict[str, Any]) -> dict[str, Any]:
    """Return the record with what `kb add` stored for a name in the mention, such as "Kp48"."""
    name = Span(mention.tokens.start, mention.tokens.stop)
    if not (strain := named_strain(mention.row.sheet.note, name)):
        return record
    kinds = {*strain.resistance, *record.get("resistance", ())}
    return record | {
        "resistance": tuple(kind for kind in Resistance if kind in kinds),
        "susceptible": tuple(kind for kind in record.get("susceptible", ()) if kind not in kinds),
        "enzymes": tuple(dict.fromkeys([*strain.enzymes, *record.get("enzymes", ())])),
    }
