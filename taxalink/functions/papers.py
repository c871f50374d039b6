"""Research papers, which may be about any organism, and are full of genes and authors."""

import re
from collections.abc import Iterator
from itertools import islice

from taxalink.core import HOMO_SAPIENS, Code, zipf
from taxalink.core.abbreviations import abbreviates
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.functions import genre, shortened, spelling, words
from taxalink.kb import Name, Store
from taxalink.kb.records import INVISIBLE_TOPICS, NOT_NAMES, VIRUSES
from taxalink.kb.store import per_kb
from taxalink.labeling.function import labeling_function, triggered_by
from taxalink.labeling.latin import scientific_name
from taxalink.lexicon.matching import MOST_WORDS, runs
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_SEQUENCES = (12908, 28384)  # NCBI's metagenomes, vectors and constructs
_ACRONYM_CLASSES = ("acronym", "genbank acronym")
_DEFINED = re.compile(r"\s*[(\[]([A-Z][A-Za-z\d]*(?:[-.][A-Za-z\d]+)?)[)\];,]")
_ABBREVIATION_LENGTHS = range(2, 13)


@triggered_by(genre.is_paper)
@labeling_function("SPECIES")
def ncbi_name(doc: Note, kb: Store) -> Iterator[Span]:
    """In a paper, NCBI's common names and strains: 'zebra finch', 'Escherichia coli K-12'."""
    genera = {doc.keys[species.start] for species in doc.found(scientific_name)}
    for hit in _ncbi_hits(doc):
        assert hit.name
        if hit.name.kind.language:
            if len(hit) > 1 or _is_rare_word(doc, hit):
                yield hit
        elif _is_written_as(doc, hit, hit.name):
            if len(hit) > 1:
                yield from [hit] if _is_species(kb, hit.name.code) else ()
            elif doc.key(hit) in genera or doc.cues["model_name"].fills(doc.key(hit)):
                yield genre.as_meant(doc, hit)
    yield from _plurals(doc, kb)
    yield from _strains(doc, kb)


@triggered_by(genre.is_paper)
@labeling_function("SPECIES")
def ncbi_acronym(doc: Note, kb: Store) -> Iterator[Span]:
    """In a paper on viruses, their acronyms, unless it gives one another meaning: 'TYLCV'."""
    listed = doc.names("viruses")
    hits = [
        hit
        for hit in [
            *_ncbi_hits(doc, acronym=True),
            *(hit for hit in listed if hit.name and hit.name.ordinary),
        ]
        if hit.name and doc.text(hit) == hit.name.text and words.ACRONYM.match(hit.name.text)
        if len(hit.name.text) > 2 and doc.grammar.frequency(hit.name.text) < zipf.COMMON
    ]
    if not (hits and any(doc.find(doc.cues["virology"]))):
        return
    defined = {doc.text(span) for span in doc.found(paper_abbreviation)}
    for hit in hits:
        if doc.before(hit, r"\(") and doc.after(hit, r"\)"):
            virus = doc.near(hit, doc.cues["virology"], back=4, ahead=0)
            defined.update(() if virus else [doc.text(hit)])
    for hit in hits:
        if doc.text(hit) not in defined and hit.code and kb.is_under(hit.code, VIRUSES):
            yield hit


@triggered_by(genre.is_paper)
@labeling_function("SPECIES")
def paper_abbreviation(doc: Note, kb: Store) -> Iterator[Span]:
    """What a paper defines, in any form: 'Xanthomonas oryzae (Xoo)', '(PCV-2; Circoviridae)'."""
    sources = (
        *(scientific_name, shortened.abbreviated_genus),
        *(words.common_name, words.virus_name, ncbi_name),
    )
    text, meanings = doc.document.text, dict[str, Code]()
    for name in longest(span for function in sources for span in doc.found(function)):
        defined = _DEFINED.match(text, doc.offsets(name)[1])
        if defined and name.code and len(name) > 1 and _abbreviates(doc, defined[1], name):
            meanings.setdefault(defined[1], name.code)
    if meanings:
        forms = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
        for use in re.finditer(rf"\b({forms})s?\b", text):
            yield doc.span(*use.span()).coded(meanings[use[1]])


@triggered_by(genre.is_paper)
@labeling_function("SPECIES")
def word_in_paper(doc: Note, kb: Store) -> Iterator[Span]:
    """In a paper, a plant or an animal needs no cue: 'corn', 'salmon'."""
    for hit in doc.found(words.organism_names):
        if hit.name and hit.name.ordinary and hit.name.text.islower():
            visible = hit.name.kind.name not in INVISIBLE_TOPICS
            if visible and _is_uncapitalised(doc, hit):
                yield from () if doc.cues["everyday_word"].fills(doc.key(hit)) else [hit]


@triggered_by(genre.is_paper)
@labeling_function("SPECIES", trusted=True)
def author_or_gene(doc: Note, kb: Store) -> Iterator[Span]:
    """A veto in papers on authors, symbols and tools: 'Rice 1996', 'FunCat', 'cloning vector'."""
    for hit in longest([*doc.names(), *doc.found(ncbi_name)]):
        if not (hit.name and hit.code) or hit.code == HOMO_SAPIENS:
            continue
        if (
            _is_author(doc, hit, hit.name)
            or (len(hit) == 1 and _is_inside_a_symbol(doc, hit))
            or (not hit.name.in_lexicon and _is_sequence(kb, hit.code))
        ):
            yield hit.veto()
    yield from (
        Span(span.stop - 1, span.stop, vetoes=True) for span in doc.find(doc.cues["no_organism"])
    )


