"""A note's isolates: the mentions of bacteria and fungi, which can own a result."""

from dataclasses import dataclass, field

from taxalink.clinical.context.reader import is_among
from taxalink.clinical.lab.findings import Finding
from taxalink.clinical.lab.samples import Sample
from taxalink.clinical.lab.sheet import Cell, Kind, Subject
from taxalink.clinical.lab.subjects import FUNGI
from taxalink.core import Assertion, Code, Specimen, Status, Susceptibility
from taxalink.core.phrase import Phrase
from taxalink.core.tokens import name_key
from taxalink.kb.records import RESISTANCE
from taxalink.lexicon.span import Span
from taxalink.support.threads import cached_property

_LABEL = Phrase(r"(\d{1,2}|[a-h]|i{1,3}|iv)(?! [·/^%x]| [-:] \d)")
_FOOTNOTE = Phrase(r"[(\[] (\d|[a-h]|\*( \*)?) [)\]]|\*( \*){0,2}|[†‡#]")
_BEFORE_A_LABEL = frozenset((".", "#", "n", "no", "°", "("))
_AFTER_A_LABEL = frozenset(".):-")


@dataclass(eq=False)
class Isolate:
    """One mention of a bacterium or a fungus."""

    mention: Subject
    assertion: Assertion
    status: Status
    specimen: Specimen | None
    section: Sample | None
    """The specimen heading under which it is reported."""
    supported: bool
    """False if it is in a report's title or comment, with no result."""
    findings: list[Finding] = field(default_factory=list)
    restates: "Isolate | None" = None
    """An earlier mention of the same isolate."""
    carrier: "Isolate | None" = None
    """If this mention is an enzyme, the isolate that carries it."""
    heads_results: bool = False
    """Whether it is a marker that only heads a column of other isolates' results."""

    @property
    def found(self) -> bool:
        """Whether the mention is not negated."""
        return self.assertion != Assertion.NEGATED

    @cached_property
    def code(self) -> Code:
        assert self.mention.target.code
        return Code(self.mention.target.code.taxids)

    @cached_property
    def clade(self) -> Code:
        """Its taxon, or the genus if that taxon is NCBI's stand-in for an unnamed species."""
        kb = self.mention.row.sheet.note.kb
        genus, _, epithet = name_key(kb.describe(self.code)).partition(" ")
        named = kb.named(genus) if epithet == "sp" else ()
        return Code(named[0].code.taxids) if named else self.code

    @cached_property
    def marker(self) -> Subject | None:
        """The marker that this mention is, if it is an enzyme ("KPC") or a strain name ("SARM")."""
        own = self.mention.tokens
        for marker in self.mention.row.subjects_between(own.start, own.start + 1):
            is_whole = marker.tokens.stop >= own.stop
            if marker.kind == Kind.MARKER and (marker.about.names_a_strain or is_whole):
                return marker
        return None

    @cached_property
    def is_enzyme(self) -> bool:
        """Whether it is an enzyme that stands for whatever bacterium carries it."""
        note, own = self.mention.row.sheet.note, self.mention.tokens
        if self.marker:
            return not self.marker.about.names_a_strain
        names = note.kb.named(note.key(Span(own.start, own.stop)))
        return any(name.kind.name == RESISTANCE for name in names)

    @cached_property
    def is_vague(self) -> bool:
        """Whether it names no specific organism, as with an enzyme or the word "cepa"."""
        return self.is_enzyme or all(map(self.mention.row.sheet.note.kb.is_broad, self.code.taxids))

    @cached_property
    def label(self) -> str | None:
        """The number or letter before it: "2. E. coli", "Germen 2: E. coli"."""
        mention, cell = self.mention, self.mention.cell
        if mention.row.is_prose:
            return None
        if any(tokens.start == cell.tokens.start for tokens in cell.find(_LABEL)[:1]):
            after = mention.tokens.start - cell.tokens.start
            if after == 1 or (after and cell.keys[1] in _AFTER_A_LABEL):
                return cell.keys[0].lstrip("0")
        several = sum(each.has_organism for each in mention.row.cells) > 1
        before = mention.row.cells[: cell.number][::-1][: 1 if several else None]
        labels = (label for c in (cell, *before) for label in labels_in(c, bare=c is not cell))
        return next(labels, None)

    @cached_property
    def footnote(self) -> str | None:
        """The footnote mark after the mention: "(a)", "*"."""
        return footnote_at(self.mention.cell, self.mention.tokens.stop)

    @property
    def first(self) -> "Isolate":
        """The first mention of this isolate."""
        return self.restates.first if self.restates else self

    @property
    def has_results(self) -> bool:
        """Whether it owns a finding that is not part of its own sentence or cell."""
        return any(finding.cell is not self.mention.cell for finding in self.findings)

    @property
    def stated(self) -> list[Finding]:
        """Its findings that have a value. A marker in its name always counts as present."""
        present = Susceptibility.RESISTANT
        own = (
            f._replace(value=present) if not f.is_of_a_drug and self.holds(f) else f
            for f in self.findings
        )
        return [finding for finding in own if finding.value]

    def holds(self, finding: Finding) -> bool:
        """Return whether the finding's words are part of this mention."""
        own, words = self.mention.tokens, finding.subject.tokens
        return own.start < words.stop and words.start < own.stop

    def is_among(self, taxa: Code) -> bool:
        return is_among(self.mention.row.sheet.note.kb, taxa, self.code)

    def can_have(self, finding: Finding) -> bool:
        about = finding.subject.about
        if finding.is_of_a_drug:
            return bool(about.is_antifungal == self.is_among(FUNGI))
        return self.is_vague or not about.rule.under or self.is_among(about.rule.under)


def most_specific(isolates: list[Isolate]) -> list[Isolate]:
    """Return the isolates, less any genus or group that is reported beside one of its species."""
    return [
        each
        for each in isolates
        if not any(other.clade != each.clade and other.is_among(each.clade) for other in isolates)
    ] or isolates


def footnote_at(cell: Cell, token: int) -> str | None:
    found = (tokens for tokens in cell.find(_FOOTNOTE) if tokens.start == token)
    return next(("".join(cell.row.sheet.keys[t.start : t.stop]) for t in found), None)


def labels_in(cell: Cell, *, bare: bool) -> list[str]:
    """Return the numbers or letters by which a cell refers to isolates: "Aislado 2", "G1".

    With `bare`, one that is all of the cell counts too.
    """
    sheet, labels = cell.row.sheet, []
    nouns = {tokens.stop for tokens in cell.find("organism_label")}
    alone = bare and sum(map(str.isalnum, cell.keys)) == 1
    for at, *_ in cell.find(_LABEL) if nouns or alone else ():
        start = at
        while (
            start not in nouns
            and start - 1 in cell.tokens
            and sheet.keys[start - 1] in _BEFORE_A_LABEL
        ):
            start -= 1
        # In "cepa a estudio" the letter is a word, and in "cepa E. coli" an initial.
        is_letter = sheet.note.tokens.texts[at].isupper() and not cell.row.subjects_between(
            at, at + 1
        )
        if alone or (start in nouns and (sheet.keys[at].isdigit() or is_letter)):
            labels.append(sheet.keys[at].lstrip("0"))
    return labels
