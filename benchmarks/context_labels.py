"""Reading the labelled mentions on which the context and impact models are trained and scored."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from taxalink import Document, Label, Mention, Note, Pipeline
from taxalink.core import AXES
from taxalink.formats.folders import TEXT_FOLDER
from taxalink.formats.table import read_table

DATA = Path(__file__).parents[1] / "data" / "context"
FINDING = Label("FINDING")

# The letters are those of data/context/GUIDE.md.
_ASSERTIONS = dict(zip("anu", ("affirmed", "negated", "uncertain"), strict=True))
_STATUSES = dict(
    zip("phovg", ("present", "past", "other_person", "prevention", "general"), strict=True)
)
_AXES = dict(zip("PIFN", AXES, strict=True))
_MARK = re.compile(r"(\[\[|\{\{)([^][{}|]+)\|([anu][phovg]|xx)[PIFN]*(?:\]\]|\}\})")
_LONGEST_PHRASE = 5  # words


class Labelled(NamedTuple):
    """A note as the pipeline reads it, with its mentions and the right answer for some."""

    note: Note
    mentions: list[Mention]
    answers: dict[Mention, Mention]


def labelled(gold: Document, pipeline: Pipeline) -> Labelled:
    """Give each organism that the pipeline finds the label of the one that it overlaps."""
    note, found = pipeline.before_context(gold.text, gold.name)
    answers = {replace(m, attributes={}): m for m in gold.mentions if m.label == FINDING}
    mentions = [*(m for m in found if m.label != Label.HUMAN), *answers]
    for mention in (m for m in mentions if m.label != FINDING):
        for marked in gold.mentions:
            if (
                marked.label != FINDING
                and marked.start < mention.end
                and mention.start < marked.end
            ):
                answers[mention] = marked
    return Labelled(note, mentions, answers)


def is_held_out(name: str) -> bool:
    """Return whether a note is in the fifth that sets the temperature. Translations go together."""
    return crc32(name.encode()) % 5 == 0


def by_offset(labels: Path, corpus: Path, language: str) -> Iterator[Document]:
    """Yield the corpus's notes that a file of labels names, with its mentions."""
    rows: dict[str, list[tuple[int, int, str]]] = {}
    for row in read_table(labels).rows:
        place = int(row["off0"]), int(row["off1"]), row["label"]
        rows.setdefault(row["filename"], []).append(place)
    for name, marks in rows.items():
        text = (corpus / TEXT_FOLDER / f"{name}.txt").read_bytes().decode()
        mentions = (_mention(text, *mark, Label.SPECIES) for mark in marks)
        yield Document(name, text, tuple(mentions), language=language)


def written() -> Iterator[Document]:
    """Yield the model-written notes, whose marks are in their text."""
    for path in sorted((DATA / "written").glob("*.txt")):
        for number, marked in enumerate(path.read_text("utf-8").split("\n====\n")):
            text, *parts = _MARK.split(marked)
            mentions = []
            for brackets, words, letters, rest in zip(*[iter(parts)] * 4, strict=True):
                start, text = len(text), text + words + rest
                label = Label.SPECIES if brackets == "[[" else FINDING
                if letters != "xx":
                    mentions.append(_mention(text, start, start + len(words), letters, label))
            yield Document(f"{path.stem}-{number}", text, tuple(mentions), language=path.name[:2])


def negex(path: Path) -> Iterator[Document]:
    """Yield a note for each row of NegEx's test kit whose phrase is short and in its sentence."""
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        words, sentence = row["condition"].upper().split(), row["sentence"]
        phrase = re.search(r"\s+".join(map(re.escape, words)), sentence)
        if phrase and len(words) <= _LONGEST_PHRASE:
            text = sentence[: phrase.start()] + phrase[0].lower() + sentence[phrase.end() :]
            status = {"Recent": "p", "Historical": "h"}.get(row["temporality"], "g")
            letters = "n" if row["negation"] == "Negated" else "a"
            letters += status if row["experiencer"] == "Patient" else "o"
            mention = _mention(text, *phrase.span(), letters, FINDING)
            yield Document(text.lower(), text, (mention,), language="en")


def _mention(text: str, start: int, end: int, letters: str, label: Label) -> Mention:
    return Mention(start, end, label, text[start:end]).with_attributes(
        assertion=_ASSERTIONS[letters[0]],
        status=_STATUSES[letters[1]],
        impact=tuple(_AXES[letter] for letter in letters[2:]),
    )
