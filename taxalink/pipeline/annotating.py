"""The pipeline, which runs the stages on a note."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from taxalink.clinical.attributes import with_context
from taxalink.clinical.diagnoses import without_repeats
from taxalink.clinical.lab.enzymes import may_change_a_code
from taxalink.clinical.lab.exports import is_isolate
from taxalink.core import Document, Label, Labels, Language, Mention
from taxalink.core.document import Mentions
from taxalink.core.labels import chosen_labels
from taxalink.formats.columns import TableOptions
from taxalink.formats.dataframes import as_frame
from taxalink.formats.inputs import NoteSource, TableKeywords, kept_names, reading_notes
from taxalink.formats.lists import Documents
from taxalink.formats.record import RecordLayout
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import Functions, FunctionSet, load_functions
from taxalink.labeling.votes import Vote
from taxalink.lexicon.note import Note
from taxalink.models.discovery.learned import LearnedNames
from taxalink.models.limits import tagged_for, with_listed_names, within_limits
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model import Model, load_model
from taxalink.support.errors import TaxalinkError
from taxalink.support.progress import progress

if TYPE_CHECKING:
    from pandas import DataFrame

    from taxalink.models.discovery.suggestions import Suggestion

log = logging.getLogger(__name__)

# By default, collecting garbage takes a fifth of a run and frees little.
ALLOCATIONS_A_COLLECTION = 100_000

KbSource = KnowledgeBase | Path | str | None
LabelNames = Iterable[str] | str | None


class Pipeline:
    """Finds and links mentions. A note's result depends on that note alone."""

    def __init__(
        self,
        kb: KnowledgeBase,
        model: Model,
        functions: FunctionSet | None = None,
        labels: LabelNames = None,
    ) -> None:
        """Join the stages. `taxalink.load` is the usual way to make a pipeline.

        Args:
            kb: The KB. Notes are read in its language, or each in its own if it has none.
            model: The trained stages. `Model()` runs the rules alone.
            functions: The labeling functions; by default, the language's own.
            labels: If given, only mentions with one of these labels are returned.
        """
        self.model = model
        rules = functions or FunctionSet(kb)
        self._unlearned = kb, rules
        self._rule_weights = Weights(kb.language.weights)
        self.kb, self.functions = model.names.applied(kb, rules)
        self.weights = model.weights or self._rule_weights
        self._rules = {function.name for function in rules}
        trained = bool(model.weights or model.names or model.tagger)
        self._guards_lists = trained and any(f.listed and not f.built_in for f in rules)
        self.layout = RecordLayout(each.attribute for each in self.functions.attributes)
        self.chosen = chosen_labels(labels)
        self.labels = Labels([*self.functions.labels.values(), *model.labels])
        self.functions.check_labels(self.chosen, model.labels)
        self.functions.check_attributes(model.labels)
        check_fit(model, self.functions, given=functions is not None)
        # Loaded now, forked workers share these, and no fork can come in the middle of an import.
        kb.grammar.frequency("")
        kb.readers("")

    def annotate(self, text: str, name: str = "", *, attributes: bool = True) -> Mentions:
        """Return the text's mentions with their codes, sorted by start and then by end.

        Args:
            text: One note.
            name: What an error message calls the note.
            attributes: Whether to read assertion, status, impact and the other attributes.
                Without them, the spans and codes are the same and come sooner.
        """
        if isinstance(text, str) and is_isolate(text):
            from taxalink.pipeline.isolates import isolate_mentions

            return Mentions(isolate_mentions(text, self.kb), text, self.kb.language.code)
        note, mentions = self.read(text, name, context=attributes)
        if attributes:
            mentions = self.model.impact.classify(note, mentions)
        if self.chosen:
            mentions = [mention for mention in mentions if mention.label in self.chosen]
        for attribute in self.functions.attributes if attributes else ():
            mentions = [attribute.apply(note.reading_at(m.start), m) for m in mentions]
        return Mentions(mentions, text, note.language.code)

    def annotated(self, note: Document, *, attributes: bool = True) -> Document:
        """Return a copy of the note with its mentions and its language."""
        mentions = self.annotate(note.text, note.name, attributes=attributes)
        return note.with_mentions(mentions, mentions.language)

    def annotate_notes(self, notes: NoteSource, **table: Unpack[TableKeywords]) -> Documents:
        """Annotate many notes, which are given as to `taxalink.label`, with its table keywords."""
        with reading_notes(notes, **table) as (read, documents):
            annotated = list(map(self.annotated, progress(documents, "Annotating")))
            self.kb.tell_languages(note.language for note in annotated)
            layout = self.layout.keeping(read.kept)
            return Documents(annotated, layout, self.kb.describe, have_own_ids=read.have_own_ids)

    def annotate_isolates(self, path: Path | str, keep: Iterable[str] | str = ()) -> Documents:
        """Return a note for each isolate of a laboratory's export, as `--isolates` does."""
        from taxalink.pipeline.isolates import exported_isolates

        return self.annotate_notes(exported_isolates([Path(path)], kept_names(keep), self.kb))

    def annotate_table(self, notes: NoteSource, **table: Unpack[TableKeywords]) -> "DataFrame":
        """Return a row for each mention, in the columns of Parquet output and then those of `keep`.

        Columns that are kept from a DataFrame keep their types.
        """
        documents = self.annotate_notes(notes, **table)
        found = documents.to_pandas()
        if frame := as_frame(notes):
            rows = [row for row, note in enumerate(documents) for _ in note.mentions]
            kept = documents.layout.kept
            for name, at in TableOptions(keep=tuple(kept)).kept(frame.headings, frame).items():
                found[kept[name]] = frame.data.iloc[rows, at].array
        return found

    def read(
        self, text: str, name: str = "", *, context: bool = True
    ) -> tuple[Note, list[Mention]]:
        """Return the tokenised note and its linked mentions, with no impact or user's attribute."""
        note, mentions = self.before_context(text, name)
        if not (context or may_change_a_code(note, mentions)):
            return note, mentions
        read = with_context(note, mentions, self.model.context, self.functions.context)
        if context:
            return note, read
        return note, [replace(m, code=own.code) for m, own in zip(mentions, read, strict=True)]

    def read_cell(self, text: str) -> tuple[Note, list[Mention]]:
        """Read a table's cell as `read` does a note, but without the context model.

        That model learned from whole notes, and a cell's few words give it nothing to weigh.
        """
        note, mentions = self.before_context(text)
        return note, with_context(note, mentions, rules_alone=True)

    def before_context(self, text: str, name: str = "") -> tuple[Note, list[Mention]]:
        """Return the tokenised note and its mentions as the linker leaves them."""
        if not isinstance(text, str):
            raise TaxalinkError(
                "annotate takes one text. Give many to annotate_notes or annotate_table."
            )
        note, votes = self.functions.vote(Document(name, text), self.kb)
        found = (m for m in self._found(note, votes) if not self.kb.rejects(m.label, m.text))
        return note, without_repeats(self._linked(note, votes, found))

    def link(self, text: str, mentions: Iterable[Mention], name: str = "") -> Mentions:
        """Give codes to mentions that something else found in the text. They keep their order."""
        mentions = list(mentions)
        for number, mention in enumerate(mentions, 1):
            if not mention.text or text[mention.start : mention.end] != mention.text:
                raise TaxalinkError(f"mention {number} is not what the text holds at its offsets.")
        note, votes = self.functions.vote(Document(name, text), self.kb)
        return Mentions(self._linked(note, votes, mentions), text, note.language.code)

    def possible_labels(self) -> list[Label]:
        """Return the labels that its mentions may have."""
        given = {*self.model.labels, *(function.label for function in self.functions)}
        labels = (label for label in self.labels.values() if label in given or None in given)
        return [label for label in labels if label in (self.chosen or [label])]

    def suggest(
        self, notes: Sequence[Document], labels: Iterable[Label], limit: int
    ) -> list["Suggestion"]:
        """Return the names that the rules miss in some notes, as `taxalink.suggest` does."""
        from taxalink.models.discovery.suggestions import suggest

        (kb, rules), model = self._unlearned, self.model

        def annotator(names: LearnedNames) -> Callable[[str], list[Mention]]:
            pipeline = Pipeline(kb, replace(model, names=names), rules)
            return lambda text: pipeline.read(text)[1]

        asked = sorted(self.labels[label] for label in labels)
        has_tagger = model.tagger is not None
        return suggest(
            notes,
            kb,
            rules,
            self.weights,
            model.names,
            annotator,
            limit,
            asked,
            has_tagger=has_tagger,
        )

    def _found(self, note: Note, votes: list[Vote]) -> Sequence[Mention]:
        """Return the rules' mentions, as the model corrects them where it is allowed to."""
        model, by_rules = self.model, self.weights.mentions(note.document.text, votes)
        mentions: Sequence[Mention] = by_rules
        if model.tagger and (note.language.code in model.tagged or not self.kb.detects):
            mentions = model.tagger.tag(note, by_rules)
            if model.tagged_labels is not None:
                mentions = tagged_for(model.tagged_labels, by_rules, mentions)
            if model.tagger.amends:
                mentions = self.weights.spread(note.document.text, mentions, votes)
            mentions = within_limits(note, votes, by_rules, mentions)
        if not self._guards_lists:
            return mentions
        unlearned = [vote for vote in votes if vote.function.name in self._rules]
        return with_listed_names(note, unlearned, self._rule_weights, mentions)

    def _linked(self, note: Note, votes: list[Vote], mentions: Iterable[Mention]) -> list[Mention]:
        labels = self.labels
        ours = (
            m if labels[m.label] is m.label else m.with_label(labels[m.label]) for m in mentions
        )
        return list(map(self.model.names.qualified, self.model.ranker.link(note, votes, ours)))


