"""A note's isolates: the bacteria and fungi that can own a result, and the mentions of each."""

from dataclasses import dataclass, field

from taxalink.clinical.context.reader import is_among
from taxalink.clinical.lab.findings import Finding
from taxalink.clinical.lab.sheet import Cell, Kind, Subject
from taxalink.clinical.lab.subjects import FUNGI
from taxalink.core import Code, Specimen, Status
from taxalink.core.context_rules import Cues
from taxalink.kb.records import RESISTANCE
from taxalink.matching.span import Span

_LABEL = Cues(r"(\d{1,2}|[a-h])(?! [·/^%x]| [-:] \d)")
_BEFORE_A_LABEL = frozenset((".", "#", "n", "no", "°", "("))


@dataclass(eq=False)
class Isolate:
    """One mention of a bacterium or a fungus."""

    mention: Subject
    found: bool
    """False if the note denies it."""
    status: Status | None
    specimen: Specimen | None
    section: object
    """The heading under which it is reported."""
    findings: list[Finding] = field(default_factory=list)
    restates: "Isolate | None" = None
    """An earlier mention of the same isolate."""

    def __post_init__(self) -> None:
        code, self._kb = self.mention.target.code, self.mention.row.sheet.note.kb
        assert code
        self.code = Code(code.taxids)
        markers = self.mention.cell.of(Kind.MARKER)
        self.marker = next(
            (
                m
                for m in markers
                if m.tokens.start == self.mention.tokens.start
                and (m.about.names_a_strain or m.tokens.stop + 2 >= self.mention.tokens.stop)
            ),
            None,
        )
        """The enzyme or the strain's name that is all of the mention, as in "KPC" or "SARM"."""
        note = self.mention.row.sheet.note
        names = note.kb.named(note.key(Span(self.mention.tokens.start, self.mention.tokens.stop)))
        is_enzyme = any(name.kind.name == RESISTANCE for name in names)
        is_enzyme |= bool(self.marker and not self.marker.about.names_a_strain)
        self.is_vague = is_enzyme or all(map(self._kb.is_broad, code.taxids))
        """Whether it is a word such as "cepa", or an enzyme that stands for its carrier."""
        self.label = _own_label(self.mention)

    @property
    def first(self) -> "Isolate":
        """The first mention of this isolate."""
        return self.restates or self

    def is_among(self, taxa: Code) -> bool:
        return is_among(self._kb, taxa, self.code)

    def can_have(self, finding: Finding) -> bool:
        about = finding.subject.about
        if finding.subject.kind == Kind.DRUG:
            return bool(about.is_antifungal == self.is_among(FUNGI))
        return self.is_vague or not about.rule.under or self.is_among(about.rule.under)


def labels_in(cell: Cell, *, bare: bool) -> list[str]:
    """Return the numbers or letters by which a cell refers to isolates: "Aislado 2", "G1".

    With `bare`, one that is all of the cell counts too.
    """
    keys = cell.row.sheet.keys
    nouns = {tokens.stop for tokens in cell.find("organism_label")}
    labels = []
    for at, *_ in cell.find(_LABEL) if nouns or bare else ():
        before = at
        while (
            before > cell.tokens.start
            and keys[before - 1] in _BEFORE_A_LABEL
            and before not in nouns
        ):
            before -= 1
        counted = keys[at].isdigit() or cell.row.sheet.note.tokens.texts[at].isupper()
        alone = bare and sum(map(str.isalnum, keys[cell.tokens.start : cell.tokens.stop])) == 1
        if alone or (counted and before in nouns):
            labels.append(keys[at].lstrip("0"))
    return labels


def _own_label(mention: Subject) -> str | None:
    """Return the number or letter before a mention: "2. E. coli", "Germen 2: E. coli"."""
    cell, keys = mention.cell, mention.row.sheet.keys
    if mention.row.is_prose:
        return None
    for at, *_ in cell.find(_LABEL)[:1]:
        leads = at < mention.tokens.start and not cell.words(stop=at)
        if (
            leads
            and not keys[cell.tokens.start : at]
            and (keys[at + 1] in ".):-" or at + 1 == mention.tokens.start)
        ):
            return keys[at].lstrip("0")
    cells = mention.row.cells[: mention.row.cells.index(cell)]
    several = sum(bool(each.subjects) for each in mention.row.cells) > 1
    for each in (cell, *reversed(cells[-1:] if several and len(cells) > 1 else cells)):
        if labels := labels_in(each, bare=each is not cell):
            return labels[0]
    return None
