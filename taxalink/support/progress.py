"""Progress reports. The library draws nothing itself; the command line sets a tracker."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")

Tracker = Callable[[Iterable[Any], str, int | None], Iterable[Any]]
tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    log.debug(description)
    track = tracker.get()
    return iter(track(items, description, total) if track else items)
