"""Each feature through each interface, on one note and on many, beside a release and a peer.

Every time is that of a fresh process, from start to exit.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Argument, Data, median, print_table, python, read_options, taxalink
from taxalink import KnowledgeBase
from taxalink.kb import CORE

_MANY = 2000
_INTERFACES = Path(__file__).with_name("interfaces.py")
_WORDS = ("operador", "soltero", "indígena", "convaleciente", "jubilado", "viudo")


def sample(data: Data, count: int) -> Path:
    """A folder of so many reports of background/."""
    if not (folder := data.work / f"reports-{count}").exists():
        paths = sorted((data.corpus / "background" / "text-files").iterdir())
        folder.mkdir()
        for path in random.Random(1).sample(paths, count):
            shutil.copy(path, folder)
    return folder


def beside_the_release(data: Data) -> None:
    one, many, out = sample(data, 1), sample(data, _MANY), data.work / "speed.tsv"
    ids = data.random_taxids()
    report = _report(data, _WORDS[0])
    jobs: dict[str, tuple[int, list[Argument]]] = {
        "--help": (5, ["--help"]),
        "annotate, one note": (5, ["annotate", one, "-o", out]),
        "annotate, 2,000 reports, to TSV": (3, ["annotate", many, "-o", out]),
        "the same, to JSONL": (3, ["annotate", many, "-o", out.with_suffix(".jsonl")]),
        "label, 2,000 reports": (1, ["label", many, "-o", out]),
        "lf suggest, 250 reports": (1, ["lf", "suggest", sample(data, 250)]),
        "kb lineage, 100,000 ids": (3, ["kb", "lineage"]),
        "lf report, 250 reports": (3, report),
    }
    sides = {Path(sys.executable): data.kb}
    if data.release:
        sides[data.release] = theirs = data.work / "release.sqlite"
        if not theirs.exists():
            build = ("kb", "build", "--taxdump", data.taxdump, "--kb", theirs)
            python("-m", "taxalink", *build, cwd=data.work, interpreter=data.release)
    seconds: dict[str, list[float]] = {}
    for job, (repeats, words) in jobs.items():
        turns = [
            [
                python(
                    *("-m", "taxalink", *words, *("--kb", path) * (job != "--help")),
                    stdin=ids,
                    cwd=data.work,
                    interpreter=interpreter,
                )
                for interpreter, path in sides.items()
            ]
            for _ in range(repeats)
        ]
        seconds[job] = [median(runs).seconds for runs in zip(*turns, strict=True)]
    seconds["the same after an edit, with --watch"] = [_watched(data), *seconds[job][1:]]
    rows = (
        (job, f"{ours:.2f}", *(f"{each:.2f} | {each / ours:.1f}" for each in others))
        for job, (ours, *others) in seconds.items()
    )
    print_table(("job", "seconds", *("the release", "times as fast") * bool(data.release)), rows)


def _report(data: Data, word: str) -> list[Argument]:
    """The command, once the file of functions has been edited to list the word."""
    source = f'from taxalink import word_list\nmine = word_list("HUMAN", ["{word}"])\n'
    (functions := data.work / "mine.py").write_text(source, "utf-8")
    return ["lf", "report", data.corpus / "valid", "--lfs", functions, "-o", data.work / "lf.html"]


def _watched(data: Data) -> float:
    """From saving the file to the end of the report."""
    command = [sys.executable, "-m", "taxalink", *_report(data, "x"), "--kb", data.kb, "--watch"]
    waits = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        for word in _WORDS:
            start = time.perf_counter()
            next(line for line in process.stderr or () if line.startswith(b"Watching"))
            waits.append(time.perf_counter() - start)
            time.sleep(2)  # as its user reads
            _report(data, word)
        process.terminate()
    return statistics.median(waits[1:])


def interfaces(data: Data) -> None:
    core, names = KnowledgeBase(CORE), data.work / "phrases.json"
    written = {form for name in core.lexicon() for form in core.grammar.keys(name.text)}
    written.update(text for (text,) in core.database.run("SELECT text FROM names"))
    names.write_text(json.dumps(sorted(written)))

    def command(suffix: str) -> Callable[[Path], float]:
        output = data.work / f"speed.{suffix}"
        return lambda notes: taxalink("annotate", notes, "-o", output, "--kb", data.kb).seconds

    def script(way: str, kb: Path = data.kb) -> Callable[[Path], float]:
        return lambda notes: python(_INTERFACES, way, kb, notes).seconds

    ways = {
        "the command line, to JSONL": command("jsonl"),
        "the same, to a page": command("html"),
        **{way: script(way) for way in ("python", "dataframe", "spacy", "spark")},
        "the peer: spaCy's PhraseMatcher with the core's names": script("peer", names),
    }
    rows = [
        (way, *(f"{seconds(sample(data, count)):.1f}" for count in (1, _MANY)))
        for way, seconds in ways.items()
    ]
    print_table(("seconds", "one note", "2,000 reports"), rows)


def memory(data: Data) -> None:
    peaks: dict[str, list[int]] = {}
    for count in (1000, 10_000):
        notes, found, out = sample(data, count), data.work / "found.jsonl", data.work / "speed.tsv"
        jobs: dict[str, list[Argument]] = {
            "annotate": [notes, "-o", found],
            "label": [notes, "-o", out],
            "link": [found, "--texts", notes, "-o", out],
            "find": [found, "--under", "2", "--notes"],
            "train": ["--texts", notes, "--recipe", "fast", "-o", data.work / "speed-model"],
        }
        for job, words in jobs.items():
            run = taxalink(job, *words, "--kb", data.kb)
            peaks.setdefault(job, []).append(round(run.megabytes))
    rows = ((job, few, many, f"{many / few:.1f}") for job, (few, many) in peaks.items())
    print_table(("peak MB", "1,000 reports", "10,000", "ratio"), rows)


if __name__ == "__main__":
    arguments = read_options(__doc__)
    os.environ["XDG_CACHE_HOME"] = str(arguments.work / "cache")
    for measure in (beside_the_release, interfaces, memory):
        measure(arguments)
