"""Turning an isolate's findings into the attributes of each of its mentions."""

from collections.abc import Iterator, Sequence
from typing import Any

from taxalink.clinical.lab.findings import Finding
from taxalink.clinical.lab.isolates import Isolate
from taxalink.clinical.lab.sheet import Subject
from taxalink.clinical.lab.surveillance import (
    WORST_FIRST,
    by_drugs,
    in_order,
    is_intrinsic,
    marked_by,
)
from taxalink.core import Resistance, Susceptibility
from taxalink.kb.strains import usual_spelling
from taxalink.lexicon.span import Span
from taxalink.lexicon.strains import named_strain


def records(isolates: Sequence[Isolate]) -> Iterator[tuple[Isolate, dict[str, Any]]]:
    """Yield each mention that has findings, with the attributes of its isolate."""
    findings: dict[Isolate, list[Finding]] = {}
    for isolate in isolates:
        findings.setdefault(isolate.first if isolate.found else isolate, []).extend(isolate.stated)
    summaries = {}
    for isolate in isolates:
        first = isolate.first if isolate.found else isolate
        if own := findings.get(first):
            if first not in summaries:
                summaries[first] = _attributes(first, own)
            attributes, cue = summaries[first]
            yield isolate, attributes | {"resistance_cue": _quote(cue, isolate) if cue else None}


def _attributes(
    isolate: Isolate, findings: Sequence[Finding]
) -> tuple[dict[str, Any], Finding | None]:
    """Return the attributes, and the finding to quote for them.

    Resistance outranks a susceptibility of the same kind, as where mecA is found.
    """
    said = [(finding, *kind) for finding in findings if (kind := kind_shown(isolate, finding))]
    resistant = [(finding, kind) for finding, kind, has in said if has]
    has, named = {kind for _, kind in resistant}, {kind for _, kind, _ in said}
    drugs: dict[str, Susceptibility] = {}
    for finding in findings:
        if finding.is_of_a_drug and finding.value:
            name = finding.subject.about.name
            drugs[name] = min(finding.value, drugs.get(name, finding.value), key=WORST_FIRST.index)
    has |= by_drugs(isolate.mention.row.sheet.note.kb, isolate.code, drugs)[0] & {Resistance.MDR}
    enzymes = filter(None, (enzyme_name(finding) for finding, _ in resistant))
    return {
        "resistance": in_order(has),
        "susceptible": in_order(named - has),
        "enzymes": tuple(dict.fromkeys(enzymes)),
        "susceptibilities": drugs,
    }, ((resistant or said)[0][0] if said else None)


def kind_shown(isolate: Isolate, finding: Finding) -> tuple[Resistance, bool] | None:
    """Return the kind of resistance that a finding is about, and whether it is present."""
    about, present = finding.subject.about, finding.value == Susceptibility.RESISTANT
    kb = isolate.mention.row.sheet.note.kb
    if finding.is_of_a_drug:
        kind = marked_by(kb, isolate.code, about)
        if finding.value == Susceptibility.INTERMEDIATE:
            return None
    else:
        kind = about.rule.category
        # One enzyme's absence does not rule out another, and "no SASM" says nothing.
        if not present and about.table in ("enzyme", "susceptible_name"):
            return None
        present &= about.table != "susceptible_name"
    intrinsic = is_intrinsic(kb, isolate.code, kind)
    acquired = enzyme_name(finding) not in (None, "MBL")
    return (kind, present) if kind and (acquired or not intrinsic) else None


def _quote(finding: Finding, isolate: Isolate) -> str:
    """Return the finding's own words if they are beside the mention, and otherwise its row."""
    subject, sheet = finding.subject, finding.cell.row.sheet
    if subject.cell is isolate.mention.cell:
        return sheet.text(subject.tokens)
    return sheet.segments.quote(subject.tokens.start, subject.tokens.stop)


def enzyme_name(finding: Finding) -> str | None:
    """Return the usual spelling of a finding's enzyme or gene, if it is one: "OXA-48", "vanA"."""
    if finding.is_of_a_drug or finding.subject.about.table != "enzyme":
        return None
    tokens, note = finding.subject.tokens, finding.cell.row.sheet.note
    key = note.key(Span(tokens.start, tokens.stop)).removeprefix("bla").removesuffix("like").strip()
    return "MBL" if key.startswith("metal") else usual_spelling(key)


def with_named_strain(mention: Subject, record: dict[str, Any]) -> dict[str, Any]:
    """Return the record plus the resistance that `kb add` stored for a strain such as "Kp48"."""
    name = Span(mention.tokens.start, mention.tokens.stop)
    if not (strain := named_strain(mention.row.sheet.note, name)):
        return record
    kinds = {*strain.resistance, *record.get("resistance", ())}
    return record | {
        "resistance": in_order(kinds),
        "susceptible": tuple(kind for kind in record.get("susceptible", ()) if kind not in kinds),
        "enzymes": tuple(dict.fromkeys([*strain.enzymes, *record.get("enzymes", ())])),
    }
