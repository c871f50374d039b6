"""The text of a PDF, with its columns kept."""

import io
import logging

from pypdf import PageObject, PdfReader

from taxalink.support.errors import TaxalinkError

_FEWEST_WORDS = 10  # on a page with a picture. A scanner's stamp has fewer.
_TALLEST_LOGO = 700  # pixels

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its warnings may quote the file


def pdf_text(data: bytes) -> str:
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        texts = [
            p.extract_text(extraction_mode="layout") if "/Contents" in p else "" for p in pages
        ]
        sparse = (n for n, text in enumerate(texts) if len(text.split()) < _FEWEST_WORDS)
        scanned = [number + 1 for number in sparse if _is_a_picture(pages[number], texts[number])]
    except Exception as error:  # a damaged file can raise any kind
        raise TaxalinkError(
            f"this PDF is damaged or has a password ({type(error).__name__}). Save it again."
        ) from None
    if scanned or not any(map(str.strip, texts)):
        raise TaxalinkError(
            f"this PDF is a scan: page {min(scanned, default=1)} has no text. Run OCR on it first."
        )
    return "\n\n".join(texts)


def _is_a_picture(page: PageObject, text: str) -> bool:
    """Return whether a page with few words is a scan, and not a last line under a logo."""
    resources = page.get("/Resources", {}).get("/XObject", {})
    heights = [resources[name].get("/Height", 0) for name in resources]
    return bool(heights) and (not text.strip() or max(heights) > _TALLEST_LOGO)
