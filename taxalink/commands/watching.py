"""Running a command again whenever the user's functions change."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from taxalink.commands.terminal import say
from taxalink.support.errors import TaxalinkError

T = TypeVar("T")

_SECONDS = 0.02

_Stamps = dict[Path, tuple[int, int] | None]


class Watcher:
    """A watch on a file of functions, the modules and word lists that it loads, and a KB."""

    def __init__(self, functions: Path, kb: Path) -> None:
        self._functions, self._stamps = functions, _stamps([functions, kb])
        self._opened: list[Path] | None = None
        self._modules: dict[str, Path] = {}
        sys.addaudithook(self._audit)

    def run(self, load: Callable[[], T], use: Callable[[T], None]) -> None:
        """Call `use(load())` after every edit until Ctrl-C. Print an error and keep watching."""
        with suppress(KeyboardInterrupt):
            while True:
                try:
                    use(self._load(load))
                except TaxalinkError as error:
                    say(f"taxalink: {error}")
                sys.stdout.flush()
                say(f"Watching {self._functions}. Ctrl-C ends it.")
                self._wait()

    def _load(self, load: Callable[[], T]) -> T:
        for name in self._modules:  # so that they are imported anew
            sys.modules.pop(name, None)
        earlier, self._opened = set(sys.modules), []
        try:
            return load()
        finally:
            opened, self._opened = self._opened, None
            folder = self._functions.resolve().parent
            self._modules = _modules_in(folder, sys.modules.keys() - earlier)
            theirs = (p for p in opened if p.suffix != ".pyc" and "site-packages" not in p.parts)
            self._stamps = _stamps([*theirs, *self._modules.values()]) | self._stamps

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._opened is not None:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                self._opened.append(Path(os.fsdecode(path)))

    def _wait(self) -> None:
        # Collect garbage while the user edits, and freeze the rest so that runs do not scan it.
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        while (now := _stamps(self._stamps)) == self._stamps:
            time.sleep(_SECONDS)
        while now != self._stamps:  # an editor may save in several steps
            time.sleep(_SECONDS)
            self._stamps, now = now, _stamps(now)


def _modules_in(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """Return the named modules that are in the folder, apart from a virtual environment's."""
    paths = ((name, getattr(sys.modules[name], "__file__", None)) for name in names)
    return {
        name: Path(path)
        for name, path in paths
        if isinstance(path, str) and not name.startswith("taxalink")
        if Path(path).with_suffix("").is_relative_to(folder / name.partition(".")[0])
    }


def _stamps(files: Iterable[Path]) -> _Stamps:
    """Return each file's modification time and size, or None if it is missing."""
    stamps: _Stamps = dict.fromkeys(files)
    for path in stamps:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
