"""CoNLL: a token a line, with the BIO tag of its outermost mention last."""

import re
from collections.abc import Iterable
from typing import TextIO

from taxalink.core.document import Document
from taxalink.core.overlaps import outermost
from taxalink.core.tokens import Tokens

_OUTSIDE = "_\tO"


def write_conll(documents: Iterable[Document], file: TextIO) -> None:
    for note in documents:
        tokens, name = Tokens(note.text), re.sub(r"\s", "_", note.name)
        tags = [_OUTSIDE] * len(tokens)
        for covered, m in outermost(tokens, note.mentions):
            for at in covered:
                tags[at] = f"{m.code or '_'}\t{'B' if at == covered[0] else 'I'}-{m.label}"
        file.write("-DOCSTART- -X- O O\n")
        for sentence in tokens.sentences():
            if "\tI-" not in tags[sentence.start]:
                file.write("\n")
            for at in sentence:
                start, end, text, _ = tokens[at]
                file.write(f"{text}\t{name}\t{start}\t{end}\t{tags[at]}\n")
        file.write("\n")
