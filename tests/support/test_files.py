import random
import resource
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from taxalink import TaxalinkError
from taxalink.support.files import decode, replacing
from taxalink.support.spreadsheet import write_xlsx


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["", "38 °", "ácaro", "Varón.\r\nARAÑA", "charset=latin-1 niño"])
def test_every_encoding_gives_the_same_text(text, encoding):
    assert decode(text.encode(encoding), "note") == text


def test_a_bom_and_stray_control_characters_stay():
    text = "\ufeffVarón con 3\x00 mg\x0cy un gato\x01"
    assert decode(text.encode(), "note") == text


@pytest.mark.parametrize("data", [bytes(100), b"\x00\x01\x02", random.Random(0).randbytes(500)])
def test_binary_is_refused(data):
    with pytest.raises(TaxalinkError, match="note: this is not a text file"):
        decode(data, "note")


def test_a_failed_write_leaves_the_old_file_alone():
    def fail():
        with replacing(Path("out")) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    Path("out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out": "old"}


def test_a_replaced_file_keeps_its_permissions_and_its_links():
    Path("real").touch(0o600)
    Path("link").symlink_to("real")
    with replacing(Path("link")) as draft:
        draft.write_text("new")
    assert Path("link").is_symlink()
    assert Path("real").read_text() == "new"
    assert stat.S_IMODE(Path("real").stat().st_mode) == 0o600


def test_what_a_killed_write_left_is_cleared_by_the_next_but_not_one_in_use():
    program = (
        "import os, pathlib; from taxalink.support.files import replacing\n"
        "with replacing(pathlib.Path('big')) as draft: draft.touch(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", program], check=False)
    assert len(list(Path().iterdir())) == 1
    with replacing(Path("a")) as first:
        first.touch()
        with replacing(Path("b")) as second:
            second.touch()
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b"]


@pytest.mark.parametrize(
    "command",
    [
        "find out.jsonl -o new.xlsx",
        "kb lineage --table lab.csv --column germ -o new.xlsx",
        "kb lineage --table lab.xlsx --column germ -o new.xlsx",
    ],
)
@pytest.mark.parametrize("rows", [1, 200])  # the archive fills the disk, or else a sheet does
def test_a_workbook_on_a_full_disk_gives_one_message(cli, command, rows):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    table = [["germ"], *[["Escherichia coli"]] * rows]
    Path("lab.csv").write_text("".join(f"{cell}\n" for (cell,) in table))
    write_xlsx(table, Path("lab.xlsx"))
    cli("annotate", "lab.csv", "--text-column", "germ", "-o", "out.jsonl")
    before = sorted(Path().iterdir())
    program = [sys.executable, "-m", "taxalink", *command.split()]
    full = subprocess.run(program, preexec_fn=fill, capture_output=True, text=True)
    assert (full.returncode, full.stderr) == (1, "taxalink: output: File too large.\n")
    assert sorted(Path().iterdir()) == before


def test_a_sheet_that_loses_its_last_bytes_is_no_success():
    rows = [["germ", number] for number in range(500)]
    write_xlsx(rows, Path("whole.xlsx"))
    with zipfile.ZipFile("whole.xlsx") as archive:
        size = archive.getinfo("xl/worksheets/sheet1.xml").file_size
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size - 1, limits[1]))
    try:
        with pytest.raises(OSError, match=r"No space|too large"):
            write_xlsx(rows, Path("cut.xlsx"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
