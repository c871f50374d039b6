"""Giving codes to mentions that are already marked."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from taxalink.core import Document, Label, Mention
from taxalink.core.document import Metadata
from taxalink.core.labels import check_labels
from taxalink.formats.lists import Documents
from taxalink.formats.notes import Notes, note_name
from taxalink.formats.parts import NotInPartsError, Parts
from taxalink.formats.reading import MentionSource
from taxalink.formats.record import RecordLayout, with_entries
from taxalink.formats.results import Results
from taxalink.formats.table import heading_key
from taxalink.linker.baselines import Baseline, Method
from taxalink.pipeline.annotating import Pipeline
from taxalink.support.progress import progress

log = logging.getLogger(__name__)

_ALL = 2**30  # the position of an unknown note name, so that all the notes are searched
_NOTES_A_BATCH = 200  # for the notes after the last one with a mention


class Relinker:
    def __init__(
        self, pipeline: Pipeline, method: Method, chosen: Collection[Label] | None
    ) -> None:
        self._pipeline, self._method, self._chosen = pipeline, method, chosen
        self._baseline = Baseline(method, pipeline.kb, pipeline.model.ranker.annotations)
        self.layout = RecordLayout()
        """The output layout, set by `batches`: the mention file's, plus the notes' kept columns."""

    def batches(self, mentions: MentionSource, notes: Notes) -> Iterator[Documents]:
        """Return the notes with their linked mentions, in batches. The rows keep their order.

        If the rows are in the notes' order, neither rows nor notes are all held in memory.
        """
        places = {note_name(source.name): at for at, source in enumerate(notes.distinct())}
        if len(places) < notes.count:  # as with the notes "a" and "a.txt"
            places = {}
        parts = Parts(mentions, attributes=True)
        ends, given = parts.survey(partial(self._survey, places))
        again = set(map(heading_key, [*notes.kept, *RecordLayout(kept=notes.kept).kept.values()]))
        kept = (name for name in given.kept if heading_key(name) not in again)
        self.layout = given.keeping([*kept, *notes.kept])
        return self._batches(parts, ends, notes)

    def _survey(
        self, places: dict[str, int], parts: Iterable[Results]
    ) -> tuple[list[int], RecordLayout]:
        """Check the labels. Return the number of notes up to each part's end, and the layout."""
        ends, coded, known = list[int](), dict[Label, bool](), self._pipeline.labels
        for part in parts:
            at = [places.get(note_name(part.unguard(e.filename)), _ALL) for e in part.entries]
            start = ends[-1] if ends else 0
            if min(at, default=start) < start or start > _ALL:
                raise NotInPartsError
            ends.append(max(at) + 1 if at else start)
            for mention in (entry.mention for entry in part.entries):
                coded[mention.label] = coded.get(mention.label) or bool(mention.code)
        check_labels(self._chosen, [*coded, *known.values()])
        # The published methods know only taxa.
        by_terms = self._pipeline.kb.terminologies if self._method == Method.RANKER else {}
        unlinked = coded.keys() - by_terms.keys()
        if lost := sorted(name for name in unlinked if coded[name] and not known[str(name)].linked):
            listed = ", ".join(lost)
            log.warning("These labels are not linked, so they lose their codes: %s.", listed)
        return ends, part.layout

    def _batches(self, parts: Parts, ends: list[int], notes: Notes) -> Iterator[Documents]:
        sources, done = iter(progress(notes, "Linking", notes.count)), 0
        languages, kept = Counter[str | None](), dict[str, Metadata]()

        def batch(part: Results, count: int) -> Documents:
            kept.update(part.metadata)
            linked = self._linked(part, notes.documents(islice(sources, count)), kept)
            languages.update(note.language for note in linked)
            return linked

        for part, end in zip(parts, ends, strict=True):
            yield batch(part, end - done)
            done = end
        for _ in range(done, notes.count, _NOTES_A_BATCH):
            yield batch(Results("", (), self.layout), _NOTES_A_BATCH)
        next(sources, None)  # which ends the progress bar
        self._pipeline.kb.tell_languages(languages)

    def _linked(
        self, marked: Results, notes: Iterable[Document], kept: dict[str, Metadata]
    ) -> Documents:
        """Link one part. `kept` has the file's columns for the notes that are still to come."""
        attached, entries = marked.attach(notes)
        linked = [self._note(note.with_labels(self._chosen)) for note in attached]
        by_note = {note.name: (iter(note.mentions), note.language) for note in linked}
        rows = []
        for entry, given in zip(entries, marked.entries, strict=True):
            kept[entry.filename] = given.metadata
            if not self._chosen or entry.mention.label in self._chosen:
                mentions, language = by_note[entry.filename]
                mention = _with_findings(next(mentions), given.mention)
                metadata = {**given.metadata, **entry.metadata}
                rows.append(replace(entry, mention=mention, metadata=metadata, language=language))
        whole = (replace(n, metadata={**kept.pop(n.name, {}), **n.metadata}) for n in linked)
        return Documents(with_entries(whole, rows), self.layout, self._pipeline.kb.describe, rows)

    def _note(self, note: Document) -> Document:
        pipeline = self._pipeline
        # Only a function or the model makes a label linked. A file's codes may be of another kind.
        ours = (m.with_label(pipeline.labels[str(m.label)]) for m in note.mentions)
        given = [m if m.label.linked else replace(m, code=None) for m in ours]
        if given and self._method == Method.RANKER:
            linked = pipeline.link(note.text, given, note.name)
            return note.with_mentions(linked, linked.language)
        language = pipeline.kb.readers(note.text)[0].language.code
        return note.with_mentions(self._baseline.link(given), language)


def _with_findings(linked: Mention, given: Mention) -> Mention:
    """Return a linked mention with all that the file said of it, apart from its code."""
    return replace(
        linked, attributes=given.attributes, probability=given.probability, voters=given.voters
    )
