"""A Word document as plain text."""

import io
import warnings
from collections.abc import Iterator, Mapping
from typing import Any
from zipfile import ZipFile

from docx2python import docx2python
from docx2python.iterators import iter_at_depth
from lxml import etree

from taxalink.formats.markup.grid import MOST_COLUMNS, table_text
from taxalink.formats.markup.symbols import drawn
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_unpacked

_LARGEST = 10**9  # bytes unpacked
_PARTS = ("header", "officeDocument", "footer", "footnotes", "endnotes")
_IS_ON = "[not(@w:val = '0' or @w:val = 'false' or @w:val = 'off')]"
# What a reader of the finished document does not see, and what the library would leave as markup.
_REMOVED = (
    f"//w:r[w:rPr/*[self::w:strike or self::w:dstrike or self::w:vanish]{_IS_ON}]"
    " | //w:tr[w:trPr/w:del] | //w:del | //w:moveFrom | //w:pPr/w:tabs"
    " | //w:footnoteReference | //w:endnoteReference"
    " | //*[local-name() = 'Fallback' or local-name() = 'blip' or local-name() = 'imagedata'"
    " or local-name() = 'docPr']"
)


def word_text(data: bytes) -> str:
    """Return the document's text, with its tables, headers, footers and footnotes."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            check_unpacked("it", sum(part.file_size for part in archive.infolist()), _LARGEST)
        with warnings.catch_warnings(action="ignore"), _opened(data) as document:
            reader = document.docx_reader
            parts = (part for kind in _PARTS for part in reader.files_of_type(kind))
            texts = (_part_text(part, reader.zipf.read(part.path)) for part in parts)
            return "\n\n".join(filter(str.strip, texts))
    except TaxalinkError:
        raise
    except Exception:  # each library raises its own errors, which may quote the note's text
        raise TaxalinkError("not a Word document, or one with a password. Save it again.") from None


def _opened(data: bytes) -> Any:
    return docx2python(io.BytesIO(data), duplicate_merged_cells=False)


def _part_text(part: Any, xml: bytes) -> str:
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    for element in _find(root, _REMOVED):
        element.getparent().remove(element)
    etree.strip_tags(root, "{*}hyperlink")
    for text in _find(root, "//w:r[w:rPr/w:rFonts/@w:ascii]/w:t"):
        text.text = drawn(text.text or "", _find(text, "string(../w:rPr/w:rFonts/@w:ascii)"))
    for symbol in _find(root, "//w:sym"):
        character = chr(int(_find(symbol, "string(@w:char)") or "20", 16))
        symbol.text = drawn(character, _find(symbol, "string(@w:font)"))
        symbol.tag = etree.QName(root.nsmap["w"], "t").text
    paragraphs = iter_at_depth(part.get_content(root), 4)
    return "\n".join(_lines(root, {each.elem: _paragraph_text(each) for each in paragraphs}))


def _paragraph_text(paragraph: Any) -> str:
    text = "".join(paragraph.run_strings)
    if paragraph.list_position[0]:  # the library puts tabs around a list's bullet or number
        bullet, _, rest = text.lstrip("\t").partition("\t")
        text = f"{'-' if bullet == '--' else bullet} {rest}"
    return f"\n{text}" if paragraph.style.startswith("Heading") else text


def _lines(parent: Any, texts: Mapping[Any, str]) -> Iterator[str]:
    """Yield the paragraphs and tables under an element, in order."""
    for element in parent.iterchildren("*"):
        if etree.QName(element).localname == "tbl":
            yield table_text(list(_cells(row, texts)) for row in _within(element, "tr"))
            continue
        if element in texts:
            yield texts[element]
        yield from _lines(element, texts)  # a text box is inside a paragraph


def _cells(row: Any, texts: Mapping[Any, str]) -> Iterator[str]:
    yield from [""] * _count(row, "w:trPr/w:gridBefore")
    for cell in _within(row, "tc"):
        yield "\n".join(_lines(cell, texts))
        yield from [""] * (_count(cell, "w:tcPr/w:gridSpan") - 1)


def _within(parent: Any, name: str) -> Any:
    """Return a table's rows or a row's cells, also where a content control wraps them."""
    return _find(parent, f"w:{name} | w:sdt/w:sdtContent/w:{name} | w:customXml/w:{name}")


def _count(element: Any, path: str) -> int:
    return min(int(_find(element, f"string({path}/@w:val)") or 0), MOST_COLUMNS)


def _find(element: Any, path: str) -> Any:
    return element.xpath(path, namespaces={"w": element.nsmap["w"]})
