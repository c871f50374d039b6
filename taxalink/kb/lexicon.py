"""The lexicon's source files, and their resolution against a dump. See docs/lexicon.md."""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from pathlib import Path

from taxalink.core import NO_CODE, Code, Language
from taxalink.core.tokens import name_key
from taxalink.errors import TaxalinkError
from taxalink.kb.records import BUNDLED, SPECIES, Inflected, Kind, Name
from taxalink.kb.store import Store


def compile_lexicon(language: Language, kb: Store) -> list[Inflected]:
    """Resolve a language's files against a full KB. One error lists every faulty line."""
    grammar = language.grammar
    written: dict[str, Name] = {}
    faults = []
    for path, number, taxon, texts in _lines(language):
        try:
            code = reduce(or_, (_resolve(part.strip(), kb) for part in taxon.split("|")))
        except TaxalinkError as error:
            faults.append(f"{path}, line {number}: {error}")
            continue
        kind = Kind(path.stem, language.code, BUNDLED)
        for text in texts:
            for form in grammar.genders(text.removesuffix("?")):
                name = Name(form, code, kind, ordinary=text.endswith("?"))
                if written.setdefault(name_key(form), name) is not name:
                    faults.append(f"{path}, line {number}: '{form}' is already listed.")
    if faults:
        raise TaxalinkError("\n".join(faults))
    return [
        (name, [key] if name.kind.name == SPECIES else grammar.keys(name.text))
        for key, name in written.items()
    ]


def sources(language: Language) -> list[str]:
    """The text of a language's files, for telling whether a compiled lexicon is current."""
    paths = [*_topics(language), *language.folder.glob("grammar.toml")]
    return [f"{path.name}\n{path.read_text('utf-8')}" for path in paths]


def _topics(language: Language) -> list[Path]:
    return sorted(language.folder.glob("lexicon/*.tsv"))


def _lines(language: Language) -> Iterator[tuple[Path, int, str, list[str]]]:
    for path in _topics(language):
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if line.strip() and not line.startswith("#"):
                taxon, _, texts = line.partition("\t")
                listed = [text.strip() for text in texts.split(";") if text.strip()]
                yield path, number, taxon, listed or [taxon.partition("<")[0].strip()]


def _resolve(part: str, kb: Store) -> Code:
    if part == "H":
        return Code(frozenset(), narrower=True)
    if part == str(NO_CODE):
        return NO_CODE
    text, _, hint = (side.strip() for side in part.partition("<"))
    named = [name for name in kb.named(name_key(text)) if not name.in_lexicon]
    lineages = {
        name.code: [taxon.name for taxon in kb.lineage(min(name.code.taxids))]
        for name in named
        if name.is_scientific and name.text == text
    }
    codes = [code for code, lineage in lineages.items() if not hint or hint in lineage]
    if not codes:
        instead = f" Is it '{kb.describe(named[0].code)}'?" if named else ""
        raise TaxalinkError(f"'{part}' is not a scientific name in this dump.{instead}")
    # A genus and a subgenus of the same name do not count as ambiguous.
    if not all(kb.is_under(code, codes[0]) for code in codes):
        options = "; ".join(" > ".join(lineages[code][-4:-1]) for code in codes)
        raise TaxalinkError(f"'{part}' is ambiguous. Add '< Ancestor' from one of: {options}.")
    return codes[0]
