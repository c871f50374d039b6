"""The commands as Python functions, which return their results and print nothing."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from enum import StrEnum
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, Unpack

from taxalink.core import BUILT_IN_LABELS, Document, Language
from taxalink.core.labels import chosen_labels
from taxalink.core.tokens import name_key
from taxalink.formats.inputs import NoteSource, TableKeywords, as_list, opening_notes, reading_notes
from taxalink.formats.lists import Documents, Records, Rows
from taxalink.formats.notes import Notes
from taxalink.formats.record import RecordLayout
from taxalink.kb.taxonomy import Query
from taxalink.labeling.function_set import Functions, load_functions
from taxalink.labeling.label_models import LabelModel, get_label_model
from taxalink.linker.ranker import Ranker
from taxalink.models.folder import PARTS, read_stages
from taxalink.pipeline.annotating import KbSource, LabelNames, assemble
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model import load_model
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import OPEN, check_target
from taxalink.support.progress import progress

if TYPE_CHECKING:
    from taxalink.clinical.cohorts.conditions import Where
    from taxalink.formats.reading import MentionSource
    from taxalink.models.discovery.suggestions import Suggestion
    from taxalink.models.recipe import RecipeSource
    from taxalink.pipeline.audit.session import Audit
    from taxalink.pipeline.evaluation.comparison import Figures

log = logging.getLogger(__name__)

_MOST_DOUBTS = 5000  # names, among which an audit chooses what to ask

Choice = TypeVar("Choice", bound=StrEnum)
Choices = Iterable[str] | str | None


def label(
    notes: NoteSource,
    *,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    kb: KbSource = None,
    language: Language | str | None = None,
    labels: LabelNames = None,
    aggregator: LabelModel | str = "hmm",
    **table: Unpack[TableKeywords],
) -> Documents:
    """Return weak labels: run the labeling functions, and fit a label model to their votes.

    Args:
        notes: A path, a DataFrame, a dict of texts by name, or a list of paths, texts or Documents.
        lfs: Your own labeling functions: a Python file, or a list of them.
        disable: The names of labeling functions to switch off.
        kb: A KB file or a `KnowledgeBase`. Default: yours if you have one, or the core.
        language: The notes' language, such as "es". Default: each note's own.
        labels: Use only these labels.
        aggregator: The label model, or its name.
        **table: How to read a table of notes: `text_column`, `id_column`, `keep`, `sheet` and
            `quotes`, as on the command line.
    """
    store = KnowledgeBase.of(kb, language)
    with opening_notes(notes, **table) as read:
        labelled = weak_labels(read, store, lfs, disable, labels, aggregator)
        layout = RecordLayout(kept=read.kept)
        return Documents(labelled, layout, store.describe, have_own_ids=read.have_own_ids)


def weak_labels(
    notes: Notes,
    kb: KnowledgeBase,
    lfs: Functions,
    disable: Iterable[str] | str,
    labels: LabelNames,
    aggregator: LabelModel | str,
) -> Iterator[Document]:
    """Return the notes of `label` as a stream, after checking the arguments and the input.

    Args:
        notes: The opened notes.
        kb: The opened KB.
        lfs, disable, labels, aggregator: As for `label`.
    """
    from taxalink.labeling.weak import label_in_batches

    chosen, model = chosen_labels(labels), get_label_model(aggregator)
    functions = load_functions(kb, lfs, disable).for_weak_labels(chosen)
    functions.check_labels(chosen)
    count = sum(1 for _ in notes.distinct())

    def labelled() -> Iterator[Document]:
        languages, ours, union = Counter[str | None](), 0, 0
        documents = notes.documents(notes)
        for weak in label_in_batches(documents, count, kb, functions, model, Ranker().link):
            union += sum(len(note.with_labels(chosen).mentions) for note in weak.by_union())
            for note in (note.with_labels(chosen) for note in weak.documents):
                languages[note.language] += 1
                ours += len(note.mentions)
                yield note
            del weak
        name = getattr(aggregator, "__name__", aggregator)
        log.info(
            "Notes: %d. Mentions: %d by %s, %d by union.", languages.total(), ours, name, union
        )
        kb.tell_languages(languages)

    return labelled()


def link(
    mentions: MentionSource,
    texts: NoteSource,
    *,
    model: Path | str | None = None,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    kb: KbSource = None,
    language: Language | str | None = None,
    labels: LabelNames = None,
    method: str = "ranker",
    **table: Unpack[TableKeywords],
) -> Documents:
    """Give codes to mentions that are already marked. In a table, the rows keep their order.

    Args:
        mentions: A file or folder of mentions, a DataFrame of them, or Documents.
        texts: The notes that the mentions are in, in any form that `label` takes.
        model: A model folder, whose ranker is used. Default: the built-in ranker.
        lfs, disable, kb, language, labels: As for `label`.
        method: "ranker", or the name of a published method.
        **table: How to read a table of notes, as for `label`.
    """
    from taxalink.linker.baselines import Method
    from taxalink.pipeline.relinking import Relinker

    pipeline = assemble(load_model(model, tagger=False), kb, lfs, disable, language)
    linker = Relinker(pipeline, _member(Method, method, "method"), chosen_labels(labels))
    with opening_notes(texts, **table) as read:
        batches = list(linker.batches(mentions, read))
        rows = [entry for batch in batches for entry in batch.entries or ()]
        return Documents(chain(*batches), linker.layout, pipeline.kb.describe, rows)


def suggest(
    notes: NoteSource,
    *,
    model: Path | str | None = None,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    kb: KbSource = None,
    language: Language | str | None = None,
    labels: LabelNames = None,
    limit: int = 100,
    **table: Unpack[TableKeywords],
) -> list[Suggestion]:
    """Return the names in the notes that the KB lacks, those most worth confirming first.

    Args:
        notes: The notes, in any form that `label` takes.
        model: A model folder from `train`. Default: none.
        lfs, disable, kb, language, labels: As for `label`.
        limit: The most names to return.
        **table: How to read a table of notes, as for `label`.
    """
    pipeline = assemble(load_model(model), kb, lfs, disable, language, labels)
    with reading_notes(notes, **table) as (_, documents):
        return pipeline.suggest(documents, pipeline.chosen or BUILT_IN_LABELS, limit)


def train(
    texts: NoteSource = None,
    *,
    output: Path | str,
    gold: MentionSource = None,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    kb: KbSource = None,
    language: Language | str | None = None,
    labels: LabelNames = None,
    recipe: RecipeSource = "default",
    encoder: Path | str | None = None,
    only: Iterable[str] | str | None = None,
    partial: bool = False,
    **table: Unpack[TableKeywords],
) -> Path:
    """Train on weak labels of the texts, then on the gold, and return the model folder.

    Some gold is held out to score each stage. A stage that does not help is left out, and the
    reason is logged.

    Args:
        texts: Unlabelled notes, in any form that `label` takes.
        output: The model folder to write.
        gold: A corpus folder, Documents with mentions, or the mentions in some of the `texts`.
        lfs, disable, kb, language, labels: As for `label`.
        recipe: A recipe's name, a TOML file, or a dict of settings.
        encoder: An encoder's name or folder, in place of the recipe's.
        only: The stages to train, of "ner", "linker", "context" and "impact". Default: all.
        partial: Whether the gold covers only the sentences in which it has a mention.
        **table: How to read a table of notes, as for `label`.
    """
    from taxalink.formats.permissions import permissions
    from taxalink.models.recipe import load_recipe
    from taxalink.pipeline import training
    from taxalink.pipeline.training.gold import Gold, is_corpus

    stages = [_member(training.Stage, stage, "only") for stage in as_list(only)]
    training.require_extra(not stages or training.Stage.NER in stages)
    if texts is None and gold is None:
        raise TaxalinkError("nothing to train on. Give --texts, --gold or both.")
    settings, folder = load_recipe(recipe, encoder), Path(output)
    check_target(folder, folder=True)
    store = KnowledgeBase.of(kb, language)
    functions = load_functions(store, lfs, disable)
    named = gold is not None and not is_corpus(gold)  # since its mentions name their notes
    with opening_notes(texts, **table) as read:
        notes = read.read() if named else _sample(read, lambda n: training.sampled(n, settings))
        annotated = Gold.read(gold, notes)
        annotated = annotated.partial() if partial else annotated
        allowed = permissions(folder, read, annotated.notes, table=annotated.table)
        training.train(
            folder,
            notes,
            annotated.documents,
            store,
            settings,
            stages,
            functions,
            findings=annotated.findings,
            permissions=allowed,
            labels=chosen_labels(labels),
        )
        log.info("Wrote %s", folder)
        annotated.notes.finish()
    return folder


def evaluate(
    gold: MentionSource,
    predicted: MentionSource,
    *,
    labels: LabelNames = None,
    errors: bool = False,
    seen: MentionSource = None,
    against: MentionSource = None,
    kb: KbSource = None,
) -> Figures:
    """Return precision, recall and F1 by task and label, as LivingNER's scorer computes them.

    Args:
        gold: A corpus folder, or mentions in any form that `link` takes.
        predicted: Mentions, or a TSV of clinical impact.
        labels: Score only these labels.
        errors: Add the mistakes by kind, and confidence intervals.
        seen: The training annotations, to score seen and unseen mentions apart.
        against: Another system's mentions, for a paired comparison.
        kb: The KB by which to class wrong codes: a file or a `KnowledgeBase`.
    """
    from taxalink.pipeline.evaluation.comparison import MentionComparison, compare, figures_of

    compared = compare(gold, predicted, chosen_labels(labels))
    analyse = errors or seen is not None or against is not None
    if isinstance(compared, MentionComparison):
        analysis = compared.analyse(KnowledgeBase.of(kb), seen, against) if analyse else {}
        return figures_of(compared.report) | analysis
    if analyse:
        raise TaxalinkError("--errors is for mentions. Leave it out for impact.")
    return figures_of(compared)


def find(
    results: MentionSource,
    *,
    under: Iterable[Query] | Query | None = None,
    assertion: Choices = None,
    status: Choices = None,
    resistance: Choices = None,
    specimen: Choices = None,
    impact: Choices = None,
    labels: LabelNames = None,
    since: date | str | None = None,
    until: date | str | None = None,
    date_column: str | None = None,
    where: Where = None,
    first: str | None = None,
    notes: bool = False,
    by: Choices = None,
    rank: str | None = None,
    isolates: bool = False,
    evidence: bool = False,
    kb: KbSource = None,
    write: Callable[[Rows], None] | None = None,
) -> Records:
    """Search annotated notes, by default for what their patients have or had.

    There is a row for each mention, unless one of `notes`, `by` and `rank` is given. Each criterion
    takes one value or several, and those from `assertion` to `impact` also take "any".

    Args:
        results: A results database, a file or folder of mentions, a DataFrame, or Documents.
        under: Taxa or strains, by name, id or code. Default: all.
        assertion: The assertions to keep. Default: affirmed.
        status: The statuses to keep. Default: present and past.
        resistance: Keep the mentions with one of these kinds of resistance.
        specimen: Keep the mentions from one of these specimens.
        impact: Keep the mentions with one of these kinds of clinical impact.
        labels: The labels to keep. Default: organisms and diagnoses.
        since: The start of the period: a date, week ("2025-W14"), month, quarter or year.
        until: The end of the period, inclusive, in the same forms.
        date_column: The kept column that has the dates. Default: the only such column.
        where: Values that attributes, drugs or kept columns must have: {"ward": "UCI"}.
        first: The kept column of patients. Keep each one's first finding of each pair of a species
            and a resistance, and then apply the period.
        notes: Give a row for each note.
        by: Give a row for each value of these kept columns, or of "taxon", "month" or "week".
        rank: Give a row of counts for each taxon at this rank.
        isolates: Give a row for each antibiogram, with a column for each drug.
        evidence: End each row with the sentences that support it.
        kb: A KB file or a `KnowledgeBase`. Default: yours if you have one, or the core.
        write: A function that takes the rows as a stream. The result is then empty.
    """
    from taxalink.clinical.cohorts.criteria import CHOICES
    from taxalink.clinical.cohorts.line_list import LineList
    from taxalink.pipeline.finding import searching

    store = KnowledgeBase.of(kb)
    if sum(map(bool, (notes, by, rank, isolates))) > 1:
        raise TaxalinkError("give only one of --notes, --by, --rank and --isolates.")
    if rank and rank.lower() not in store.ranks():
        raise TaxalinkError(f"--rank takes one of: {', '.join(store.ranks())}.")
    facets = dict(zip(CHOICES, (assertion, status, resistance, specimen, impact), strict=True))
    scope = {"since": since, "until": until, "date_column": date_column, "first": first}
    with searching(
        results,
        store,
        under=under,
        labels=labels,
        where=where,
        by=by,
        dated=isolates,
        **facets,
        **scope,
    ) as search:
        listed = LineList(search, evidence=evidence and not (rank or isolates))
        if search.by:
            rows = listed.by_columns()
        elif rank or isolates:
            rows = listed.by_rank(rank) if rank else listed.isolates()
        else:
            rows = listed.by_note() if notes else listed.by_mention()
        if write:
            write(rows)
        return Records(rows.columns, () if write else rows.cells)


def correct(
    results: Path | str,
    edited: Path | str | None = None,
    *,
    patient: str | None = None,
    undo: Iterable[int] | int | None = None,
    kb: KbSource = None,
) -> Records:
    """Store the corrections in an edited line list, and return all that the database then has.

    Args:
        results: A results database.
        edited: A line list that `find` wrote from it and a person edited, as .xlsx or .csv.
        patient: The kept column of patients. Default: the one with a usual heading.
        undo: The ids of corrections to take back.
        kb: A KB file or a `KnowledgeBase`. Default: yours if you have one, or the core.
    """
    from taxalink.pipeline.correcting import correcting

    if not isinstance(edited, str | PathLike | None):
        raise TaxalinkError("the edited list must be a file. Save it as .xlsx or .csv first.")
    listed = None if edited is None else Path(edited)
    return correcting(Path(results), listed, patient, as_list(undo), KnowledgeBase.of(kb))


def audit(
    notes: NoteSource,
    *,
    output: Path | str | None = None,
    teach: bool = False,
    limit: int = 150,
    seed: int = 0,
    model: Path | str | None = None,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    kb: KbSource = None,
    language: Language | str | None = None,
    labels: LabelNames = None,
    **table: Unpack[TableKeywords],
) -> Audit:
    """Annotate some of the notes, and return an audit whose questions a person can answer.

    Args:
        notes: The notes, in any form that `label` takes. At most 2,000 are drawn from them.
        output: The folder that keeps the answers, and from which they resume. Default: none.
        teach: Ask the sentences that would teach `train` the most, and not a random sample.
        limit: The number of questions, with those that are answered already.
        seed: The seed of the random order.
        model: A model folder from `train`. Default: none.
        lfs, disable, kb, language, labels: As for `label`.
        **table: How to read a table of notes, as for `label`.
    """
    from taxalink.formats.permissions import permissions
    from taxalink.pipeline.audit import questions
    from taxalink.pipeline.audit.answers import Answers
    from taxalink.pipeline.audit.session import Audit

    pipeline = assemble(load_model(model), kb, lfs, disable, language, labels)
    asked, folder = pipeline.possible_labels(), None if output is None else Path(output)
    with opening_notes(notes, **table) as read:
        answers = Answers(folder, asked, permissions(folder, read) if folder else OPEN)
        drawn = progress(questions.drawn(read, seed), "Annotating")
        found = [pipeline.annotated(note, attributes=False) for note in drawn]
    gains = None
    if teach:
        names = pipeline.suggest(found, asked, _MOST_DOUBTS)
        gains = {name_key(each.name): each.score for each in names}
    return Audit(found, asked, answers, limit, seed, gains)


def export(model: Path | str, output: Path | str) -> Path:
    """Write a model's tagger as a folder that `transformers.pipeline` loads, and return it.

    Args:
        model: A model folder, trained with `use_votes = false`, as by the recipe `portable`.
        output: The folder to write.
    """
    from taxalink.models.portable import copy_tagger

    folder, target = Path(model), Path(output)
    stages = read_stages(folder)
    copy_tagger(folder, folder / PARTS["ner"], stages.get("ner") or stages.get("export"), target)
    return target


def _sample(notes: Notes, choose: Callable[[int], Iterable[int]]) -> list[Document]:
    """Read only the notes at the positions that `choose` picks, given the number of notes."""
    count = sum(1 for _ in notes.distinct(named=False))
    order = {place: number for number, place in enumerate(choose(count))}
    chosen = sorted((order[at], source) for at, source in enumerate(notes) if at in order)
    return list(notes.documents(source for _, source in chosen))


def _member(choices: type[Choice], given: str, keyword: str) -> Choice:
    if given not in list(choices):
        raise TaxalinkError(f"{keyword} takes: {', '.join(choices)}.")
    return choices(given)
