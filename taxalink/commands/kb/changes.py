"""The `kb` commands that write."""

import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, BinaryIO, cast

import typer

from taxalink.clinical.cohorts.criteria import strain_called
from taxalink.clinical.lab import drugs
from taxalink.commands.kb.answers import LabelOption, read_queries, warn_if_core
from taxalink.commands.kb.terms import TermAnswers
from taxalink.commands.options import KbOption
from taxalink.commands.terminal import say
from taxalink.core import Code, Resistance
from taxalink.core.tokens import name_key
from taxalink.kb import CORE, Editor, Store
from taxalink.kb.edits import checked_code, clean_name
from taxalink.kb.name_lists import ListFormat, export_names, import_names
from taxalink.kb.records import DIAGNOSES, OWN_TOPIC, USER, Name
from taxalink.kb.renewal import user_kb
from taxalink.kb.strains import StrainTraits
from taxalink.kb.taxdump import NCBI_URL
from taxalink.languages import DEFAULT
from taxalink.pipeline.guards import protect
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing


class ExportFormat(StrEnum):
    GRAPHML = "graphml"
    NEWICK = "newick"
    TSV = "tsv"


_BY_EXTENSION = {f".{chosen}": chosen for chosen in ExportFormat} | dict.fromkeys(
    (".nwk", ".nw", ".tre", ".tree"), ExportFormat.NEWICK
)


def build(
    taxdump: Annotated[
        Path | None, typer.Option(help="NCBI's dump: a tar archive or its folder.")
    ] = None,
    url: Annotated[
        str, typer.Option(envvar="TAXALINK_TAXDUMP_URL", help="Without --taxdump, download this.")
    ] = NCBI_URL,
    kb: Annotated[Path | None, typer.Option(help="Write here, and leave the default KB.")] = None,
) -> None:
    """Load all of NCBI Taxonomy and the bundled lexicons. Your edits are kept.

    Example: taxalink kb build --taxdump taxdump.tar.gz
    """
    from taxalink.kb import build as building  # and with it SQLAlchemy

    if kb is None:
        kb = user_kb()
        kb.parent.mkdir(parents=True, exist_ok=True)
    building.build(taxdump, kb, url=url)
    say(f"Wrote {kb}")


def load(
    file: Annotated[
        Path,
        typer.Argument(
            help="OBO, or a table of code, name, parent and synonyms; or 'antimicrobials'."
        ),
    ],
    label: Annotated[str, typer.Option(help="The label of its mentions, such as DRUG.")],
    kb: KbOption = None,
) -> None:
    """Load a terminology for a label, or update it. Your own names are kept.

    Example: taxalink kb load antimicrobials --label DRUG
    """
    bundled = str(file) == "antimicrobials" and not file.is_file()
    with _started(kb) as path, _editing(path) as editor:
        before = editor.terms(label).terminology.info()["concepts"]
        editor.load(drugs.TABLE if bundled else file, label)
        terminology = editor.terms(label).terminology
        counts = terminology.info()
        lost = sum(not terminology.find(n.code) for n in terminology.names(USER) if n.code)
    say(f"Loaded {terminology.label}: {counts['concepts']} concepts, {counts['names']} names.")
    if before:
        say(f"They replace the {before} concepts that it had.")
    if lost:
        say(f"Of your own names, {lost} have a code that it lacks. 'kb export' lists them.")


def unload(
    label: Annotated[str, typer.Argument(help="The label whose terminology goes.")],
    kb: KbOption = None,
) -> None:
    """Take a terminology out. Your own names for it come back if you load it again.

    Example: taxalink kb unload DRUG
    """
    with _editing(kb) as editor:
        (terms := editor.terms(label)).unload()
    say(f"Unloaded {terms.label}.")