def load(
    model: Path | str | None = None,
    kb: KbSource = None,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    *,
    language: Language | str | None = None,
    labels: LabelNames = None,
) -> Pipeline:
    """Return a pipeline that annotates notes.

    Args:
        model: A model folder from `train`. Default: none.
        kb: A KB file or a `KnowledgeBase`. Default: yours if you have one, or the core.
        lfs: Your own labeling functions and attributes: a Python file, or a list of them.
        disable: The names of functions to switch off, or "all" for the built-in ones.
        language: The notes' language, such as "es". Default: each note's own.
        labels: Return only the mentions with these labels.
    """
    return assemble(load_model(model), kb, lfs, disable, language, labels)


def assemble(
    model: Model,
    kb: KbSource = None,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    language: Language | str | None = None,
    labels: LabelNames = None,
) -> Pipeline:
    """Return a pipeline as `load` does, from stages that are loaded already."""
    store = KnowledgeBase.of(kb, language or model.language)
    functions = load_functions(store, lfs, disable) if lfs is not None or disable else None
    return Pipeline(store, model, functions, labels)


def check_fit(model: Model, functions: FunctionSet, *, given: bool) -> None:
    """Refuse functions that lack any that trained the model. `given` ones may add more."""
    on = {function.name for function in functions}
    missing, off = (
        ", ".join(sorted(names)) for names in (model.own_functions - on, model.disabled & on)
    )
    if missing:
        raise TaxalinkError(
            f"the model was trained with --lfs ({missing}), and needs the same functions. Give "
            "that file with --lfs."
        )
    if off and not given:
        raise TaxalinkError(
            f"the model was trained with functions switched off ({off}). Give the same --lfs, or "
            "in Python the same disable=."
        )
    if off:
        log.warning("The model was trained without these functions, which are now on: %s.", off)
    if model.language not in (None, code := functions.language.code):
        log.warning("The model was trained in %r, and is run in %r.", model.language, code)
