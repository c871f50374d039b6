"""Making many small edits, each of which is saved in the KB at once.

`editing` copies the file, which is slow for the full KB. Here an edit goes to a draft that was
copied beforehand, and the draft then replaces the KB. The replaced file becomes the next draft.
If no process has it open, the same edit is applied to it; otherwise the KB is copied again.
"""

import os
import sys
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Self, TypeVar

from taxalink.kb.database import IN_PLACE, Database, check_writable, locked
from taxalink.kb.edits import Editor
from taxalink.support.files import replacing

T = TypeVar("T")


class LiveEditor:
    """A context manager that edits the KB at `path`. `open_editor` begins each transaction."""

    def __init__(
        self, path: Path, open_editor: Callable[[Database], AbstractContextManager[Editor]]
    ) -> None:
        self.path, self._open_editor = path, open_editor

    def __enter__(self) -> Self:
        self._draft = _Draft(self.path)
        self._background = ThreadPoolExecutor(1)
        self._ready = self._background.submit(self._update_draft)
        return self

    def __exit__(self, *exception: object) -> None:
        self._background.shutdown()
        self._draft.discard()

    def apply(self, change: Callable[[Editor], T]) -> T:
        """Make a change in one transaction, and return its result once the KB has it.

        `change` may be called again on another thread, so it must do nothing but edit.
        """
        if IN_PLACE:
            return self._edit(self.path, change)
        check_writable(self.path)
        wait([self._ready])
        if self._ready.exception():
            self._draft.path.unlink(missing_ok=True)  # the error recurs below, if it still holds
        with locked(self.path):
            self._update_draft()  # another command may have changed the KB
            result = self._edit(self._draft.path, change)
            edited, self._draft = self._draft, _Draft(self.path)
            with suppress(OSError):  # not every file system has hard links
                os.link(self.path.resolve(), self._draft.path)
            try:
                edited.publish()
            except BaseException:
                self._draft.path.unlink(missing_ok=True)  # it may still be the KB itself
                raise
        self._ready = self._background.submit(self._catch_up, change)
        return result

    def _edit(self, file: Path, change: Callable[[Editor], T]) -> T:
        with closing(Database(file)) as database:
            database.path = self.path  # for messages
            database.run("PRAGMA secure_delete = ON")  # so that an undone name leaves the file
            with self._open_editor(database) as editor:
                return change(editor)

    def _catch_up(self, change: Callable[[Editor], object]) -> None:
        if _is_unused(self._draft.path):
            self._edit(self._draft.path, change)
        else:
            self._draft.path.unlink(missing_ok=True)
        self._update_draft()

    def _update_draft(self) -> None:
        """Copy the KB to the draft, unless their fingerprints and other facts agree."""
        if IN_PLACE:
            return
        with (
            closing(Database(self.path)) as kb,
            closing(Database(self._draft.path, create=True)) as draft,
        ):
            if _facts(kb) != _facts(draft):
                kb.copy_to(draft)


class _Draft:
    """A `replacing` block that stays open until the draft is published or discarded."""

    def __init__(self, target: Path) -> None:
        def block() -> Generator[Path, None, None]:
            with replacing(target) as path:
                yield path

        self._block = block()
        self.path = next(self._block)

    def publish(self) -> None:
        next(self._block, None)

    def discard(self) -> None:
        self._block.close()


def _facts(database: Database) -> dict[str, str]:
    return database.facts() if database.value("PRAGMA user_version") else {}


def _is_unused(file: Path) -> bool:
    """Return whether a file has no other link and is open nowhere. Only Linux can tell."""
    if sys.platform == "linux":
        import fcntl
        import signal

        with suppress(OSError), file.open("rb") as opened:
            fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease's SIGIO would kill
            fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_WRLCK)  # refused if it is open elsewhere
            return file.stat().st_nlink == 1
    return False
