"""`annotate` at the rules level: on ten times the notes, with two jobs, and killed at random."""

import random
import shutil
import subprocess
import sys
import time

from benchmarks.harness import Data, print_table, read_options, taxalink

_COPIES, _KILLS = 10, 20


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
    rng, output = random.Random(0), data.work / "killed.jsonl"
    command = ["annotate", str(data.corpus / "training"), "-o", str(output), "--kb", str(data.kb)]
    seconds, unbroken = taxalink(*command).seconds, output.read_bytes()
    killed = resumed = same = 0
    while killed < _KILLS:
        output.unlink()
        program = [sys.executable, "-m", "taxalink", *command, "-j", rng.choice("12")]
        with subprocess.Popen(program) as run:
            time.sleep(rng.uniform(0, seconds))
            run.kill()
        if run.returncode:  # else it had ended already
            told = subprocess.run(program, check=True, capture_output=True).stderr
            killed += 1
            resumed += b"Resuming" in told
            same += output.read_bytes() == unbroken
    print_table(("kills", "reruns that resumed", "with the same bytes"), [(killed, resumed, same)])


if __name__ == "__main__":
    arguments = read_options(__doc__)
    for measure in (growth, jobs, kills):
        measure(arguments)
