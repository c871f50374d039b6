"""What the commands do, as functions that return results, log, and print nothing.

Notes and mentions may be given as `NoteSource` and `MentionSource` say. The other keywords are the
command line's options.
"""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TypeVar, Unpack

from taxalink import training
from taxalink.clinical.criteria import CHOICES, Criteria
from taxalink.clinical.line_list import LineList
from taxalink.clinical.search import Search
from taxalink.core import BUILT_IN_LABELS, Document, Language, Mention
from taxalink.core.labels import check_labels, chosen_labels
from taxalink.discovery import suggestions
from taxalink.discovery.learned import LearnedNames
from taxalink.discovery.suggestions import Suggestion
from taxalink.errors import TaxalinkError
from taxalink.evaluation.comparison import Figures, MentionComparison, compare, figures_of
from taxalink.files import check_target
from taxalink.formats.inputs import NoteSource, TableKeywords, as_list, reading_notes
from taxalink.formats.lists import Documents, Records
from taxalink.formats.permissions import permissions
from taxalink.formats.reading import MentionSource, read_mentions
from taxalink.formats.record import RecordLayout
from taxalink.kb.taxonomy import Query
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling.function_set import Functions, load_functions
from taxalink.labeling.label_models import LabelModel, get_label_model
from taxalink.labeling.weak import label_notes
from taxalink.linker.baselines import Baseline, Method
from taxalink.linker.ranker import Ranker
from taxalink.model_folder import PARTS, load_model, read_stages
from taxalink.models.portable import copy_tagger
from taxalink.models.recipe import RecipeSource, load_recipe
from taxalink.pipeline import KbSource, LabelNames, Pipeline, assemble
from taxalink.progress import progress
from taxalink.training.gold import Gold, is_corpus

