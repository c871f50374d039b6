"""Words that the user rejected as names.

Such a word may be a patient's surname, so the KB holds only a digest of its key. The digest is a
row of `removals`, and is carried to later builds with the other rows.
"""

import hashlib
import re

from taxalink.kb.records import Removal
from taxalink.support.errors import TaxalinkError

REJECTED = "rejected"  # as a removal's source
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


def digest(key: str) -> str:
    return f"sha256:{hashlib.sha256(key.encode(errors='replace')).hexdigest()}"


def rejection(digested: str) -> Removal:
    """Return the row for a digest. Any other text is refused, so that no word is stored."""
    if not _DIGEST.fullmatch(digested):
        raise TaxalinkError("a rejection's name is not a digest. Keep it as 'kb export' wrote it.")
    return Removal(digested, None, REJECTED)
