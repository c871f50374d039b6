"""The lexicon's source files, and their resolution against a dump. See docs/lexicon.md."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from operator import or_
from pathlib import Path

from taxalink.core import NO_CODE, Code, Language
from taxalink.core.tokens import name_key
from taxalink.kb.records import BUNDLED, LATIN_TOPICS, SPECIES, Inflected, Kind, Name
from taxalink.kb.store import Store
from taxalink.support.errors import TaxalinkError


def compile_lexicon(languages: Sequence[Language], kb: Store) -> list[Inflected]:
    """Resolve the languages' files against a full KB. One error lists every faulty line."""
    faults: list[str] = []
    resolve = cache(partial(_resolve, kb=kb))
    entries = [entry for each in languages for entry in _entries(each, resolve, faults)]
    if faults:
        raise TaxalinkError("\n".join(faults))
    latin = {keys[0]: name for name, keys in entries if name.kind.name in LATIN_TOPICS}
    lexicon = []
    for name, keys in sorted(entries, key=lambda entry: entry[0].kind.name):
        same = latin.get(keys[0], name)
        if same is name or same.code != name.code:
            lexicon.append((name, keys))
        elif keys[1:]:  # "salmonel·la" adds only its plural to "Salmonella"
            lexicon.append((name, keys[1:]))
    return lexicon


def sources(languages: Sequence[Language]) -> list[str]:
    """Return the text of the languages' files, to tell whether a compiled lexicon is current."""
    return [
        f"{language.code}/{path.name}\n{path.read_text('utf-8')}"
        for language in languages
        for path in (*_topics(language), *language.folder.glob("grammar.toml"))
    ]


def _entries(
    language: Language, resolve: Callable[[str], Code], faults: list[str]
) -> Iterator[Inflected]:
    grammar, written = language.grammar, set()
    for path, number, taxon, texts in _lines(language):
        place, kind = f"{path}, line {number}", Kind(path.stem, language.code, BUNDLED)
        try:
            code = reduce(or_, (resolve(part.strip()) for part in taxon.split("|")))
        except TaxalinkError as error:
            faults.append(f"{place}: {error}")
            continue
        for text in texts:
            for form in grammar.genders(text.removesuffix("?")):
                keys = [name_key(form)] if kind.name == SPECIES else grammar.keys(form)
                if keys[0] in written:
                    faults.append(f"{place}: '{form}' is already listed.")
                else:
                    written.add(keys[0])
                    yield Name(form, code, kind, ordinary=text.endswith("?")), keys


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
