import json
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

FUNCTIONS = """
from pathlib import Path
from taxalink import word_list
from helper import WORDS

mine = word_list("SPECIES", WORDS + Path("words.txt").read_text().split())
"""


def test_each_edit_gives_the_report_of_a_fresh_run(cli, kb):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("Un zorbo, un plimo y un michino. E. coli y Escherichia coli.")
    Path("mine.py").write_text(FUNCTIONS)
    Path("helper.py").write_text("WORDS = ['nada']")
    Path("words.txt").write_text("")
    arguments = ["lf", "report", "notes", "--lfs", "mine.py", "--kb", "kb.sqlite", "--json"]
    command = [sys.executable, "-m", "taxalink", *arguments, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:

        def printed():
            lines = takewhile(lambda line: not line.startswith(b"Watching"), process.stdout)
            return b"".join(lines).decode()

        def votes():
            text = printed()
            functions = json.loads(text[text.index("{") :])["functions"]
            assert functions == json.loads(cli(*arguments).out)["functions"]
            del sys.modules["helper"]
            return {row["name"]: row["votes"] for row in functions if row["votes"]}

        try:
            first = votes()
            assert "mine" not in first
            Path("words.txt").write_text("zorbo")
            assert votes() == first | {"mine": 1}
            Path("helper.py").write_text("WORDS = ['plimo']")
            assert votes() == first | {"mine": 2}
            Path("mine.py").write_text("def broken(:")
            assert "mine.py, line 1: SyntaxError" in printed()
            Path("mine.py").write_text(FUNCTIONS + "DISABLE = ['scientific_name']")
            assert "scientific_name" in first.keys() - (fewer := votes()).keys()
            kb("add", "michino", "562")
            assert sum(votes().values()) == sum(fewer.values()) + 1
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_watching_needs_a_file(refused):
    Path("a.txt").write_text("gato")
    assert "--lfs" in refused("lf", "report", "a.txt", "--watch")
    assert "no such file" in refused("lf", "report", "a.txt", "--watch", "--lfs", "none.py")