def _ncbi_hits(doc: Note, acronym: bool = False) -> list[Span]:
    """Return the matches whose likeliest meaning is an NCBI name: its acronyms, or its others."""
    return [
        hit
        for hit in doc.found(words.first_meanings)
        if hit.name and not hit.name.in_lexicon and hit.name.kind.name not in NOT_NAMES
        if (hit.name.kind.name in _ACRONYM_CLASSES) == acronym
        if hit.code and hit.code != HOMO_SAPIENS and not _is_sequence(doc.kb, hit.code)
    ]


def _plurals(doc: Note, kb: Store) -> Iterator[Span]:
    """Yield the plurals of NCBI's common names, which it lists in the singular: "zebra finches"."""
    for at in doc.positions(lambda word: word.endswith("s") and word.islower()):
        first = max(doc.cell_at(at).start, at - 3)
        for start in range(first, at + 1):
            span = Span(start, at + 1)
            if not all(key.isalpha() or key == "-" for key in doc.keys[start:at]):
                continue
            *modifiers, head = doc.key(span).split()
            if not doc.keys[start].isalpha() or (modifiers and not kb.continues(modifiers[0])):
                continue
            for singular in (head[:-1], head[:-2], f"{head[:-3]}y"):
                key = " ".join([*modifiers, singular])
                names = kb.named(key) if head in doc.grammar.plurals(singular) else ()
                if names and names[0].kind.language and not names[0].in_lexicon:
                    rare = doc.grammar.frequency(singular) < zipf.ORDINARY
                    if modifiers or (rare and _is_rare_word(doc, span)):
                        yield span.coded(names[0].code)


def _strains(doc: Note, kb: Store) -> Iterator[Span]:
    """Yield strains whose full stop defeats look-up: "E. coli K-12", "Nostoc sp. PCC 7120"."""
    for head in [*doc.found(shortened.abbreviated_genus), *doc.found(spelling.genus_spp)]:
        key = name_key(kb.describe(head.code)) if head.code else ""
        end = doc.cell_at(head.stop - 1).stop
        keys = [key, *doc.keys[head.stop : min(end, head.stop + MOST_WORDS)]]
        if keys[1:2] == ["."] and key.endswith(" sp"):
            keys[1] = "-"
        for longer, length in islice(runs(keys, 0, len(keys), kb.continues), 1, None):
            span = Span(head.start, head.stop + length - 1)
            for name in kb.named(longer)[:1]:
                last = doc.tokens.texts[span.stop - 1]
                if name.kind.name not in NOT_NAMES and name.text.endswith(last) and last != "A":
                    yield span.coded(name.code)


def _is_rare_word(doc: Note, word: Span) -> bool:
    key = doc.keys[word.start]
    rare = len(key) > 4 and doc.grammar.frequency(key) < zipf.COMMON
    return rare and _is_uncapitalised(doc, word)


def _is_uncapitalised(doc: Note, hit: Span) -> bool:
    word = doc.tokens.texts[hit.start]
    return word.islower() or (word.istitle() and doc.starts_sentence(hit))


def _is_written_as(doc: Note, hit: Span, name: Name) -> bool:
    """Return whether the hit is spelt as a capitalised name. "marine bacterium" only describes."""
    return name.text[0].isupper() and doc.text(hit) == name.text


def _abbreviates(doc: Note, short: str, name: Span) -> bool:
    # "At" is a word, and "Aves" a taxon.
    word = short.isalpha() and short.istitle()
    word = word and (len(short) > 3 or doc.grammar.frequency(short) > zipf.CLIPPED_GENUS)
    if word or len(short) not in _ABBREVIATION_LENGTHS:
        return False
    letters = "".join(filter(str.isalpha, short))
    return abbreviates(letters, doc.keys[name.start : name.stop])


def _is_author(doc: Note, hit: Span, name: Name) -> bool:
    common = len(hit) == 1 and name.text.islower() and doc.text(hit).istitle()
    proper = name.ordinary and not doc.starts_sentence(hit)
    return common and bool(proper or doc.after(hit, doc.cues["after_an_author"]))


def _is_inside_a_symbol(doc: Note, word: Span) -> bool:
    """Return whether a letter or a digit comes straight before the word."""
    start = doc.offsets(word)[0]
    return doc.document.text[max(0, start - 1) : start].isalnum()


@per_kb
def _is_species(kb: Store, code: Code) -> bool:
    """Return whether the code is a species, or a taxon within one."""
    known = code.taxid and kb.find(code.taxid)
    return bool(known and any(taxon.rank == "species" for taxon in kb.lineage(known.taxid)))


@per_kb
def _is_sequence(kb: Store, code: Code) -> bool:
    return any(kb.find(root) and kb.is_under(code, Code.of(root)) for root in _SEQUENCES)
