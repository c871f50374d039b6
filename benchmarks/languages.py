"""LivingNER's reports in four other languages and LINNAEUS's papers, with no language given."""

from pathlib import Path

from benchmarks.harness import Data, print_table, read_options, scores, taxalink
from benchmarks.weak import trained
from taxalink import KnowledgeBase
from taxalink.core import HOMO_SAPIENS, Code
from taxalink.core.scores import Score
from taxalink.kb import CORE

_WITHOUT_PACK = ("gl", "pt")
_PLACE = ("filename", "off0", "off1")


def reports(data: Data, corpora: Path) -> None:
    """The model learns from the Spanish background/ and the texts of the others' training/."""
    folders = {code: corpora / "translations" / code for code in ("en", "ca", *_WITHOUT_PACK)}

    def f1(folder: Path, *options: str | Path) -> list[float]:
        taxalink("annotate", folder, "-o", output := data.work / "translated.tsv", *options)
        found = scores(folder, output)
        return [found[task]["overall"]["f1"] for task in ("ner", "norm")]

    rows = [(code, "rules", *f1(each / "valid", "--kb", CORE)) for code, each in folders.items()]
    texts = (f"--texts={folders[code]}/training/text-files" for code in _WITHOUT_PACK)
    model = ("--model", trained(data, "languages", data.kb, *texts), "--kb", data.kb)
    rows += [(code, "trained", *f1(folders[code] / "valid", *model)) for code in _WITHOUT_PACK]
    rows.append(("es", "trained", *f1(data.corpus / "valid", *model)))
    print_table(("valid/ in", "by", "NER", "Norm"), rows)


def papers(data: Data, corpora: Path) -> None:
    """With the full KB. People are left out, and so are predictions above the rank of species."""
    kb, rows = KnowledgeBase(data.kb), []

    def is_species(code: Code) -> bool:
        lineages = (kb.lineage(taxid) if kb.find(taxid) else () for taxid in code.taxids)
        ranks = [{taxon.rank for taxon in lineage} for lineage in lineages]
        return bool(ranks) and all("species" in each for each in ranks)

    for part in ("valid", "training"):
        folder, output = corpora / "linnaeus" / part, data.work / "papers.tsv"
        taxalink("annotate", folder, "-o", output, "--kb", data.kb)
        gold = _not_people(folder / "subtask2-Norm" / "mentions.tsv")
        found = {place for place, code in _not_people(output).items() if is_species(code)}
        score = Score.of(gold.keys(), found)
        rows.append((f"{part}/", score.precision, score.recall, score.f1))
    print_table(("LINNAEUS, species only", "precision", "recall", "NER"), rows)


def _not_people(path: Path) -> dict[tuple[str, ...], Code]:
    """A submission's codes, by file and offsets."""
    headings, *lines = (line.split("\t") for line in path.read_text("utf-8").split("\n") if line)
    rows = (dict(zip(headings, line, strict=True)) for line in lines)
    codes = {
        tuple(row[name] for name in _PLACE): Code.parse(row.get("code") or row["NCBITax"])
        for row in rows
    }
    return {place: code for place, code in codes.items() if code != HOMO_SAPIENS}


if __name__ == "__main__":
    arguments = read_options(__doc__)
    for measure in (reports, papers) if arguments.other_corpora else ():
        measure(arguments, Path(arguments.other_corpora or ""))
