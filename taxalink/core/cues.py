"""The phrases that functions, the linker and impact look for. `cues.toml` explains each kind."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from graphlib import CycleError
from pathlib import Path

from taxalink.core.named_words import NamedWords
from taxalink.core.phrase import Phrase
from taxalink.support.errors import TaxalinkError, UsageError
from taxalink.support.files import overlaid, read_settings

SHARED_CUES = Path(__file__).with_suffix(".toml")
_WORDS = "words"


class CueTable(dict[str, Phrase]):
    """A phrase for each kind of cue, compiled when it is first asked for."""

    def __init__(self, paths: Sequence[Path]) -> None:
        """Read the files, skipping missing ones. An earlier file's entries come first."""
        self._paths = " or ".join(str(path) for path in paths if path.exists())
        shared = tomllib.loads(SHARED_CUES.read_text("utf-8"))
        self._checked = False
        self._kinds: dict[str, list[str]] = {}
        words: dict[str, list[str]] = {}
        for path in (*paths, SHARED_CUES):
            for section, name, cues in _entries(path, shared):
                (words if section == _WORDS else self._kinds).setdefault(name, []).extend(cues)
        self._words = NamedWords()
        try:
            self._words.define_all({name: cues or ["(?!)"] for name, cues in words.items()})
        except KeyError as error:
            raise self._unknown(error) from None
        except CycleError as error:
            raise TaxalinkError(f"{self._paths}: <{error.args[1][0]}> uses itself.") from None

    def __missing__(self, kind: str) -> Phrase:
        cues = self._kinds[kind] or ["(?!)"]
        try:
            return self.setdefault(kind, Phrase(self._words.expanded(cues), checked=self._checked))
        except KeyError as error:
            raise self._unknown(error) from None
        except re.error:
            raise _malformed(self._paths, kind) from None

    def has(self, kind: str) -> bool:
        """Return whether the language gives any cue of this kind."""
        return bool(self._kinds[kind])

    def check(self) -> None:
        """Compile every kind of cue, so that a wrong pattern raises its error now."""
        self._checked = True
        for kind in self._kinds:
            _ = self[kind]

    def _unknown(self, name: KeyError) -> UsageError:
        return UsageError(f"{self._paths}: <{name.args[0]}> is not among the [words].")


def _entries(
    path: Path, shared: dict[str, dict[str, object]]
) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the section, name and alternatives of each entry in a file of cues."""
    sections = shared if path == SHARED_CUES else read_settings(path, {name: {} for name in shared})
    for section, given in sections.items():
        if not isinstance(given, dict):
            raise TaxalinkError(f"{path}: '{section}' is a section. Write it as [{section}].")
        if section != _WORDS:
            overlaid(shared[section], given, path)
        for name, cues in given.items():
            listed = [cues] if isinstance(cues, str) else cues
            if not (isinstance(listed, list) and all(isinstance(cue, str) for cue in listed)):
                raise _malformed(path, name)
            yield section, name, listed


def _malformed(path: Path | str, kind: str) -> UsageError:
    return UsageError(f"{path}: '{kind}' is not a list of regular expressions.")
