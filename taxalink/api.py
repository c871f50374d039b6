"""What the commands do, as functions that return results, log, and print nothing.

Notes and mentions may be given as `NoteSource` and `MentionSource` say. The other keywords are the
command line's options.
"""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, Unpack

from taxalink.core import BUILT_IN_LABELS, Document, Language, Mention
from taxalink.core.labels import chosen_labels
from taxalink.formats.inputs import NoteSource, TableKeywords, as_list, opening_notes, reading_notes
from taxalink.formats.lists import Documents, Records, Rows
from taxalink.formats.notes import Notes
from taxalink.formats.record import RecordLayout
from taxalink.kb.taxonomy import Query
from taxalink.labeling.function_set import Functions, load_functions
from taxalink.labeling.label_models import LabelModel, get_label_model
from taxalink.linker.ranker import Ranker
from taxalink.models.discovery.learned import LearnedNames
from taxalink.pipeline.annotating import KbSource, LabelNames, Pipeline, assemble
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model import PARTS, load_model, read_stages
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_target

if TYPE_CHECKING:
    from taxalink.formats.reading import MentionSource
    from taxalink.models.discovery.suggestions import Suggestion
    from taxalink.models.recipe import RecipeSource
    from taxalink.pipeline.evaluation.comparison import Figures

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
    store = KnowledgeBase.of(kb, language)
    with opening_notes(notes, **table) as read:
        labelled = weak_labels(read, store, lfs, disable, labels, aggregator)
        return Documents(labelled, RecordLayout(kept=read.kept), store.describe)


def weak_labels(
    notes: Notes,
    kb: KnowledgeBase,
    lfs: Functions,
    disable: Iterable[str] | str,
    labels: LabelNames,
    aggregator: LabelModel | str,
) -> Iterator[Document]:
    """`label` as a stream. Wrong arguments and broken tables are refused before it begins."""
    from taxalink.labeling.weak import label_in_batches

    chosen, model = chosen_labels(labels), get_label_model(aggregator)
    functions = load_functions(kb.language, lfs, disable).for_weak_labels(chosen)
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
    """Give codes to mentions that are already marked. As a table, the rows keep their order."""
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
    """Names that the KB lacks, by what confirming each would gain."""
    from taxalink.models.discovery import suggestions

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

    `gold` is a corpus folder, Documents, or the mentions of some of the `texts`. Some of it is held
    out to score each stage, and a stage that does not help is left out, with a logged reason.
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
    functions = load_functions(store.language, lfs, disable)
    named = gold is not None and not is_corpus(gold)  # since its mentions name their notes
    with opening_notes(texts, **table) as read:
        notes = read.read() if named else _sample(read, lambda n: training.sampled(n, settings))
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
    notes: bool = False,
    by: Choices = None,
    rank: str | None = None,
    evidence: bool = False,
    kb: KbSource = None,
    write: Callable[[Rows], None] | None = None,
) -> Records:
    """Search results for what the patient has or had, unless `assertion` or `status` asks for more.

    A row is a mention, one of the `notes`, a group `by` kept columns, or a taxon of a `rank`. With
    `evidence` it ends with its sentences. `write` takes the rows as a stream, and none is returned.
    """
    from taxalink.clinical.cohorts.criteria import CHOICES, Criteria
    from taxalink.clinical.cohorts.line_list import LineList
    from taxalink.clinical.cohorts.search import Search
    from taxalink.formats.parts import Parts

    store, grouped = KnowledgeBase.of(kb), as_list(by)
    if sum(map(bool, (notes, grouped, rank))) > 1:
        raise TaxalinkError("give only one of --notes, --by and --rank.")
    if rank and rank.lower() not in store.ranks():
        raise TaxalinkError(f"--rank takes one of: {', '.join(store.ranks())}.")
    facets = zip(CHOICES, (assertion, status, resistance, specimen, impact), strict=True)
    asked = {name: as_list(values) for name, values in facets}
    criteria = Criteria.of(store, as_list(under), chosen_labels(labels), **asked)
    search = Search(Parts(results, strict_codes=True, attributes=True), store, criteria)
    columns = list(dict.fromkeys(map(search.kept, grouped)))
    if columns or since or until or date_column:
        search.read_dates(date_column, *(str(day) if day else None for day in (since, until)))
    listed = LineList(search, evidence=evidence and not rank)
    if columns:
        rows = listed.by_columns(columns)
    else:
        rows = listed.by_rank(rank) if rank else listed.by_note() if notes else listed.by_mention()
    if write:
        write(rows)
    return Records(rows.columns, () if write else rows.cells)


def export(model: Path | str, output: Path | str) -> Path:
    """Write a model's tagger as a folder that `transformers.pipeline` loads, and give that folder.

    The tagger must have been trained with `use_votes = false`, as by the recipe `portable`.
    """
    from taxalink.models.portable import copy_tagger

    folder, target = Path(model), Path(output)
    stages = read_stages(folder)
    copy_tagger(folder, folder / PARTS["ner"], stages.get("ner") or stages.get("export"), target)
    return target


def _sample(notes: Notes, choose: Callable[[int], Iterable[int]]) -> list[Document]:
    """Those that training uses. The others are never held."""
    count = sum(1 for _ in notes.distinct(named=False))
    order = {place: number for number, place in enumerate(choose(count))}
    chosen = sorted((order[at], source) for at, source in enumerate(notes) if at in order)
    return list(notes.documents(source for _, source in chosen))


def _member(choices: type[Choice], given: str, keyword: str) -> Choice:
    if given not in list(choices):
        raise TaxalinkError(f"{keyword} takes: {', '.join(choices)}.")
    return choices(given)
