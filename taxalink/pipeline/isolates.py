"""Reading an isolate of a laboratory's export into the record that a note's antibiogram gives."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from taxalink.clinical.cohorts.criteria import read_alone
from taxalink.clinical.lab.exports import MECHANISM, ORGANISM, OUTCOME, SPECIMEN, read_exports
from taxalink.clinical.lab.surveillance import WORST_FIRST, by_drugs, in_order
from taxalink.core import Assertion, Code, Label, Mention, Specimen, Status, Susceptibility
from taxalink.core.tokens import name_key
from taxalink.formats.notes import Notes
from taxalink.pipeline.identification import Match
from taxalink.pipeline.knowledge_base import KnowledgeBase


def isolate_mentions(text: str, kb: KnowledgeBase) -> list[Mention]:
    """Return the one mention of an isolate, or none if it names no taxon, as in "no growth"."""
    fields = defaultdict[str, list[str]](list)
    for line in text.splitlines()[1:]:
        name, _, value = line.partition(": ")
        fields[name].append(value)
    organism, specimen, outcome = (
        "".join(fields.pop(n, ())) for n in (ORGANISM, SPECIMEN, OUTCOME)
    )
    code, match = kb.identify(organism)
    mechanisms = fields.pop(MECHANISM, [])
    drugs = {
        drug: min(map(Susceptibility, values), key=WORST_FIRST.index)
        for drug, values in fields.items()
        if set(values) <= set(Susceptibility)
    }
    if drugs or _saying(kb, outcome, "trait"):  # it grew, and "negativo" is of something else
        outcome = ""
    if not code or match == Match.NEGATED or _saying(kb, outcome, "negative"):
        return []
    is_open = match == Match.UNCERTAIN or _saying(kb, outcome, "pending", "not_done")
    stated = [_as_prose(kb, code, organism, each) for each in ("", *mechanisms)]
    resistant, susceptible = by_drugs(kb, code, drugs)
    resistant |= {kind for each in stated for kind in each.get("resistance", ())}
    susceptible |= {kind for each in stated for kind in each.get("susceptible", ())}
    start = text.index(f"\n{ORGANISM}: ") + len(ORGANISM) + 3
    mention = Mention(
        start, start + len(organism), Label.SPECIES, organism, code, 1.0, reason=str(match)
    )
    return [
        mention.with_attributes(
            assertion=Assertion.UNCERTAIN if is_open else Assertion.AFFIRMED,
            status=Status.PRESENT,
            context_confidence=1.0,
            resistance=in_order(resistant),
            susceptible=in_order(susceptible - resistant),
            enzymes=tuple(dict.fromkeys(e for each in stated for e in each.get("enzymes", ()))),
            susceptibilities=drugs,
            specimen=_specimen(kb, specimen, code) if specimen else None,
            specimen_cue=specimen or None,
            sentence="; ".join(text.splitlines()[1:]),
        )
    ]


def exported_isolates(paths: Iterable[Path], keep: Iterable[str], kb: KnowledgeBase) -> Notes:
    knows = cache(lambda cell: bool(kb.identify(cell)[0]) or bool(_saying(kb, cell, "negative")))
    return read_exports(list(paths), list(keep), knows)


def _saying(kb: KnowledgeBase, cell: str, *results: str) -> list[KnowledgeBase]:
    """Return the KB in each language in which a cell has the words of one of these results."""
    words = f" {name_key(cell)}"
    return [
        each
        for each in (kb.in_each_language() if cell else ())
        if any(each.language.context.lab[result].spans(words) for result in results)
    ]


def _as_prose(kb: KnowledgeBase, code: Code, organism: str, mechanism: str) -> dict[str, Any]:
    """Return the attributes that a note would give an organism with these words after it."""
    # A language that knows the words of a result outranks one that sees only the marker.
    knowing = _saying(kb, f"{organism} {mechanism}", "negative", "pending", "not_done")
    every = knowing or kb.in_each_language()
    readings = (read_alone(each, organism, code, f" {mechanism}") for each in every)
    return dict(max(readings, key=lambda m: (len(m.susceptible), len(m.resistance))).attributes)


def _specimen(kb: KnowledgeBase, words: str, code: Code) -> Specimen:
    name = kb.describe(Code(code.taxids))
    for each in kb.in_each_language():
        if found := read_alone(each, name, code, "", f"Specimen: {words}\nOrganism: ").specimen:
            return found
    return Specimen.OTHER
