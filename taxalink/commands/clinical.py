"""`taxalink impact` and `find`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from taxalink.batch import Run
from taxalink.clinical import cohort
from taxalink.commands.kb import KbOption
from taxalink.commands.kb.answers import resolve
from taxalink.commands.notes import finish
from taxalink.commands.options import (
    FormatOption,
    IdColumn,
    Inputs,
    JobsOption,
    LfsOption,
    ModelOption,
    OutputOption,
    QuotesOption,
    SheetOption,
    TextColumn,
)
from taxalink.commands.output import Format, Output
from taxalink.corpus import Assertion, Code, Document, Label
from taxalink.corpus.columns import Layout
from taxalink.corpus.impact import AXES, impact_rows, write_impact_jsonl, write_impact_tsv
from taxalink.corpus.jsonl import read_documents
from taxalink.corpus.submission import read_entries, with_entries
from taxalink.corpus.table import read_table
from taxalink.corpus.texts import Notes
from taxalink.corpus.tokens import name_key
from taxalink.errors import TaxalinkError
from taxalink.kb import CORE, NotInKbError
from taxalink.knowledge_base import KnowledgeBase
from taxalink.spreadsheet import write_csv
from taxalink.terminal import JsonFlag, print_json, print_rows, print_table, say


def impact(
    inputs: Inputs,
    output: OutputOption = None,
    chosen: FormatOption = None,
    model: ModelOption = None,
    kb: KbOption = None,
    lfs: LfsOption = None,
    jobs: JobsOption = 1,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: SheetOption = None,
    quotes: QuotesOption = None,
) -> None:
    """Say of each note whether it has a pet, an animal injury, a food or a hospital infection.

    Example: taxalink impact notes/ -o impact.tsv
    """
    notes = Notes(inputs, Layout(sheet, quotes, text_column, id_column))
    out = Output.choose(
        output, chosen, notes, (model, lfs), (Format.TSV, Format.JSONL, Format.CSV, Format.TABLE)
    )

    def write(documents: Iterable[Document], drafts: Path | None) -> None:
        with out.text(drafts) as file:
            if out.format == Format.TSV:
                write_impact_tsv(documents, file)
            elif out.format == Format.JSONL:
                write_impact_jsonl(documents, file)
            elif out.format == Format.CSV:
                write_csv(impact_rows(documents), file)
            else:
                headings, *rows = impact_rows(documents)
                print_table(headings, rows, file)

    run = Run(notes, (model, kb, lfs), jobs)
    run.write(write, out.path)
    finish(notes)


def find(
    results: Annotated[Path, typer.Argument(help="The .jsonl that 'annotate' wrote.")],
    under: Annotated[
        list[str] | None, typer.Option(help="A name, id or code; any of several. Default: all.")
    ] = None,
    assertion: Annotated[
        list[str] | None,
        typer.Option(help="affirmed, uncertain, negated or any. Default: the first two."),
    ] = None,
    axes: Annotated[
        list[str] | None, typer.Option("--impact", help="Pet, AnimalInjury, Food or Nosocomial.")
    ] = None,
    rank: Annotated[str | None, typer.Option(help="Count by taxon at this rank.")] = None,
    by_note: Annotated[bool, typer.Option("--notes", help="One row for each note.")] = False,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Search annotated notes by taxonomy. Negated mentions are left out unless asked for.

    Example: taxalink find mentions.jsonl --under Mycobacterium --notes
    """
    store = KnowledgeBase(kb)
    if rank and (by_note or rank.lower() not in store.ranks()):
        raise TaxalinkError(f"give --rank without --notes, and one of: {', '.join(store.ranks())}.")
    asked = _chosen("--assertion", assertion, (*Assertion, "any"))
    wanted = _chosen("--impact", axes, AXES)
    # Each axis has its own rule on negation: a food counts even if it was not eaten.
    everything = "any" in asked or (wanted and not asked)
    assertions = (
        list(Assertion) if everything else list(map(Assertion, asked)) or cohort.NOT_NEGATED
    )
    documents = _read(results)
    organisms = [m for note in documents for m in note.mentions if m.label == Label.SPECIES]
    if any(m.assertion is None for m in organisms) and ("any" not in asked or wanted):
        raise TaxalinkError(
            f"{results}: this has no assertions or impact, so negated mentions would count. "
            "Run 'annotate -o FILE.jsonl', or give '--assertion any' and no --impact."
        )
    clades = [cohort.Clade(store, code) for taxon in under or () for code in _taxa(store, taxon)]
    ids = {taxid for m in organisms if m.code for taxid in m.code.taxids}
    if (clades or rank) and (
        lacking := sorted(taxid for taxid in ids if not store.drift.lineage(taxid))
    ):
        say(f"This KB lacks {len(lacking)} of the ids, such as {lacking[0]}: run kb build.")
    found = list(cohort.find(documents, clades, assertions, wanted))
    rows: list[tuple[object, ...]]
    if rank:
        columns: tuple[str, ...] = ("code", "taxon", "notes", "mentions")
        rows = [
            (str(code), store.describe(code), notes, mentions)
            for code, notes, mentions in cohort.counts(store, found, rank.lower(), clades)
        ]
    elif by_note:
        columns, taxa = ("filename", "mentions", "taxa"), dict[str, list[str]]()
        for note, m in found:
            taxa.setdefault(note.name, []).append(store.describe(m.code) if m.code else "")
        rows = [
            (name, len(each), "; ".join(sorted(set(each) - {""}))) for name, each in taxa.items()
        ]
    else:
        columns = ("filename", "start", "end", "text", "code", "taxon", "assertion", "impact")
        rows = [
            (
                note.name,
                m.start,
                m.end,
                m.text,
                str(m.code),
                m.code and store.describe(m.code),
                m.assertion,
                "+".join(m.impact),
            )
            for note, m in found
        ]
    if as_json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        print_rows(columns, rows, header=True)


def _taxa(kb: KnowledgeBase, query: str) -> list[Code]:
    """NCBI's taxon of that name, and the one by which the lexicon codes its mentions."""
    try:
        code = resolve(kb, query)
    except NotInKbError:
        if not kb.is_core and not kb.is_removed(name_key(query)):
            with suppress(NotInKbError):  # a group that NCBI has since dropped is still the core's
                return [resolve(KnowledgeBase(CORE), query)]
        raise
    if code.narrower:
        say(f"NCBI has no {query!r}: this finds mentions with the code {code}, and no members.")
    elif name_key(kb.describe(code)) != name_key(query) and not Code.is_valid(query):
        say(f"{query!r} is {kb.describe(code)}.")
    ours = [name.code for name in kb.named(name_key(query))[:1] if name.in_lexicon]
    return list(dict.fromkeys([code, *map(kb.current, ours)]))


def _read(path: Path) -> list[Document]:
    if path.suffix.lower() in (".jsonl", ".json"):
        return read_documents(path)
    entries = read_entries(read_table(path), strict_codes=True)
    names = dict.fromkeys(entry.filename for entry in entries)
    return with_entries((Document(name, "") for name in names), entries)


def _chosen(option: str, given: list[str] | None, allowed: tuple[str, ...]) -> list[str]:
    known = {choice.lower(): choice for choice in allowed}
    typed = [part.strip().lower() for value in given or () for part in value.split(",")]
    if not set(typed) <= known.keys():
        raise TaxalinkError(f"{option} takes: {', '.join(allowed)}.")
    return [known[choice] for choice in typed]
