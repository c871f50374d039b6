import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock

from taxalink import Pipeline
from taxalink.formats.source import Source
from taxalink.pipeline.batch.results import outcome_of, restored, stored

COMMAND = [sys.executable, "-m", "taxalink", "annotate", "notes"]
JOURNAL = Path("out.jsonl.partial/journal")


def write_notes(count):
    Path("notes").mkdir()
    for number in range(count):
        text = f"Varón de {number} años con SARM. Niega contacto con gatos. " * 10
        Path("notes", f"{number:04}.txt").write_text(text, "utf-8")


@pytest.fixture
def stopped(cli, monkeypatch):
    """Press Ctrl-C at a note."""

    def run(name, *options):
        def annotate(self, text, note, real=Pipeline.annotate, **options):
            if note == name:
                raise KeyboardInterrupt
            return real(self, text, note, **options)

        with monkeypatch.context() as patch:
            patch.setattr(Pipeline, "annotate", annotate)
            result = cli("annotate", "notes", "-o", "out.jsonl", *options)
        assert (result.status, "Traceback" in result.err) == (130, False)

    write_notes(6)
    return run


def finishes(cli, *options):
    result = cli("annotate", "notes", "-o", "out.jsonl", *options)
    assert Path("out.jsonl").read_text() == cli("annotate", "notes", "--format", "jsonl").out
    assert sorted(path.name for path in Path().iterdir()) == ["notes", "out.jsonl"]
    return result


def test_a_result_loses_nothing_and_holds_no_text(rules, root):
    for path in (root / "examples/notes").iterdir():
        source = Source(path.stem, str(path))
        note = restored(
            source, result := stored(outcome_of(source, rules), rules.layout), rules.layout
        )
        assert list(note.mentions) == rules.annotate(note.text)
        quoted = {words for m in note.mentions for words in (m.text, m.cue) if words}
        assert not [words for words in quoted if re.search(rf"\b{re.escape(words)}\b", result)]


def test_an_unreadable_note_is_reported_and_the_rest_are_done(cli, monkeypatch):
    def annotate(self, text, name, real=Pipeline.annotate, **options):
        return {}[text] if name == "0003" else real(self, text, name, **options)

    write_notes(5)
    Path("notes/0001.txt").write_bytes(bytes(range(256)))
    Path("notes/0002.txt").unlink()
    Path("notes/0002.txt").symlink_to("nowhere")
    monkeypatch.setattr(Pipeline, "annotate", annotate)
    result = cli("annotate", "notes", "-o", "out.jsonl")
    assert result.status == 3
    assert result.err.splitlines() == [
        "Skipped notes/0001.txt: this is not a text file. Save it as plain text in UTF-8.",
        "Skipped notes/0002.txt: No such file or directory.",
        "Skipped notes/0003.txt: a fault in taxalink (KeyError).",
        "taxalink: 3 of 5 notes were skipped. The rest are done.",
    ]
    lines = Path("out.jsonl").read_text().splitlines()
    assert [json.loads(line)["filename"] for line in lines] == ["0000", "0004"]


def test_a_run_resumes_whatever_is_left_of_its_journal(cli, stopped):
    stopped("0004")
    whole = JOURNAL.read_bytes()
    assert [p.name for p in JOURNAL.parent.rglob("*") if p.is_file() and p.stat().st_size] == [
        "journal"
    ]
    assert b"SARM" not in whole
    assert finishes(cli).err == "Resuming after 4 of 6 notes\n"
    for cut in [0, 9, len(whole) - 1, *random.Random(0).sample(range(len(whole)), 4)]:
        for rest in (b"", b"\0" * 20 + whole[cut + 20 :]):
            JOURNAL.parent.mkdir()
            JOURNAL.write_bytes(whole[:cut] + rest)
            stopped("0005")
            assert finishes(cli).err == "Resuming after 5 of 6 notes\n"


def test_it_refuses_to_resume_after_a_change(cli, refused, stopped):
    command = ("annotate", "notes", "-o", "out.jsonl")
    stopped("0002")
    cli("lf", "new", "mine.py")
    assert "the labeling functions changed" in refused(*command, "--lfs", "mine.py")
    cli("train", "--texts", "notes", "--only", "linker", "-o", "model")
    assert "the model changed" in refused(*command, "--model", "model")
    original = (note := Path("notes/0005.txt")).read_bytes()
    note.write_bytes(original.replace(b"gatos", b"patos"))
    assert "the input changed" in refused(*command)
    note.write_bytes(original)
    cli("kb", "add", "michino", "9685")
    assert "the KB changed" in refused(*command)


