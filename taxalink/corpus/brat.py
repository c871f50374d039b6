"""brat's standoff format: a folder with an `.ann` file beside each note."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from taxalink.corpus.brat_names import escaped, unescaped
from taxalink.corpus.code import HOMO_SAPIENS, NO_CODE, Code
from taxalink.corpus.document import Assertion, Document, Label
from taxalink.corpus.folders import list_folder
from taxalink.corpus.table import Row, Table
from taxalink.corpus.tally import Tally
from taxalink.errors import TaxalinkError
from taxalink.files import read_lines

_DATABASE = "NCBITaxon"
_SETTINGS = {
    "annotation.conf": "[entities]\n{}\n[relations]\n<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, "
    "<OVL-TYPE>:<ANY>\n[events]\n[attributes]\nAssertion\tArg:SPECIES, Value:{}\n".format(
        "\n".join(Label), "|".join(Assertion)
    ),
    "tools.conf": f"[normalization]\n{_DATABASE}\t<URL>:https://www.ncbi.nlm.nih.gov/taxonomy, "
    "<URLBASE>:https://www.ncbi.nlm.nih.gov/taxonomy/%s\n",
}
_ONE_LINE = re.compile(r"\S(?:[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_SPAN = re.compile(r"(T\S+)\s+(\S+) ([0-9]+)(?: [0-9]+;[0-9]+)* ([0-9]+)\t(.*)")
_REFERENCE = re.compile(r"N\S+\s+\S+ (T\S+) ([^:\s]+):([^\t]+)(?:\t.*)?")
_COMMENT = re.compile(r"#\S*\s+AnnotatorNotes (T\S+)\t(.*)")


def write_brat(
    documents: Iterable[Document], folder: Path, describe: Callable[[Code], str]
) -> None:
    folder.mkdir()
    for name, content in _SETTINGS.items():
        (folder / name).write_bytes(content.encode())
    for note in documents:
        stem = escaped(note.name)
        if (folder / f"{stem}.txt").exists():  # where letter case does not count, say
            raise TaxalinkError(f"two notes would both be the file {stem}.txt. Rename one.")
        (folder / f"{stem}.txt").write_bytes(note.text.encode())
        (folder / f"{stem}.ann").write_bytes("".join(_lines(note, describe)).encode())


def read_brat(folder: Path) -> Table:
    """The annotations in LivingNER's columns."""
    notes = list_folder(folder, Tally()).notes
    texts = {name[:-4] for name in notes if name.lower().endswith(".txt")}
    stems = {path.stem for path in folder.glob("[!.]*.ann")}
    stems |= {stem for stem in texts if (folder / f"{stem}.ann").exists()}  # in subfolders
    if lacking := texts - stems:
        raise TaxalinkError(
            f"{folder / min(lacking)}.txt: no .ann file is beside it. Add an empty one if the "
            "note has no mention, or move the note away."
        )
    rows = [row for stem in sorted(stems) for row in _rows(folder / f"{stem}.ann", unescaped(stem))]
    coded = any(row["code"] for row in rows if row["label"].upper() != Label.HUMAN)
    columns = ("filename", "mark", "label", "off0", "off1", "span", *["code"] * coded)
    return Table(folder, columns, tuple(rows))


def _lines(note: Document, describe: Callable[[Code], str]) -> Iterator[str]:
    for number, m in enumerate(note.mentions, 1):
        parts = list(_ONE_LINE.finditer(note.text, m.start, m.end))  # brat's spans cross no line
        places = ";".join(f"{part.start()} {part.end()}" for part in parts)
        yield f"T{number}\t{m.label} {places}\t{' '.join(part[0] for part in parts)}\n"
        code = m.code or NO_CODE
        yield f"N{number}\tReference T{number} {_DATABASE}:{code}\t{describe(code) or code}\n"
        if m.assertion:
            yield f"A{number}\tAssertion T{number} {m.assertion}\n"


def _rows(path: Path, name: str) -> Iterator[Row]:
    spans, references, comments = [], dict[str, list[str]](), dict[str, str]()
    for number, raw in enumerate(read_lines(path), 1):
        line = raw.strip()
        if span := _SPAN.fullmatch(line):
            spans.append((number, span))
        elif reference := _REFERENCE.fullmatch(line):
            if re.search("ncbi|tax", reference[2], re.IGNORECASE):
                references.setdefault(reference[1], []).append(reference[3])
        elif (comment := _COMMENT.fullmatch(line)) and Code.is_valid(comment[2]):
            comments[comment[1]] = comment[2]
        elif line and not re.match(r"[#*AEMR]\S*\s", line):
            raise TaxalinkError(f"{path}, line {number}: not a brat annotation. Mend that line.")
    for number, span in spans:
        mark, label, start, end, text = span.groups()
        code = comments.get(mark) or "|".join(references.get(mark, ()))
        cells = {"filename": name, "mark": mark, "label": label, "span": text}
        code = str(HOMO_SAPIENS) if label.upper() == Label.HUMAN else code
        yield Row(path, number, cells | {"off0": start, "off1": end, "code": code})
