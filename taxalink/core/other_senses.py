"""The neighbouring words that show that a word names neither an organism nor a person."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from taxalink.support.files import read_text


class Sense(NamedTuple):
    """Patterns for a `Phrase`, each of which may be empty."""

    before: str = ""
    after: str = ""
    near: str = ""


def read_senses(paths: Iterable[Path]) -> dict[str, list[Sense]]:
    """Read the senses of each folded word, skipping missing files. See docs/lexicon.md."""
    senses: dict[str, list[Sense]] = {}
    for path in filter(Path.exists, paths):
        for line in read_text(path).splitlines():
            if line and not line.startswith("#"):
                listed, *phrases = line.split("\t")
                for word in listed.split("|"):
                    senses.setdefault(word, []).append(Sense(*phrases[:3]))
    return senses