log = logging.getLogger(__name__)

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
    """Weak labels: the functions' votes, weighed by a label model fitted to these notes."""
    store, chosen = KnowledgeBase.of(kb, language), chosen_labels(labels)
    model = get_label_model(aggregator)
    functions = load_functions(store.language, lfs, disable).for_weak_labels(chosen)
    functions.check_labels(chosen)
    with reading_notes(notes, **table) as (read, documents):
        weak = label_notes(documents, store, functions, model, Ranker().link)
        ours = [note.with_labels(chosen) for note in weak.documents]
        union = sum(len(note.with_labels(chosen).mentions) for note in weak.by_union())
        count = sum(len(n.mentions) for n in ours)
        name = getattr(aggregator, "__name__", aggregator)
        log.info("Notes: %d. Mentions: %d by %s, %d by union.", len(ours), count, name, union)
        store.tell_languages(note.language for note in ours)
        return Documents(ours, RecordLayout(kept=read.kept), store.describe)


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
    method: str = Method.RANKER,
    **table: Unpack[TableKeywords],
) -> Documents:
    """Give codes to mentions that are already marked. As a table, the rows keep their order."""
    marked, chosen = read_mentions(mentions), chosen_labels(labels)
    pipeline = assemble(load_model(model, tagger=False), kb, lfs, disable, language)
    check_labels(chosen, [*marked.labels, *pipeline.labels.values()])
    coded = {entry.mention.label for entry in marked.entries if entry.mention.code}
    if lost := ", ".join(sorted(name for name in coded if not pipeline.labels[str(name)].linked)):
        log.warning("These labels are not linked, so they lose their codes: %s.", lost)
    baseline = Baseline(
        _member(Method, method, "method"), pipeline.kb, pipeline.model.ranker.annotations
    )

    def linked(note: Document) -> Document:
        # Only a function or the model makes a label linked. A file's codes may be of another kind.
        given = [m.with_label(pipeline.labels[str(m.label)]) for m in note.mentions]
        language = pipeline.kb.readers(note.text)[0].language.code
        if given and method == Method.RANKER:
            return note.with_mentions(pipeline.link(note.text, given, note.name), language)
        return note.with_mentions(baseline.link(given), language)

    with reading_notes(texts, **table) as (read, notes):
        notes, entries = marked.attach(notes)
        notes = [linked(note.with_labels(chosen)) for note in progress(notes, "Linking")]
        pipeline.kb.tell_languages(note.language for note in notes)
        by_note = {note.name: (iter(note.mentions), note.language) for note in notes}
        rows = [
            replace(entry, mention=next(mentions), language=language)
            for entry in entries
            if not chosen or entry.mention.label in chosen
            for mentions, language in [by_note[entry.filename]]
        ]
        return Documents(notes, RecordLayout(kept=read.kept), pipeline.kb.describe, rows)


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
    """Names that the KB lacks, by what confirming each would gain."""
    stages = load_model(model)
    rules = assemble(replace(stages, names=LearnedNames()), kb, lfs, disable, language, labels)
    functions = rules.functions

    def annotator(names: LearnedNames) -> Callable[[str], list[Mention]]:
        pipeline = Pipeline(rules.kb, replace(stages, names=names), functions)
        return lambda text: pipeline.read(text)[1]

    with reading_notes(notes, **table) as (_, documents):
        return suggestions.suggest(
            documents,
            rules.kb,
            functions,
            rules.weights,
            stages.names,
            annotator,
            limit,
            sorted(rules.chosen or BUILT_IN_LABELS),
        )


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
    **table: Unpack[TableKeywords],
) -> Path:
    """Train on weak labels of the `texts`, then on the `gold`. Give the model folder, for `load`.

    `gold` is a corpus folder, Documents, or the mentions of some of the `texts`.
    """
    stages = [_member(training.Stage, stage, "only") for stage in as_list(only)]
    training.require_extra(not stages or training.Stage.NER in stages)
    if texts is None and gold is None:
        raise TaxalinkError("nothing to train on. Give --texts, --gold or both.")
    settings, folder = load_recipe(recipe, encoder), Path(output)
    check_target(folder, folder=True)
    store = KnowledgeBase.of(kb, language)
    functions = load_functions(store.language, lfs, disable)
    named = gold is not None and not is_corpus(gold)  # since its mentions name their notes
    with reading_notes(texts, named, **table) as (read, notes):
        annotated = Gold.read(gold, notes)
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
    """Precision, recall and F1 by task and then by label, as LivingNER's scorer gives them."""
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
    notes: bool = False,
    by: Choices = None,
    rank: str | None = None,
    evidence: bool = False,
    kb: KbSource = None,
) -> Records:
    """Search results for what the patient has or had, unless `assertion` or `status` asks for more.

    A row is a mention, one of the `notes`, a group `by` kept columns, or a taxon of a `rank`. With
    `evidence` it ends with its sentences.
    """
    store, grouped = KnowledgeBase.of(kb), as_list(by)
    if sum(map(bool, (notes, grouped, rank))) > 1:
        raise TaxalinkError("give only one of --notes, --by and --rank.")
    if rank and rank.lower() not in store.ranks():
        raise TaxalinkError(f"--rank takes one of: {', '.join(store.ranks())}.")
    facets = zip(CHOICES, (assertion, status, resistance, specimen, impact), strict=True)
    asked = {name: as_list(values) for name, values in facets}
    criteria = Criteria.of(store, as_list(under), chosen_labels(labels), **asked)
    search = Search(read_mentions(results, strict_codes=True, attributes=True), store, criteria)
    columns = list(dict.fromkeys(map(search.kept, grouped)))
    if columns or since or until or date_column:
        search.read_dates(date_column, *(str(day) if day else None for day in (since, until)))
    rows = LineList(search, evidence=evidence and not rank)
    if columns:
        return rows.by_columns(columns)
    return rows.by_rank(rank) if rank else rows.by_note() if notes else rows.by_mention()


def export(model: Path | str, output: Path | str) -> Path:
    """Write a model's tagger as a folder that `transformers.pipeline` loads, and give that folder.

    The tagger must have been trained with `use_votes = false`, as by the recipe `portable`.
    """
    folder, target = Path(model), Path(output)
    copy_tagger(folder, folder / PARTS["ner"], read_stages(folder).get("ner"), target)
    return target


def _member(choices: type[Choice], given: str, keyword: str) -> Choice:
    if given not in list(choices):
        raise TaxalinkError(f"{keyword} takes: {', '.join(choices)}.")
    return choices(given)
