"""CoNLL: a token a line, with the BIO tag of its outermost mention last."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import TextIO

from taxalink.corpus.code import NO_CODE
from taxalink.corpus.document import Document
from taxalink.corpus.tokens import Tokens

_OUTSIDE = "_\tO"


def write_conll(documents: Iterable[Document], file: TextIO) -> None:
    for note in documents:
        tokens, name = Tokens(note.text), re.sub(r"\s", "_", note.name)
        tags = [_OUTSIDE] * len(tokens)
        for m in sorted(note.mentions, key=lambda mention: mention.start - mention.end):
            covered = range(bisect_right(tokens.ends, m.start), bisect_left(tokens.starts, m.end))
            if all(tags[at] == _OUTSIDE for at in covered):
                for at in covered:
                    tags[at] = f"{m.code or NO_CODE}\t{'B' if at == covered[0] else 'I'}-{m.label}"
        file.write("-DOCSTART- -X- O O\n")
        for sentence in tokens.sentences():
            if "\tI-" not in tags[sentence.start]:
                file.write("\n")
            for at in sentence:
                start, end, text, _ = tokens[at]
                file.write(f"{text}\t{name}\t{start}\t{end}\t{tags[at]}\n")
        file.write("\n")