def add(
    name: Annotated[str, typer.Argument(help="In the singular. Plurals come by rule.")],
    code: Annotated[
        str | None,
        typer.Argument(
            help="A code, or a name that the KB has. SARM or the like gives its resistance."
        ),
    ] = None,
    ordinary: Annotated[
        bool, typer.Option("--ordinary", help="It is an ordinary word too, and needs context.")
    ] = False,
    diagnosis: Annotated[
        bool, typer.Option("--diagnosis", help="It is a disease that this taxon causes.")
    ] = False,
    language: Annotated[
        str | None, typer.Option(help="The name's language, for its plurals. Default: every one.")
    ] = None,
    label: LabelOption = None,
    kb: KbOption = None,
) -> None:
    """Add a name of your own. It overrules any other meaning of that name.

    Example: taxalink kb add michino "Felis catus"
    """
    with _editing(kb) as editor:
        language = language and language.strip().lower()
        name = clean_name(name)  # first, since its error explains swapped arguments
        if not code:
            if not label:
                raise TaxalinkError("give the name's code, or a label of your own with --label.")
            (terms := editor.terms(label)).add(name, None, ordinary=ordinary, language=language)
            return say(f"Added {name!r} to {terms.label}, with no code ({USER})")
        if concept := TermAnswers(editor.kb, label).concept(code):
            editor.terms(concept.label).add(name, concept, ordinary=ordinary, language=language)
            return say(f"Added {name!r} for {concept}, {editor.kb.describe(concept)} ({USER})")
        taxon, topic = typed_taxon(cast(KnowledgeBase, editor.kb), code, diagnosis=diagnosis)
        added = editor.add(name, taxon, ordinary=ordinary, topic=topic, language=language)
        first, *others = editor.kb.in_language(language).look_up(name_key(name))
        lines = [f"{'Added' if added else 'Already there:'} {_summary(editor.kb, first)}"]
        lines += [f"It overrules {_summary(editor.kb, n)}" for n in others if n.code != first.code]
    say("\n".join(lines))


def typed_taxon(kb: KnowledgeBase, typed: str, *, diagnosis: bool = False) -> tuple[Code, str]:
    """Return the code and topic of a new name, from the taxon or strain that the user typed."""
    if typed[:1].isdigit():
        kb.resolve(typed)  # to log a merged id
    strain = None if diagnosis else strain_called(kb, typed)
    if strain and strain.resistance:
        traits = StrainTraits(tuple(map(Resistance, strain.resistance)), strain.enzymes)
        return strain.code.narrowed(), traits.topic
    return checked_code(kb, typed), DIAGNOSES if diagnosis else OWN_TOPIC


def remove(
    name: Annotated[str, typer.Argument(help="One of your names, or of ours.")],
    code: Annotated[str | None, typer.Argument(help="Only this meaning.")] = None,
    label: LabelOption = None,
    kb: KbOption = None,
) -> None:
    """Remove a name. It stays out of later builds and upgrades.

    Example: taxalink kb remove tabaco
    """
    with _editing(kb) as editor:
        owners = (each for each, its in editor.kb.vocabularies.items() if its.named(name))
        if label := label or (None if name in editor.kb else next(owners, None)):
            terms = editor.terms(label)
            gone = terms.remove(name, terms.terminology.resolve(code) if code else None)[0]
            return say(f"Removed {gone.text!r} from {label.upper()} ({gone.source})")
        lines = [f"Removed {_summary(editor.kb, each)}" for each in editor.remove(name, code)]
        left = editor.kb.everywhere.look_up(name_key(name))
        lines += [f"There remains {_summary(editor.kb, other)}" for other in left]
    say("\n".join(lines))


