"""The boxes and signs that word processors draw from symbol fonts."""

EMPTY_BOX, TICKED_BOX = "☐", "☒"

# By font, the Unicode character that each byte draws.
_FONTS = {
    "wingdings": {
        **dict.fromkeys((0x6F, 0x70, 0x71, 0x72, 0xA1, 0xA8), EMPTY_BOX),
        **dict.fromkeys((0x78, 0xFD, 0xFE), TICKED_BOX),
        **dict.fromkeys((0x9F, 0xA7, 0xD8), "•"),
        **{0xE0: "→", 0xE8: "→", 0xFB: "✗", 0xFC: "✓"},
    },
    "wingdings 2": {
        **dict.fromkeys((0x2A, 0x99, 0xA3), EMPTY_BOX),
        **dict.fromkeys((0x51, 0x52, 0x53, 0x54), TICKED_BOX),
        **{0x4F: "✗", 0x50: "✓"},
    },
    "symbol": {0x61: "α", 0x62: "β", 0x6D: "μ", 0xA3: "≤", 0xB1: "±", 0xB3: "≥", 0xB7: "•"},  # noqa: RUF001
}
_PRIVATE_USE = 0xF000  # Word adds this to a symbol font's bytes


def is_symbol_font(font: str) -> bool:
    return font.strip().lower() in _FONTS


def drawn(text: str, font: str) -> str:
    """Return the characters that this text shows when it is set in the font."""
    signs = _FONTS.get(font.strip().lower())
    if not signs:
        return text
    codes = (ord(c) - _PRIVATE_USE if ord(c) >> 8 == _PRIVATE_USE >> 8 else ord(c) for c in text)
    return "".join(signs.get(code, chr(code) if code >= ord(" ") else " ") for code in codes)
