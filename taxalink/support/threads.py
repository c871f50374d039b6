"""Locks, cached properties and output redirection that are safe across threads and forks."""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock, get_ident
from typing import TYPE_CHECKING, Any, TextIO
from weakref import WeakSet

_locks: "WeakSet[RLock]" = WeakSet()
_held: list[RLock] = []
_registry = RLock()


def fork_safe_lock() -> RLock:
    """Return a lock that a fork waits for, so that no child inherits it while it is held."""
    with _registry:
        _locks.add(lock := RLock())
    return lock


def _acquire_all() -> None:
    _registry.acquire()
    for lock in list(_locks):
        lock.acquire()
        _held.append(lock)


def _release_all() -> None:
    while _held:
        _held.pop().release()
    _registry.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all
    )

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """`cached_property` without 3.11's class-wide lock, which a fork can leave held."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))


class _ByThread:
    """A proxy for stdout or stderr that routes each thread to its own stream, if it has one."""

    def __init__(self, default: TextIO) -> None:
        self.default = default
        self.streams: dict[int, TextIO] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.streams.get(get_ident(), self.default), name)


_streams_lock = fork_safe_lock()
# One for each stream, and never dropped: `print` holds no reference to the stream that it is using.
_routers: dict[int, _ByThread] = {}


@contextmanager
def printing_to(stream: TextIO, name: str = "stdout") -> Iterator[None]:
    """Redirect stdout, or the stream called `name`, for this thread alone."""
    with _streams_lock:
        current: Any = getattr(sys, name)
        if not isinstance(current, _ByThread):
            current = _routers.setdefault(id(current), _ByThread(current))
            setattr(sys, name, current)
        outer = current.streams.get(get_ident())
        current.streams[get_ident()] = stream
    try:
        yield
    finally:
        with _streams_lock:
            if outer:
                current.streams[get_ident()] = outer
            else:
                del current.streams[get_ident()]
            if not current.streams and getattr(sys, name) is current:
                setattr(sys, name, current.default)
