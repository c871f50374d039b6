"""The criteria by which `find` selects mentions. The page of notes uses them too."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from taxalink.clinical.attributes import with_context
from taxalink.clinical.cohorts.clades import Clade, TermClade
from taxalink.core import (
    AXES,
    Assertion,
    Code,
    Document,
    Label,
    Mention,
    Resistance,
    Specimen,
    Status,
)
from taxalink.core.tokens import name_key
from taxalink.kb import CORE, NotInKbError, Store
from taxalink.kb.records import BACTERIA, RESISTANCE
from taxalink.kb.store import looks_like_a_term, per_kb
from taxalink.kb.taxonomy import Query
from taxalink.lexicon.note import Note
from taxalink.linker.search import search
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

ANY = "any"
_METALLO = {"NDM", "VIM", "IMP"}
CHOICES: dict[str, Sequence[str]] = {
    "assertion": list(Assertion),
    "status": list(Status),
    "resistance": list(Resistance),
    "specimen": list(Specimen),
    "impact": AXES,
}
HAS_OR_HAD: dict[str, Sequence[str]] = {
    "assertion": [Assertion.AFFIRMED],
    "status": [Status.PRESENT, Status.PAST],
}
"""The default criteria. They do not apply to impact, where a food counts even if not eaten."""


_FACETS: dict[str, Callable[[Mention], Sequence[str]]] = {
    "assertion": lambda m: [m.assertion or Assertion.AFFIRMED],
    "status": lambda m: [m.status or Status.PRESENT],
    "resistance": lambda m: m.resistance,
    "specimen": lambda m: [m.specimen, *m.other_specimens] if m.specimen else [],
    "impact": lambda m: m.impact,
}


def facets(mention: Mention) -> dict[str, Sequence[str]]:
    """Return the mention's values for each of the `CHOICES`."""
    return {name: of(mention) for name, of in _FACETS.items()}


def listed(
    mentions: Sequence[Mention], labels: Collection[Label] | None, *, taxa: bool
) -> Iterator[Mention]:
    """Yield a note's mentions with these labels, by default its organisms and their diagnoses.

    With `taxa` and no `labels`, yield the mentions of every label, for a taxon to filter.
    """
    # A linked custom label may duplicate a built-in mention, which is then listed only once.
    ours = {(m.start, m.end, m.code) for m in mentions if m.label.built_in and not labels}
    for m in mentions:
        if m.label.built_in or (m.start, m.end, m.code) not in ours:
            diagnosis = m.label == Label.DISEASE and m.code and m.code.taxids
            if m.label in labels if labels else taxa or diagnosis or m.label.is_organism:
                yield m


def enzymes_of(mention: Mention) -> list[str]:
    """Return a mention's enzymes and their families: KPC for KPC-3, MBL for metallo-enzymes."""
    names = {name for each in mention.enzymes for name in (each, each.partition("-")[0])}
    return sorted(names | ({"MBL"} if names & _METALLO else set()))


class Strain(NamedTuple):
    """What a name such as "SARM" or "KPC" stands for."""

    code: Code
    resistance: tuple[str, ...]
    susceptible: tuple[str, ...]
    enzymes: tuple[str, ...]

    def fits(self, mention: Mention) -> bool:
        return (
            set(self.resistance) <= set(mention.resistance)
            and set(self.susceptible) <= set(mention.susceptible)
            and set(self.enzymes) <= set(enzymes_of(mention))
        )


@dataclass(frozen=True)
class Taxon:
    clade: Clade | TermClade
    strain: Strain | None = None

    def has(self, mention: Mention) -> bool:
        return (not self.strain or self.strain.fits(mention)) and self.clade.has(mention)


@dataclass(frozen=True)
class Criteria:
    taxa: Sequence[Taxon]
    asked: dict[str, Sequence[str]]
    """For each of the `CHOICES` that was given, the values that a mention may have."""
    labels: Collection[Label] | None = None

    @classmethod
    def of(
        cls,
        kb: Store,
        under: Iterable[Query] = (),
        labels: Collection[Label] | None = None,
        **given: Iterable[str],
    ) -> Self:
        asked = {name: _chosen(name, values) for name, values in given.items()}
        taxa: list[Taxon] = []
        for query in under:
            concept = kb.term(query, labels)
            taxa += [Taxon(TermClade(kb, concept))] if concept else taxa_called(kb, query)
        return cls(taxa, {name: values for name, values in asked.items() if values}, labels)

    @property
    def defaults(self) -> dict[str, Sequence[str]]:
        """The default criteria that the user has not overridden."""
        unasked = {name: values for name, values in HAS_OR_HAD.items() if name not in self.asked}
        return {} if "impact" in self.asked else unasked


