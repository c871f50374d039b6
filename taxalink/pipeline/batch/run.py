"""One run of the pipeline over a command's inputs."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from pathlib import Path

from taxalink.core import Document
from taxalink.formats.notes import Notes
from taxalink.formats.source import Source
from taxalink.pipeline.batch.journal import Journal, journal_for
from taxalink.pipeline.batch.results import Outcome, outcome_of, restored, stored
from taxalink.pipeline.batch.workers import Setup, in_parallel
from taxalink.support.errors import FunctionError, ResourceError, TaxalinkError
from taxalink.support.progress import progress
from taxalink.support.stopping import check_not_stopped

log = logging.getLogger(__name__)

Writer = Callable[[Iterable[Document], Path | None], None]
"""A function that writes the annotated notes, given a folder for its draft."""


class Run:
    """A batch run. The constructor reads all the input, so that a faulty table fails at once."""

    def __init__(
        self, notes: Notes, setup: Setup, jobs: int = 1, check: Callable[[Source], object] = bool
    ) -> None:
        """Load the pipeline and scan the input. `check` sees each note, and may raise an error."""
        self._pipeline = setup.load()
        self._notes, self._setup, self._jobs = notes, setup, jobs
        self.kb, self.layout = self._pipeline.kb, self._pipeline.layout.keeping(notes.kept)
        self._inputs = hashlib.sha256()
        for source in progress(notes.distinct(), "Checking the input"):
            check(source)
            self._inputs.update(source.digest())
        if self._notes.count == 1:
            source.read()  # an unreadable note fails the run if it is the only one

    def write(self, writer: Writer, output: Path | None) -> None:
        """Annotate and write the notes. With an `output`, resume any interrupted run exactly."""
        fingerprints = {"input": self._inputs.hexdigest()}
        if output:
            fingerprints |= self._setup.fingerprints(self._pipeline)
        with journal_for(output, fingerprints) if output else nullcontext() as journal:
            try:
                with closing(self._results(journal)) as results:
                    writer(self._documents(results, journal), journal.drafts if journal else None)
            except FunctionError as error:
                if journal and not isinstance(error, ResourceError):
                    journal.forget()  # fixing the function will invalidate these results
                raise
        self._notes.finish()

    def _documents(self, results: Iterable[Outcome], journal: Journal | None) -> Iterator[Document]:
        seen, languages = 0, Counter[str | None]()
        for note in progress(results, "Annotating", self._notes.count):
            check_not_stopped()
            seen += 1
            if isinstance(note, Document):
                languages[note.language] += 1
                yield self._notes.done(note)
            else:
                self._notes.skip(note)
        if seen != self._notes.count:
            raise TaxalinkError("the input changed during the run. Run it afresh.")
        if self._notes.skipped == self._notes.count:
            if journal:
                journal.forget()
            raise TaxalinkError("no note could be read, so nothing was written.")
        self.kb.tell_languages(languages)

    def _results(self, journal: Journal | None) -> Generator[Outcome, None, None]:
        sources = iter(self._notes)
        if journal and journal.done:
            log.info(f"Resuming after {journal.done} of {self._notes.count} notes")
            for result, source in zip(journal.earlier(), sources, strict=False):
                yield restored(source, result, self.layout)
        if self._jobs == 1:
            for source in sources:
                outcome = outcome_of(source, self._pipeline, self._setup.attributes)
                if journal:
                    journal.add(stored(outcome, self.layout))
                yield outcome
            return
        fingerprint = self.kb.facts["fingerprint"]
        with closing(in_parallel(sources, self._setup, fingerprint, self._jobs)) as fresh:
            for source, result in fresh:
                if journal:
                    journal.add(result)
                yield restored(source, result, self.layout)