def import_list(
    file: Annotated[Path, typer.Argument(help="A TSV, CSV or xlsx file, or a dictionary.")],
    chosen: Annotated[
        ListFormat | None, typer.Option("--format", help="Default: by the file's name.")
    ] = None,
    prefer: Annotated[
        bool, typer.Option("--prefer", help="Let these names overrule others, as 'add' does.")
    ] = False,
    language: Annotated[str, typer.Option(help="Of the rows that give none.")] = DEFAULT,
    kb: KbOption = None,
) -> None:
    """Add a list of names, in one transaction. Each row that is rejected is reported.

    Example: taxalink kb import names.csv
    """
    with _editing(kb) as editor:
        result = import_names(
            editor, file, chosen, prefer=prefer, language=language.strip().lower()
        )
        for message in result.rejected:
            say(message)
        if not (result.added or result.removed or result.rejections or result.known):
            raise TaxalinkError(f"{file}: no row could be imported. Check its columns and codes.")
    say(
        f"Added {result.added}, already there {result.known}, rejected {len(result.rejected)}."
        + f" Repeated {result.removed} removals." * bool(result.removed)
        + f" Repeated {result.rejections} of a review's rejections." * bool(result.rejections)
    )
    if result.ordinary:
        say(
            f"Of those added, {result.ordinary} are ordinary words, and need context in a note. "
            "An 'ordinary' column sets that."
        )
    if result.second:
        say(
            f"Of those added, {result.second} keep an earlier meaning first. --prefer overrules it."
        )


def export(
    taxa: Annotated[
        list[str] | None,
        typer.Argument(
            help="One for its subtree, several (or - for stdin) for the tree that joins them."
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: stdout.")] = None,
    chosen: Annotated[
        ExportFormat | None, typer.Option("--format", help="Default: by extension, or Newick.")
    ] = None,
    depth: Annotated[int | None, typer.Option(min=0, help="The levels of a subtree.")] = None,
    label: LabelOption = None,
    kb: KbOption = None,
) -> None:
    """Write a tree as GraphML or Newick; with no taxon, your edits as TSV.

    Example: taxalink kb export Plasmodium -o plasmodium.graphml
    """
    store = KnowledgeBase(kb)
    if output and not chosen and not (chosen := _BY_EXTENSION.get(output.suffix.lower())):
        raise TaxalinkError(f"{output}: unknown extension. Use .graphml, .nwk or .tsv.")
    if output:
        protect(output, None)
    chosen = chosen or (ExportFormat.NEWICK if taxa else ExportFormat.TSV)
    if chosen == ExportFormat.TSV:
        if taxa:
            raise TaxalinkError("TSV holds your names, and no tree. Use .graphml or .nwk for taxa.")
        names = io.StringIO()
        export_names(store, names)
        with _opened(output) as file:
            file.write(names.getvalue().encode())
        return
    from taxalink.kb import graph

    if not (queries := read_queries(taxa)):
        raise TaxalinkError("no taxon. Give one for its subtree, or several to join.")
    if concept := TermAnswers(store, label).concept(queries[0]):
        terminology = store.terminology(concept.label)
        tree = graph.term_graph(terminology, list(map(terminology.resolve, queries)), depth)
    elif len(codes := list(map(store.resolve, queries))) > 1:
        tree = graph.joining_tree(store, codes)
    else:
        warn_if_core(store)
        tree = graph.subtree(store, codes[0], depth)
    with _opened(output) as file:
        (graph.write_graphml if chosen == ExportFormat.GRAPHML else graph.write_newick)(tree, file)


@contextmanager
def _started(kb: Path | None) -> Iterator[Path | None]:
    """Yield a KB's path. If there is no such file, a block that succeeds makes it from the core."""
    if kb is None or kb.exists():
        yield kb
        return
    with replacing(kb) as draft:
        yield shutil.copyfile(CORE, draft)
    say(f"Started {kb} from the core KB.")


def _editing(kb: Path | None) -> AbstractContextManager[Editor]:
    from taxalink.pipeline.editing import editing  # and with it SQLAlchemy

    return editing(kb)


@contextmanager
def _opened(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
    else:
        with replacing(path) as draft, draft.open("wb") as file:
            yield file


def _summary(kb: Store, name: Name) -> str:
    return f"{name.text!r} for {name.code}, {kb.describe(name.code)} ({name.kind.source})"