def unmet(mention: Mention, wanted: dict[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Return the mention's values for each facet in which it has none of the wanted values."""
    return {
        name: own
        for name, values in wanted.items()
        if set(own := _FACETS[name](mention)).isdisjoint(values)
    }


def taxa_called(kb: Store, taxon: Query) -> list[Taxon]:
    """Return NCBI's taxon of this name, and the one that the lexicon gives its mentions."""
    query = taxon if isinstance(taxon, str) else str(kb[taxon])
    if looks_like_a_term(query) and query not in kb:
        raise kb.no_such_name(query)
    if strain := strain_called(kb, query):
        has = [*strain.resistance, *strain.enzymes, *(f"no {kind}" for kind in strain.susceptible)]
        log.info("%r is %s, with resistance: %s.", query, kb.describe(strain.code), ", ".join(has))
        return [Taxon(Clade(kb, strain.code), strain)]
    try:
        code = kb.resolve(query)
    except NotInKbError:
        if not kb.is_core and not kb.is_removed(name_key(query)):
            with suppress(NotInKbError):  # the core may have a group that NCBI has dropped
                return [Taxon(Clade(kb, type(kb)(CORE, kb.language).resolve(query)))]
        raise
    if code.narrower:
        log.warning("NCBI has no %r: only mentions with the exact code %s are found.", query, code)
    elif name_key(kb.describe(code)) != name_key(query) and not Code.is_valid(query):
        log.info("%r is %s.", query, kb.describe(code))
    named = kb.named(key := name_key(query)) or kb.everywhere.named(key)
    ours = [name.code for name in named[:1] if name.in_lexicon]
    return [Taxon(Clade(kb, each)) for each in dict.fromkeys([code, *map(kb.current, ours)])]


@per_kb
def read_alone(
    kb: Store, text: str, code: Code | None, after: str = "", before: str = ""
) -> Mention:
    """Return a mention of the text, with the attributes that it has with no more context."""
    whole = Mention(len(before), len(before + text), Label.SPECIES, text, code)
    if not name_key(text):
        return whole
    return with_context(Note(Document("", before + text + after), kb), [whole], rules_alone=True)[0]


def strain_called(kb: Store, query: str) -> Strain | None:
    """Return the strain that a query names, if any. Raise an error if it says more than that."""
    own, *others = kb.in_each_language()
    if Code.is_valid(query) or own.named(name_key(query)):
        return _strain_in_language(own, query)
    for each in (own, *others):
        with suppress(TaxalinkError):
            if strain := _strain_in_language(each, query):
                return strain
    return _strain_in_language(own, query)  # raises if the query is more than a name


def _strain_in_language(kb: Store, query: str) -> Strain | None:
    key, rules = name_key(query), kb.language.context
    # An enzyme alone stands for any bacterium that carries it.
    listed_enzyme = any(name.kind.name == RESISTANCE for name in kb.named(key))
    if listed_enzyme or any(r.cues.fills(key) for r in (*rules["enzyme"], *rules["mechanism"])):
        code, guessed = BACTERIA, False
    elif (
        not Code.is_valid(query) and (hits := search(kb, query, limit=1)) and hits[0].code.narrower
    ):
        code, guessed = replace(hits[0].code, narrower=False), hits[0].match == "linked"
    else:
        return None
    read = read_alone(kb, query, code)
    kinds = len(read.resistance) + len(read.susceptible)
    sampled = guessed and any(rule.cues.spans(f" {key}") for rule in rules["specimen"])
    if kinds == 1 and code.taxid and not (read.enzymes[1:] or sampled):
        return Strain(code, read.resistance, read.susceptible, read.enzymes)
    if kinds or guessed:
        raise TaxalinkError(
            f"{query!r} is too complex: --under takes one taxon, with at most one resistance. "
            f"Repeat --under, or add --specimen or --resistance {', '.join(Resistance)}."
        )
    return None


def _chosen(facet: str, given: Iterable[str]) -> Sequence[str]:
    known = {choice.lower(): choice for choice in (*CHOICES[facet], ANY)}
    typed = [part.strip().lower() for value in given for part in str(value).split(",")]
    if not set(typed) <= known.keys():
        raise TaxalinkError(f"--{facet} takes: {', '.join(known.values())}.")
    return CHOICES[facet] if ANY in typed else [known[choice] for choice in typed]
