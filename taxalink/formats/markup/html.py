"""HTML as plain text."""

import re
from collections.abc import Iterator
from typing import Any

from inscriptis.css_profiles import RELAXED_CSS_PROFILE
from inscriptis.html_engine import Inscriptis
from inscriptis.html_properties import Display
from inscriptis.model.config import ParserConfig
from inscriptis.model.html_element import HtmlElement
from lxml.html import HTMLParser, document_fromstring

from taxalink.formats.markup.grid import MOST_COLUMNS, table_text
from taxalink.formats.markup.symbols import EMPTY_BOX, TICKED_BOX, drawn
from taxalink.support.errors import TaxalinkError

_BLOCK = HtmlElement(display=Display.block)
_HEADING = HtmlElement(display=Display.block, margin_before=1)
_LAYOUT = ParserConfig(
    css=RELAXED_CSS_PROFILE
    | dict.fromkeys(("p", "div", "ul", "ol", "dt", "dd", "section", "caption", "fieldset"), _BLOCK)
    | {f"h{level}": _HEADING for level in range(1, 7)}
)
_REMOVED = (
    "//del | //s | //strike | //*[@hidden] | //input[@type='hidden']"
    " | //*[contains(@style, 'line-through')]"
)
_FONT = re.compile(r"font-family:\s*['\"]?([^;,'\"]+)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml refuses to store them


def html_text(source: str) -> str:
    parser = HTMLParser(encoding="utf-8", huge_tree=True)
    page = document_fromstring(f"<div>{_CONTROL.sub(' ', source)}".encode(), parser)
    for element in page.xpath(_REMOVED):
        if element.getparent() is not None:
            element.drop_tree()
    for element in page.xpath("//*[@face or contains(@style, 'font-family')][text()]"):
        font = _FONT.search(element.get("style", ""))
        _fill(element, drawn(element.text or "", font[1] if font else element.get("face", "")))
    for field in page.xpath("//input | //select"):
        _replace(field, "span", f" {_answer(field)} ")
    for blank in page.xpath("//p[. = '\u00a0'][not(.//br)]"):  # how editors save an empty line
        blank.append(blank.makeelement("br"))
    try:
        # Inner tables come first. The library would pad every cell to its column's widest.
        for table in reversed(page.xpath("//table")):
            captions = [_text(caption) for caption in table.findall("caption")]
            rows = table_text(_rows(table))
            follows = (above := table.getprevious()) is not None and above.tag == "table"
            _replace(table, "pre", "\n".join([*[""] * follows, *captions, rows]))
        return _text(page)
    except RecursionError:
        raise TaxalinkError("its HTML nests too deeply. Save it as plain text.") from None


def _answer(field: Any) -> str:
    """Return what a form's field shows."""
    if field.tag == "select":
        chosen = field.xpath(".//option[@selected]") or field.xpath(".//option")[:1]
        return ", ".join(option.text_content() for option in chosen)
    if field.checkable:
        return TICKED_BOX if field.checked else EMPTY_BOX
    return str(field.get("value", "")) if field.type in ("text", "number", "date") else ""


def _rows(table: Any) -> Iterator[list[str]]:
    covered: dict[int, int] = {}  # by column, the row at which a merged cell ends
    # Text that is in no cell is shown by browsers, so it is kept as a row.
    yield from ([text] for text in table.xpath("(. | .//tr)/text()") if text.strip())
    for number, row in enumerate(table.xpath(".//tr") or [table]):
        cells: list[str] = []
        for cell in row.xpath("*[not(self::tr)]"):
            while covered.get(len(cells), 0) > number:
                cells.append("")
            columns = range(len(cells), len(cells) + _span(cell, "colspan"))
            covered |= dict.fromkeys(columns, number + _span(cell, "rowspan"))
            cell.tag, cell.tail = "div", None
            cells += [_text(cell), *[""] * (len(columns) - 1)]
        yield cells


def _span(cell: Any, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    return min(int(value) or 1, MOST_COLUMNS) if value.isdecimal() else 1


def _replace(element: Any, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag = tag
    _fill(element, text)


def _fill(element: Any, text: str) -> None:
    element.text = _CONTROL.sub(" ", text)


def _text(element: Any) -> str:
    return str(Inscriptis(element, _LAYOUT).get_text())
