"""brat's standoff format: a folder with an `.ann` file beside each note."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

from taxalink.core import Attribute, Document, Label, Labels, Mention
from taxalink.core.attributes import JOIN, KeyedAttribute
from taxalink.core.code import HOMO_SAPIENS, Code
from taxalink.core.document import BUILT_IN_ATTRIBUTES
from taxalink.formats.folders import escaped, list_folder, unescaped
from taxalink.formats.record import SUBMISSION_COLUMNS, Describe, RecordLayout
from taxalink.formats.table import Row, Table, heading_key
from taxalink.formats.tally import Tally
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import read_lines, read_text

log = logging.getLogger(__name__)

_DATABASE = "NCBITaxon"
_TOOLS = (
    f"[normalization]\n{_DATABASE}\t<URL>:https://www.ncbi.nlm.nih.gov/taxonomy, "
    "<URLBASE>:https://www.ncbi.nlm.nih.gov/taxonomy/%s\n"
)
_SETTINGS = "annotation.conf"
_OVERLAPS = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
_MEMBER = "-"  # between the name of an attribute with several values and one of them
_VALUE = re.compile(r"[\w-]+")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) (T\S+)(?: (\S+))?")
_ONE_LINE = re.compile(r"\S(?:[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_SPAN = re.compile(r"(T\S+)\s+(\S+) ([0-9]+)(?: [0-9]+;[0-9]+)* ([0-9]+)\t(.*)")
_REFERENCE = re.compile(r"N\S+\s+\S+ (T\S+) ([^:\s]+):([^\t]+)(?:\t.*)?")
_COMMENT = re.compile(r"#\S*\s+AnnotatorNotes (T\S+)\t(.*)")


def write_brat(
    documents: Iterable[Document], layout: RecordLayout, describe: Describe, folder: Path
) -> None:
    folder.mkdir()
    listed = (a for a in layout.attributes if a.values or (a.kind is bool and not a.several))
    listed = (a for a in listed if not isinstance(a, KeyedAttribute))
    attributes = [a for a in listed if all(map(_VALUE.fullmatch, a.values))]
    if others := [each.name for each in layout.own if each not in attributes]:
        log.warning(
            "brat has room only for attributes that are yes or no, or whose values are listed "
            "words. These are not written: %s.",
            ", ".join(others),
        )
    labels = set[Label]()
    for note in documents:
        stem = escaped(note.name)
        if (folder / f"{stem}.txt").exists():  # where letter case does not count, say
            raise TaxalinkError(f"two notes would both be the file {stem}.txt. Rename one.")
        (folder / f"{stem}.txt").write_bytes(note.text.encode())
        (folder / f"{stem}.ann").write_bytes("".join(_lines(note, attributes, describe)).encode())
        labels.update(mention.label for mention in note.mentions)
    (folder / "tools.conf").write_bytes(_TOOLS.encode())
    settings = "".join(f"{line}\n" for line in _settings(Labels(labels), attributes))
    (folder / _SETTINGS).write_bytes(settings.encode())


def _settings(labels: Labels, attributes: Iterable[Attribute[Any]]) -> Iterator[str]:
    yield from ("[entities]", *labels, "[relations]", _OVERLAPS, "[events]", "[attributes]")
    for attribute in attributes:
        ours = attribute in BUILT_IN_ATTRIBUTES
        name, on = _name(attribute), "|".join(x for x in labels if not (ours and x == Label.HUMAN))
        if attribute.several:
            yield from (f"{name}{_MEMBER}{value}\tArg:{on}" for value in attribute.values)
        else:
            values = "|".join(attribute.values)
            yield f"{name}\tArg:{on}, Value:{values}" if values else f"{name}\tArg:{on}"


def _name(attribute: Attribute[Any]) -> str:
    return attribute.name.capitalize() if attribute in BUILT_IN_ATTRIBUTES else attribute.name


def read_brat(folder: Path) -> Table:
    """Read a folder's annotations as a table with LivingNER's columns."""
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
    settings = read_text(folder / _SETTINGS) if (folder / _SETTINGS).is_file() else ""
    declared = re.findall(r"(?m)^(\w+)\S*\s+Arg:", settings.partition("[attributes]")[2])
    used = (key for row in rows for key in row.cells if key not in ("code", *SUBMISSION_COLUMNS))
    named = {heading_key(name): name for name in (*used, *declared)}
    spans = (*SUBMISSION_COLUMNS[:-1], *["code"] * coded)
    headings = (*spans, "taxon", *named.values(), "probability")  # as `RecordLayout` has them
    return Table(folder, dict.fromkeys(headings, str), tuple(rows))


def _lines(
    note: Document, attributes: Iterable[Attribute[Any]], describe: Describe
) -> Iterator[str]:
    extra = count(len(note.mentions) + 1)  # a mention's first attribute has the mention's number
    for number, m in enumerate(note.mentions, 1):
        parts = list(_ONE_LINE.finditer(note.text, m.start, m.end))  # brat's spans cross no line
        places = ";".join(f"{part.start()} {part.end()}" for part in parts)
        yield f"T{number}\t{m.label} {places}\t{' '.join(part[0] for part in parts)}\n"
        if code := m.code:
            reference = f"{code.label or _DATABASE}:{code}\t{describe(code) or code}"
            yield f"N{number}\tReference T{number} {reference}\n"
        stated = (line for each in attributes for line in _stated(each, m, f"T{number}"))
        for line, serial in zip(stated, chain([number], extra), strict=False):
            yield f"A{serial}\t{line}\n"


def _stated(attribute: Attribute[Any], mention: Mention, mark: str) -> list[str]:
    """Return the bodies of the lines that state one attribute of a mention."""
    name, value = _name(attribute), attribute.of(mention)
    if attribute.several:
        return [f"{name}{_MEMBER}{one} {mark}" for one in value]
    return [f"{name} {mark}" + f" {value}" * bool(attribute.values)] if value else []


def _rows(path: Path, name: str) -> Iterator[Row]:
    spans, references, comments = [], dict[str, list[str]](), dict[str, str]()
    attributes: dict[str, dict[str, list[str]]] = {}
    for number, raw in enumerate(read_lines(path), 1):
        line = raw.strip()
        if span := _SPAN.fullmatch(line):
            spans.append((number, span))
        elif reference := _REFERENCE.fullmatch(line):
            labels = (span[2] for _, span in spans if span[1] == reference[1])
            if re.search("ncbi|tax", reference[2], re.IGNORECASE) or reference[2] in labels:
                references.setdefault(reference[1], []).append(reference[3])
        elif (comment := _COMMENT.fullmatch(line)) and Code.is_valid(comment[2]):
            comments[comment[1]] = comment[2]
        elif attribute := _ATTRIBUTE.fullmatch(line):
            called, _, member = attribute[1].partition(_MEMBER)
            values = attributes.setdefault(attribute[2], {}).setdefault(heading_key(called), [])
            values.append(attribute[3] or member or "True")
        elif line and not re.match(r"[#*AEMR]\S*\s", line):
            raise TaxalinkError(f"{path}, line {number}: not a brat annotation. Correct that line.")
    for number, span in spans:
        mark, label, start, end, text = span.groups()
        code = comments.get(mark) or "|".join(references.get(mark, ()))
        cells = {"filename": name, "mark": mark, "label": label, "span": text}
        code = str(HOMO_SAPIENS) if label.upper() == Label.HUMAN else code
        stated = {key: JOIN.join(values) for key, values in attributes.get(mark, {}).items()}
        cells |= {"off0": start, "off1": end, "code": code}
        yield Row(f"{path}, line {number}", stated | cells)