def test_a_function_that_fails_leaves_nothing_to_resume(refused):
    write_notes(3)
    Path("mine.py").write_text(
        "import taxalink\n@taxalink.labeling_function('HUMAN')\n"
        "def odd(doc, kb):\n    return [] if doc.document.name < '0002' else 1 / 0\n"
    )
    for jobs in ("1", "2"):
        message = refused("annotate", "notes", "-o", "out.tsv", "--lfs", "mine.py", "--jobs", jobs)
        assert "mine.py, line 4: odd raised ZeroDivisionError" in message


STOPPING = """
import os, signal, taxalink
@taxalink.labeling_function("HUMAN")
def odd(doc, kb):
    try:
        if doc.document.name == "0002" and os.path.exists("armed"):
            os.remove("armed")
            {fault}
        return [doc.span(0, 5)]
    except {caught}:
        {answer}
"""


@pytest.mark.parametrize(
    ("sent", "caught", "answer"),
    [
        ("SIGTERM", "KeyError", "pass"),
        ("SIGHUP", "KeyError", "pass"),
        ("SIGTERM", "BaseException", "return []"),
        ("SIGINT", "BaseException", "raise ValueError"),
    ],
)
def test_a_signal_inside_a_function_blames_nobody_and_loses_nothing(cli, sent, caught, answer):
    write_notes(4)
    fault = f"signal.raise_signal(signal.{sent})"
    Path("mine.py").write_text(STOPPING.format(fault=fault, caught=caught, answer=answer))
    Path("armed").touch()
    command = ("annotate", "notes", "--lfs", "mine.py")
    before = signal.signal(number := signal.Signals[sent], signal.SIG_DFL)  # it may be ignored
    try:
        assert cli(*command, "-o", "out.jsonl") == (128 + number, "", "")
    finally:
        signal.signal(number, before)
    assert cli(*command, "-o", "out.jsonl").err == "Resuming after 2 of 4 notes\n"
    assert Path("out.jsonl").read_text() == cli(*command, "--format", "jsonl").out


@pytest.mark.parametrize("fault", ["raise MemoryError", "open('unmounted/list')"])
def test_a_function_that_lacks_memory_or_a_file_keeps_the_journal(cli, fault):
    write_notes(4)
    Path("mine.py").write_text(STOPPING.format(fault=fault, caught="KeyError", answer="pass"))
    Path("armed").touch()
    command = ("annotate", "notes", "--lfs", "mine.py", "-o", "out.jsonl")
    assert "odd raised" in cli(*command).err
    assert cli(*command).err == "Resuming after 2 of 4 notes\n"


def test_a_function_that_exits_is_still_blamed(refused):
    write_notes(3)
    Path("mine.py").write_text(
        "import sys, taxalink\n@taxalink.labeling_function('HUMAN')\n"
        "def odd(doc, kb):\n    sys.exit(0)\n"
    )
    assert "odd raised SystemExit" in refused(
        "annotate", "notes", "--lfs", "mine.py", "-o", "a.tsv"
    )


def test_two_runs_cannot_write_one_file(refused, stopped):
    stopped("0002")
    with FileLock(JOURNAL.with_name("lock")):
        assert "another run" in refused("annotate", "notes", "-o", "out.jsonl")


def test_a_full_disk_loses_nothing(cli):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    write_notes(20)
    full = subprocess.run([*COMMAND, "-o", "out.jsonl"], preexec_fn=fill, capture_output=True)
    assert (full.returncode, full.stderr.count(b"\n")) == (1, 1)
    assert "Resuming after" in finishes(cli).err


@pytest.mark.parametrize(
    ("kill", "sent"),
    [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT), (os.killpg, signal.SIGTERM)],
)
def test_two_jobs_end_with_their_parent_and_give_the_same_bytes(cli, kill, sent):
    def as_in_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # tests run in the background ignore it

    write_notes(400)
    command = [*COMMAND, "-o", "out.jsonl", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=as_in_a_terminal) as run:
        while run.poll() is None and not (JOURNAL.exists() and JOURNAL.stat().st_size > 20_000):
            time.sleep(0.01)
        kill(run.pid, sent)
        _, told = run.communicate(timeout=60)  # the pipe closes only when the workers have gone
    assert b"Traceback" not in told
    assert b"worker" not in told
    assert "Resuming after" in finishes(cli, "--jobs", "2").err


@pytest.mark.parametrize("count", [1, 100])
def test_a_closed_pipe_is_quiet(count):
    write_notes(count)
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert run.stderr.read() == b""
