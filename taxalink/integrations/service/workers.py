"""The worker processes: sharing tasks among them, and replacing one that dies."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar

from taxalink.integrations.service import tasks
from taxalink.integrations.service.tasks import RequestError
from taxalink.pipeline.batch.workers import Setup, process_pool
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

T = TypeVar("T")

_TASKS_A_WORKER = 2  # so that the next is waiting when one ends
_SECONDS_A_CHECK = 1


class _Worker:
    """One process, in a pool of its own, since one death breaks a whole pool."""

    def __init__(self, setup: Setup) -> None:
        self.pool, self.busy = process_pool(1, tasks.start), 0
        self.loaded = self.pool.submit(tasks.load, setup)

    @property
    def ready(self) -> bool:
        return self.loaded.done() and not self.loaded.exception()

    @property
    def failed(self) -> bool:
        return self.loaded.done() and not self.ready


class Workers:
    def __init__(self, setup: Setup, jobs: int) -> None:
        """Start `jobs` workers, and wait until each has loaded the pipeline of `setup`."""
        self._setup = setup
        self._slots = asyncio.Semaphore(jobs * _TASKS_A_WORKER)
        self._all = [_Worker(setup) for _ in range(jobs)]
        try:
            self._fingerprints, *_ = (worker.loaded.result() for worker in self._all)
        except BrokenProcessPool:
            raise TaxalinkError("a worker was killed as it started. Try fewer --jobs.") from None

    @property
    def ready(self) -> int:
        return sum(worker.ready for worker in self._all)

    async def run(self, task: Callable[..., T], *arguments: Any) -> T:
        """Run `task` with the `arguments` on a worker. If that dies, retry once on a new one."""
        async with self._slots:
            place = self._all.index(min(self._all, key=lambda w: (w.failed, not w.ready, w.busy)))
            for _ in range(2):
                with suppress(BrokenProcessPool):
                    worker = self._all[place]
                    return await self._call(worker, tasks.guarded, self._setup, task, *arguments)
        raise RequestError(503, "two workers died on this request, perhaps for lack of memory.")

    async def map(self, task: Callable[..., T], parts: Iterable[Any]) -> list[T]:
        """Run `task` on each of the `parts`, a few at a time so that other requests get a turn."""
        pending, results = enumerate(parts), dict[int, T]()

        async def work() -> None:
            for number, part in pending:
                results[number] = await self.run(task, part)

        lanes = [asyncio.create_task(work()) for _ in range(len(self._all) * _TASKS_A_WORKER)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for lane in lanes:
                lane.cancel()
        return [results[number] for number in range(len(results))]

    async def watch(self) -> None:
        """Replace workers that die while idle or fail to load, and keep all on the same files."""
        while True:
            await asyncio.sleep(_SECONDS_A_CHECK)
            for worker in list(self._all):
                if worker.failed:
                    error = worker.loaded.exception()
                    cause = error if isinstance(error, TaxalinkError) else type(error).__name__
                    self._replace(worker, f"A worker could not load: {cause}")
                elif worker.ready and not worker.busy:
                    with suppress(BrokenProcessPool, RequestError):
                        await self._call(worker, os.getpid)
            self._align()

    def close(self) -> None:
        for worker in self._all:
            worker.pool.shutdown(cancel_futures=True)

    async def _call(self, worker: _Worker, function: Callable[..., T], *arguments: Any) -> T:
        worker.busy += 1
        try:
            if not worker.ready:
                await asyncio.wait([loaded := asyncio.wrap_future(worker.loaded)])
                loaded.exception()  # else asyncio logs it
            if worker not in self._all or isinstance(worker.loaded.exception(), BrokenProcessPool):
                raise BrokenProcessPool
            if worker.failed:
                raise RequestError(503, "no worker could load the KB, model and functions.")
            return await asyncio.wrap_future(worker.pool.submit(function, *arguments))
        except BrokenProcessPool:
            self._replace(worker, "A worker died.")
            raise
        finally:
            worker.busy -= 1

    def _align(self) -> None:
        """If a new worker found the KB, model or functions changed, restart the other workers."""
        ready = [worker for worker in self._all if worker.ready]
        if newer := next((w for w in ready if w.loaded.result() != self._fingerprints), None):
            self._fingerprints = newer.loaded.result()
            for worker in ready:
                if worker.loaded.result() != self._fingerprints:
                    self._replace(worker, "A worker has an earlier KB, model or functions.")

    def _replace(self, worker: _Worker, cause: str) -> None:
        if worker in self._all:
            log.warning("%s Starting another.", cause)
            self._all[self._all.index(worker)] = _Worker(self._setup)
            worker.pool.shutdown(wait=False)
