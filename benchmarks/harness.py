"""What the benchmarks share: their data, running a command under a stopwatch, and tables."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from taxalink import KnowledgeBase

Argument = str | Path
# A small process in between, because a child starts with its parent's peak memory.
# With these, each start would compile the source again, and each line would be a system call.
_UNUSUAL = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:], stdout=open(sys.argv[1], "wb"))
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status)
"""


@dataclass(frozen=True)
class Data:
    taxdump: Path
    corpus: Path
    """It holds training/, valid/ and background/. valid/ is only ever annotated and scored."""
    work: Path
    nubes: Path | None = None
    hospital_notes: Path | None = None
    functions: Path | None = None
    slow: bool = False
    other_corpora: Path | None = None
    """It holds translations/, with a folder for each language, linnaeus/ and weak/."""
    release: Path | None = None
    """A Python that has an earlier taxalink installed."""
    negex: Path | None = None

    @property
    def kb(self) -> Path:
        """The full KB, built if the work folder lacks it."""
        if not (path := self.work / "kb.sqlite").exists():
            taxalink("kb", "build", "--taxdump", self.taxdump, "--kb", path)
        return path

    def random_taxids(self) -> Path:
        """A file of 100,000 of the full KB's."""
        with KnowledgeBase(self.kb) as kb:
            taxids = [taxid for (taxid,) in kb.database.run("SELECT taxid FROM taxa")]
        path = self.work / "taxids.txt"
        path.write_text("".join(f"{each}\n" for each in random.Random(0).sample(taxids, 100_000)))
        return path


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """Peak resident memory."""


def read_options(description: str | None) -> Data:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--taxdump", type=Path, required=True, help="NCBI's dump, as an archive")
    parser.add_argument("--corpus", type=Path, required=True, help="LivingNER: folder or tar")
    parser.add_argument("--work", type=Path, required=True, help="for the KB, models and output")
    parser.add_argument("--nubes", type=Path, help="a folder of NUBes in brat")
    parser.add_argument("--hospital-notes", type=Path, help="more notes like those in notes/")
    parser.add_argument("--functions", type=Path, help="more functions like newcomer.py")
    parser.add_argument("--slow", action="store_true", help="also train the impact taggers")
    parser.add_argument("--other-corpora", type=Path, help="with translations/, linnaeus/, weak/")
    parser.add_argument("--release", type=Path, help="a Python with an earlier taxalink")
    parser.add_argument("--negex", type=Path, help="NegEx's test kit; needs WORK/trial.npz")
    options = parser.parse_args()
    work: Path = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    source: Path = options.corpus.resolve()
    if source.is_file():
        with tarfile.open(source) as archive:
            archive.extractall(source := work / "corpus", filter="data")
    for folder in (source, *sorted(source.glob("*/"))):
        if all((folder / part).is_dir() for part in ("training", "valid", "background")):
            optional = options.nubes, options.hospital_notes, options.functions, options.slow
            further = options.other_corpora, options.release and options.release.absolute()
            return Data(options.taxdump.resolve(), folder, work, *optional, *further, options.negex)
    sys.exit(f"{source}: it does not hold training/, valid/ and background/.")


def python(
    *arguments: Argument,
    stdin: Path | None = None,
    stdout: Path | None = None,
    cwd: Path | None = None,
    interpreter: Argument = sys.executable,
) -> Run:
    """Run a new interpreter, and measure it from start to exit."""
    print("+ python", *arguments, file=sys.stderr)
    command = [sys.executable, "-S", "-c", _STOPWATCH, stdout or os.devnull, interpreter]
    usual = {name: value for name, value in os.environ.items() if name not in _UNUSUAL}
    with Path(stdin or os.devnull).open("rb") as source:
        done = subprocess.run(
            [*command, *arguments], stdin=source, stdout=subprocess.PIPE, cwd=cwd, env=usual
        )
    if done.returncode:
        sys.exit(done.returncode)
    return Run(*map(float, done.stdout.split()))


def taxalink(*arguments: Argument, stdin: Path | None = None, stdout: Path | None = None) -> Run:
    return python("-m", "taxalink", *arguments, stdin=stdin, stdout=stdout)


def median(runs: Iterable[Run]) -> Run:
    timed = list(runs)
    middle = statistics.median_low(run.seconds for run in timed)
    return next(run for run in timed if run.seconds == middle)


def scores(gold: Path, predicted: Path) -> Any:
    taxalink("evaluate", gold, predicted, "--json", stdout=predicted.with_suffix(".json"))
    return json.loads(predicted.with_suffix(".json").read_text("utf-8"))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [headings, ["---"] * len(headings), *rows]
    for line in lines:
        cells = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in line)
        print("|", " | ".join(cells), "|")
    print(flush=True)
