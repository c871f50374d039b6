"""Extracting plain text from HTML, RTF, escaped text and mojibake."""

import html
import re

from taxalink.support.errors import TaxalinkError

_BLOCKS = "html|body|p|div|br|table|tr|td|li|h[1-6]|pre"
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})(?:\s+[\w-]+\s*=[^<>]*)?\s*/?>", re.IGNORECASE)
_INLINE_TAG = re.compile(
    r"</(?:b|i|u|s|em|strong|span|font|sub|sup|a|del|ins|strike|label|select)>|<input\s",
    re.IGNORECASE,
)
_TAGS = (
    f"{_BLOCKS}|head|title|meta|link|style|script|thead|tbody|tfoot|th|col|colgroup|caption|ul|ol|dl"
    "|dt|dd|b|i|u|s|em|strong|span|font|sub|sup|a|img|hr|center|blockquote|small|big|mark|code|label"
    "|section|article|header|footer|main|nav|form|input|strike|del|ins|xml|[a-z]{1,3}:[a-z]+"
    "|select|option|optgroup|textarea|fieldset|legend|button|tt"
)
_FLAGS = "nowrap|checked|disabled|selected|hidden|readonly|required|multiple|border"
_ATTRIBUTE = rf"""\s+(?:[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+)|{_FLAGS})"""
# A parser would take "Hb <LIN. Crece SARM, CV >100" for a tag.
_NO_TAG = re.compile(
    rf"<(?!/?(?:{_TAGS})(?:{_ATTRIBUTE})*+\s*/?>|!--|!doctype|!\[|\?xml)", re.IGNORECASE
)
_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)  # the parser would drop what follows
_ENTITY = re.compile(r"&(?:#\d{2,6}|#x[0-9a-fA-F]{2,5}|[a-zA-Z]{2,8});")
_ESCAPED_TWICE = re.compile(r"&amp;(?=(?:#\d+|[a-zA-Z](?:acute|tilde|uml)|nbsp|lt|gt);)")
_ESCAPED_LINE = re.compile(r"\\r\\n|\\n[A-Z\s\\-]|\.\\n")  # as a database dumps a line break
_COLOUR = re.compile("\x1b\\[[0-9;]*m")  # as a terminal's output has
# Every match of the next two patterns starts with one of these. `in` is quicker than a search.
_DAMAGE_STARTS, _MOJIBAKE_STARTS = "\ufffd\u201a¡¢£¤‡Ž", "ÃÂ√âÎ"
# A replacement character, or a DOS or Mac Roman letter that was decoded as Windows-1252.
_DAMAGE = re.compile(rf"[{_DAMAGE_STARTS}](?<=[a-z].)[a-z]|\ufffd[a-z]")
_MOJIBAKE = re.compile("[ÃÂ√]|â€|Î[^a-zA-Z]")  # ftfy is slow, so only such text goes to it


def plain_text(text: str) -> str:
    """Return the text with any HTML or RTF markup removed, and mojibake repaired."""
    start = text[:20].lstrip("\ufeff \r\n")
    if start.startswith("%PDF-"):
        raise TaxalinkError("this is a PDF. Give it as a file whose name ends in .pdf.")
    if "&amp;" in text:
        text = _ESCAPED_TWICE.sub("&", text)
    if start.startswith("{\\rtf"):
        from taxalink.formats.markup.rtf import rtf_text

        text = rtf_text(text)
    elif "<" in text and (_BLOCK_TAG.search(text) or _INLINE_TAG.search(text)):
        text = _html_text(text)
    elif "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "\\n" in text and "\n" not in text.strip() and _ESCAPED_LINE.search(text):
        text = text.replace("\\r", "\r").replace("\\n", "\n").replace("\\t", "\t")
    return repaired(_COLOUR.sub("", text) if "\x1b" in text else text)


def repaired(text: str) -> str:
    """Return the text with mojibake repaired: "niÃ±a" becomes "niña"."""
    if not (any(map(text.__contains__, _MOJIBAKE_STARTS)) and _MOJIBAKE.search(text)):
        return text
    import ftfy

    return ftfy.fix_encoding(text, fix_c1_controls=False)


def is_damaged(text: str) -> bool:
    """Return whether a wrong encoding replaced letters in a way that cannot be undone."""
    return any(map(text.__contains__, _DAMAGE_STARTS)) and bool(_DAMAGE.search(text))


def _html_text(text: str) -> str:
    from taxalink.formats.markup.html import html_text

    source = _NO_TAG.sub("&lt;", _END.sub("", text.removeprefix("\ufeff")))
    # Text with no block tags keeps its own line breaks.
    return html_text(source if _BLOCK_TAG.search(text) else f"<pre>{source}</pre>")
