"""Annotating notes in several processes, with the results in the notes' order."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from threading import Thread, Timer
from typing import NamedTuple

from taxalink.formats.source import Source
from taxalink.models.folder import model_fingerprint
from taxalink.pipeline.annotating import ALLOCATIONS_A_COLLECTION, Pipeline, load
from taxalink.pipeline.batch.results import outcome_of, stored
from taxalink.support.errors import TaxalinkError
from taxalink.support.stopping import STOP_SIGNALS


class Setup(NamedTuple):
    """The settings from which each process loads its pipeline."""

    model: Path | None = None
    kb: Path | None = None
    lfs: Path | None = None
    language: str | None = None
    labels: str | None = None
    attributes: bool = True
    """False if the output format cannot hold attributes, so that their stages are skipped."""

    def load(self) -> Pipeline:
        return load(self.model, self.kb, self.lfs, language=self.language, labels=self.labels)

    def fingerprints(self, loaded: Pipeline) -> dict[str, str]:
        """Return fingerprints of all that a note's result depends on, apart from the note."""
        return {
            "model": model_fingerprint(self.model),
            "KB": loaded.kb.facts["fingerprint"],
            "labeling functions": loaded.functions.fingerprint,
            "labels": self.labels or "",
            "format": "" if self.attributes else "no attributes",
            "language": "" if loaded.kb.detects else loaded.kb.language.code,
            "version of taxalink": version("taxalink"),
        }


NOTES_A_TASK, _TASKS_A_JOB = 16, 4
_GRACE = 3  # seconds that a worker has to finish after SIGTERM
loaded_once = cache(Setup.load)


def in_parallel(
    sources: Iterable[Source], setup: Setup, kb: str, jobs: int
) -> Generator[tuple[Source, str], None, None]:
    """Yield each source with its result, in order. Each worker's KB must have fingerprint `kb`."""
    os.environ["OMP_NUM_THREADS"] = "1"  # for the workers: each has one core
    pool = process_pool(jobs, start_worker)
    stream, pending = iter(sources), deque[tuple[list[Source], Future[list[str]]]]()
    try:
        while True:
            while len(pending) < jobs * _TASKS_A_JOB and (
                task := list(islice(stream, NOTES_A_TASK))
            ):
                pending.append((task, pool.submit(_results, task, setup, kb)))
            if not pending:
                break
            task, future = pending.popleft()
            yield from zip(task, future.result(), strict=True)
    except BrokenProcessPool:
        raise TaxalinkError(
            "a worker process was killed, perhaps for want of memory. Try fewer --jobs."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def process_pool(jobs: int, start: Callable[[], None]) -> ProcessPoolExecutor:
    """Return a pool of spawned processes, because an SQLite connection must not cross a fork."""
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), start)


def start_worker() -> None:
    def end_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    def end_soon(*_: object) -> None:
        """Exit after a delay, or the pool could wait for ever for a half-sent result."""
        timer = Timer(_GRACE, os._exit, [1])
        timer.daemon = True
        timer.start()

    # The parent handles signals sent to the process group. A broken pool also sends SIGTERM.
    for each in STOP_SIGNALS:
        signal.signal(each, end_soon if each == signal.SIGTERM else signal.SIG_IGN)
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    Thread(target=end_with_the_parent, daemon=True).start()


def _results(task: list[Source], setup: Setup, kb: str) -> list[str]:
    pipeline = loaded_once(setup)
    if pipeline.kb.facts["fingerprint"] != kb:
        raise TaxalinkError(f"{pipeline.kb.path}: this KB changed as the run began. Run it again.")
    return [stored(outcome_of(s, pipeline, setup.attributes), pipeline.layout) for s in task]
