"""The KB beside ete3's NCBITaxa and taxopy on the same dump, and the quality of its search."""

import random
import statistics
import string
import tarfile
import time
from pathlib import Path

from benchmarks.harness import Data, Run, median, print_table, python, read_options, taxalink
from taxalink import KnowledgeBase, Label
from taxalink.formats.livingner import read_corpus
from taxalink.kb import CORE

_PEER = Path(__file__).with_name("ete3_peer.py")


def speed(data: Data) -> None:
    peer = data.work / "ete3.sqlite"
    (data.work / "kb.sqlite").unlink(missing_ok=True)
    built = taxalink("kb", "build", "--taxdump", data.taxdump, "--kb", data.work / "kb.sqlite")
    rows = [_row("full build", built, python(_PEER, "build", peer, data.taxdump, cwd=data.work))]
    many, one = data.random_taxids(), data.work / "one.txt"
    one.write_text("562\n")
    with tarfile.open(data.taxdump) as archive:
        archive.extractall(dump := data.work / "dump", filter="data")
    for job, ids, script, repeats in (
        ("100,000 lineages with names; ete3 one by one", many, (_PEER, "each", peer), 3),
        ("the same; ete3 by its two batch calls", many, (_PEER, "batch", peer), 3),
        ("the same; taxopy", many, (_PEER.with_name("taxopy_peer.py"), dump), 3),
        ("one lineage, cold process; ete3", one, (_PEER, "each", peer), 7),
    ):
        ours = median(taxalink("kb", "lineage", "--kb", data.kb, stdin=ids) for _ in range(repeats))
        theirs = median(python(*script, stdin=ids) for _ in range(repeats))
        rows.append(_row(job, ours, theirs))
    print_table(("job", "taxalink", "the peer", "times as fast"), rows)


def fuzzy(data: Data) -> None:
    """NCBI names drawn at random, each with one letter changed, dropped, added or swapped."""
    rng, kb = random.Random(0), KnowledgeBase(data.kb)
    seconds, found = [], []
    for row in rng.sample(range(1, int(kb.facts["ncbi_names"])), 600):
        text, taxid = kb.database.run(f"SELECT text, concept FROM names WHERE id = {row}")[0]
        at = rng.choice([i for i, character in enumerate(text[:-1]) if character.isalpha()] or [0])
        letter, rest = rng.choice(string.ascii_lowercase), text[at + 1 :]
        typo = rng.choice([letter + rest, rest, letter + text[at:], rest[:1] + text[at] + rest[1:]])
        start = time.perf_counter()
        hits = kb.search(text[:at] + typo)
        seconds.append(time.perf_counter() - start)
        found.append(any(hit.code.taxid == taxid for hit in hits))
    seconds, found = seconds[100:], found[100:]  # the first ones warm it
    middle, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print_table(
        ("fuzzy searches", "median", "95th percentile", "intended taxon among the hits"),
        [(len(found), f"{middle * 1000:.0f} ms", f"{slow * 1000:.0f} ms", sum(found) / len(found))],
    )


def first_hits(data: Data) -> None:
    notes = read_corpus(data.corpus / "valid")
    mentions = [m for note in notes for m in note.mentions if m.label == Label.SPECIES]
    rows = []
    for name, path in (("core", CORE), ("full", data.kb)):
        kb = KnowledgeBase(path)
        right = sum(hit.code == m.code for m in mentions for hit in kb.search(m.text)[:1])
        rows.append((name, len(mentions), right / len(mentions)))
    print_table(("KB", "SPECIES mentions of valid/", "first hit has the gold code"), rows)


def _row(job: str, ours: Run, theirs: Run) -> tuple[str, ...]:
    cells = (f"{run.seconds:.2f} s, {run.megabytes:.0f} MB" for run in (ours, theirs))
    return job, *cells, f"{theirs.seconds / ours.seconds:.1f}"


if __name__ == "__main__":
    options = read_options(__doc__)
    for part in (speed, fuzzy, first_hits):
        part(options)
