"""What 200 decisions on `lf suggest`'s rows gain with the thin KB.

The rows come from the texts of training/, whose gold answers them. The rules are scored on valid/.
"""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import taxalink
from benchmarks.harness import Data, print_table, read_options
from benchmarks.thin_kb import thin_kb
from benchmarks.weak import f1, trained
from taxalink import Code, Document
from taxalink.core.tokens import Tokens, name_key
from taxalink.formats.livingner import read_corpus
from taxalink.kb import editing
from taxalink.kb.name_lists import import_names

_DECISIONS = 200


class Annotator:
    """Accepts a name, with its commonest code, if at least half of its uses are gold mentions."""

    def __init__(self, gold: Sequence[Document]) -> None:
        words = (key for note in gold for key in Tokens(note.text).keys if key[0].isalnum())
        self._text = f" {'  '.join(words)} "
        self.codes: defaultdict[str, Counter[Code | None]] = defaultdict(Counter)
        for mention in (mention for note in gold for mention in note.mentions):
            self.codes[name_key(mention.text)][mention.code] += 1

    def accepted(self, names: Iterable[str]) -> dict[str, Code | None]:
        found = {}
        for name in names:
            codes, uses = self.codes[key := name_key(name)], f" {key.replace(' ', '  ')} "
            if codes and 2 * codes.total() >= self._text.count(uses):
                found[name] = codes.most_common(1)[0][0]
        return found


def scores_with(data: Data, names: Mapping[str, Code | None]) -> list[float]:
    kb, table = shutil.copy(thin_kb(data), data.work / "reviewed.sqlite"), data.work / "names.tsv"
    table.write_text("name\tcode\n" + "".join(f"{n}\t{c}\n" for n, c in names.items()), "utf-8")
    with editing(kb) as editor:
        import_names(editor, table)
    return f1(data, taxalink.load(kb=kb).annotate_notes(data.corpus / "valid"))


def review(data: Data) -> None:
    gold, kb = read_corpus(data.corpus / "training"), thin_kb(data)
    texts, annotator = [note.with_mentions(()) for note in gold], Annotator(gold)
    rows: list[Sequence[object]] = [("none", 0, *scores_with(data, {}))]
    for name, model in (("lf suggest", None), ("lf suggest --model", trained(data, "thin", kb))):
        suggested = taxalink.suggest(texts, kb=kb, model=model, limit=_DECISIONS)
        accepted = annotator.accepted(each.name for each in suggested)
        rows.append((name, len(accepted), *scores_with(data, accepted)))
    print_table(("suggestions", "accepted", "NER", "Norm"), rows)


if __name__ == "__main__":
    review(read_options(__doc__))
