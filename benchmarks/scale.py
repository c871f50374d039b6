"""`annotate` at the rules level: on ten times the notes, with two jobs, and killed at random."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice

from benchmarks.harness import Data, print_table, read_options, taxalink
from taxalink.kb import CORE

_COPIES, _STOPPED_REPORTS = 10, 100
_KILLS = {signal.SIGTERM: 50, signal.SIGKILL: 20}


def growth(data: Data) -> None:
    once, many = data.corpus / "background" / "text-files", data.work / "tenfold"
    shutil.rmtree(many, ignore_errors=True)
    many.mkdir()
    for path in once.iterdir():
        for copy in range(_COPIES):
            (many / f"{copy}-{path.name}").symlink_to(path)
    rows = []
    for folder in (once, many):
        count = sum(1 for _ in folder.iterdir())
        run = taxalink("annotate", folder, "-o", data.work / "scale.tsv", "--kb", data.kb)
        each = f"{1000 * run.cpu_seconds / count:.2f}"
        rows.append((count, round(run.cpu_seconds), each, round(run.megabytes)))
    print_table(("notes", "CPU seconds", "ms a note", "peak MB"), rows)


def jobs(data: Data) -> None:
    outputs = {count: data.work / f"jobs-{count}.tsv" for count in ("1", "2")}
    one, two = (
        taxalink("annotate", data.corpus / "background", "-o", path, "--kb", data.kb, "-j", count)
        for count, path in outputs.items()
    )
    same = len({path.read_bytes() for path in outputs.values()}) == 1
    print_table(
        ("one job, seconds", "two jobs", "times as fast", "same bytes"),
        [(round(one.seconds), round(two.seconds), f"{one.seconds / two.seconds:.2f}", same)],
    )


def kills(data: Data) -> None:
    rows = []
    for sent, count in _KILLS.items():
        outcomes = islice(stopped_runs(data, sent), count)
        rows.append((sent.name, count, *map(sum, zip(*outcomes, strict=True))))
    print_table(("signal", "runs", "gave an error", "resumed", "with the same bytes"), rows)


def stopped_runs(data: Data, sent: signal.Signals) -> Iterator[tuple[bool, bool, bool]]:
    """Stop runs at random moments, with one job or two, and run each again.

    Yield whether each gave an error, whether it resumed, and whether it gave the same bytes.
    """
    rng, output = random.Random(0), data.work / "killed.jsonl"
    reports = sorted((data.corpus / "training" / "text-files").iterdir())[:_STOPPED_REPORTS]
    command = ["annotate", *map(str, reports), "-o", str(output), "--kb", str(CORE)]
    seconds, unbroken = taxalink(*command).seconds, output.read_bytes()
    program = [sys.executable, "-m", "taxalink", *command]
    while True:
        output.unlink()
        first = [*program, "-j", rng.choice("12")]
        with subprocess.Popen(first, stderr=subprocess.PIPE, process_group=0) as run:
            time.sleep(rng.uniform(0, seconds))
            # A service manager signals the workers too, and `kill` only their parent.
            rng.choice((os.kill, os.killpg))(run.pid, sent)
            _, said = run.communicate()
        if not output.exists():  # else it had ended already
            told = subprocess.run(program, check=True, capture_output=True).stderr
            failed = b"taxalink:" in said or b"Traceback" in said
            yield failed, b"Resuming" in told, output.read_bytes() == unbroken


if __name__ == "__main__":
    arguments = read_options(__doc__)
    for measure in (growth, jobs, kills):
        measure(arguments)
