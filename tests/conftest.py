import csv
import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import taxalink
from taxalink.cli import main
from taxalink.core import AXES
from taxalink.kb import CORE
from taxalink.kb.build import build

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_CACHE"] = os.devnull  # so that no test finds the real embedder
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [line.split("\t") for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Each test has an empty home and working folder, and no network but loopback."""

    def connect(self, address, allowed=socket.socket.connect):
        assert address[0] == "127.0.0.1", "a test used the network"
        return allowed(self, address)

    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home" / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home" / "cache"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["taxalink", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def refused(cli):
    """Run a command that must fail with one message and change no file. Give the message."""

    def run(*arguments):
        def files():
            return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

        before = files()
        result = cli(*arguments)
        messages = [line for line in result.err.splitlines() if line.startswith("taxalink: ")]
        assert (result.status, result.out, len(messages)) == (1, "", 1), result
        assert files() == before
        return messages[0]

    return run


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared(root):
    """The real data, which a user's clone lacks."""
    folder = root.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the LivingNER and NCBI data are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def rules():
    return taxalink.load(kb=CORE)


@pytest.fixture(scope="session")
def core(rules):
    return rules.kb


@pytest.fixture
def write_corpus():
    """Write {name: (text, [(span, label, code)])} in LivingNER's layout."""

    def write(folder, notes):
        (Path(folder) / "text-files").mkdir(parents=True)
        (Path(folder) / "subtask2-Norm").mkdir()
        lines = ["filename\tmark\tlabel\toff0\toff1\tspan\tcode"]
        for name, (text, mentions) in notes.items():
            Path(folder, "text-files", f"{name}.txt").write_bytes(text.encode())
            for number, (span, label, code) in enumerate(mentions, 1):
                start = text.index(span)
                cells = (name, f"T{number}", label, start, start + len(span), span, code)
                lines.append("\t".join(map(str, cells)))
        Path(folder, "subtask2-Norm", "gold.tsv").write_text("\n".join(lines) + "\n", "utf-8")
        return Path(folder)

    return write


@pytest.fixture(scope="session")
def write_encoder():
    """Write a tiny encoder with random weights, which knows the words of some texts."""

    def write(folder, texts=(), width=32):
        import torch
        import transformers
        from tokenizers import Tokenizer, models, pre_tokenizers, processors

        words = ["[UNK]", "[CLS]", "[SEP]", *sorted({w for text in texts for w in text.split()})]
        tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(words)}, "[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
        torch.manual_seed(0)
        config = transformers.BertConfig(
            vocab_size=len(words),
            hidden_size=width,
            intermediate_size=32,
            num_hidden_layers=1,
            num_attention_heads=2,
            max_position_embeddings=64,
            pad_token_id=None,
        )
        transformers.BertModel(config).save_pretrained(folder)
        return folder

    return write


@pytest.fixture
def write_impact():
    """Add {name: {axis: code}} to a corpus."""

    def write(corpus, notes):
        lines = [["filename", *(c for axis in AXES for c in (f"is{axis}", f"{axis}IDs"))]]
        for name, codes in notes.items():
            cells = (("Yes", str(codes[axis])) if axis in codes else ("No", "NA") for axis in AXES)
            lines.append([name, *(cell for pair in cells for cell in pair)])
        (corpus / "subtask3").mkdir()
        (corpus / "subtask3" / "impact.tsv").write_text("\n".join(map("\t".join, lines)))

    return write


@pytest.fixture
def server():
    """A loopback server of `files` by path. One named in `cut` breaks off halfway."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = site.files.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            for header in site.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write((body or b"")[: len(body) // 2 if self.path in site.cut else None])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files, site.cut, site.url = {}, set(), f"http://127.0.0.1:{site.server_port}"
        site.headers = {}
        Thread(target=site.serve_forever, args=(0.01,)).start()
        yield site
        site.shutdown()


@pytest.fixture
def psql():
    """Run SQL in a server of its own. On loopback, at `psql.port`, it asks for a password."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not (initdb := next(filter(None, found), None)):
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])

    def run(program, *arguments, stdin=b""):
        command = [Path(initdb).resolve().with_name(program), *arguments]
        done = subprocess.run(command, input=stdin, user=user, cwd=folder, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def query(sql, stdin=b""):
        database = "dbname=postgres client_encoding=UTF8"
        options = ("-h", folder, "-p", port, "-U", "owner", "-d", database, "-At")
        return run("psql", *options, "-c", sql, stdin=stdin)

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        settings = ("-E", "UTF8", "--no-locale", "--no-sync", "--auth-host=scram-sha-256")
        run("initdb", "-D", "data", "-U", "owner", *settings)
        listening = f"-h 127.0.0.1 -p {port} -k {folder}"
        run("pg_ctl", "-D", "data", "-l", "log", "-o", listening, "start")
        query.port = port
        yield query
        run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


@pytest.fixture
def store(cli):
    """Add rows of an id, a patient, a date and a text to results.sqlite."""

    def run(*rows, options=()):
        with Path("night.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "patient", "date", "text"), *rows])
        kept = ("--keep", "patient", "--keep", "date")
        result = cli("annotate", "night.csv", *kept, "-o", "results.sqlite", *options)
        assert result.status == 0, result
        return result

    return run


@pytest.fixture
def browse():
    """Open a page in Chromium. It must call no other host, and raise no dialog or error."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    faults = []

    def open_page(path):
        page = browser.new_page()
        url = path if str(path).startswith("http:") else Path(path).resolve().as_uri()
        own = f"{url}/"
        page.on(
            "request",
            lambda r: r.is_navigation_request() or r.url.startswith(own) or faults.append(r.url),
        )
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield open_page
        browser.close()
    assert faults == []


@pytest.fixture
def kb(cli, dump):
    """Run a `kb` command on kb.sqlite, built from the tiny dump."""
    build(dump, "kb.sqlite")
    return lambda *arguments, **options: cli("kb", *arguments, "--kb", "kb.sqlite", **options)


@pytest.fixture
def dump():
    """A tiny taxonomy in NCBI's format, as the folder `dump`."""
    taxa = [
        (1, 1, "no rank", "root"),
        (2, 1, "domain", "Bacteria"),
        (561, 2, "genus", "Escherichia"),
        (562, 561, "species", "Escherichia coli"),
        (2759, 1, "domain", "Eukaryota"),
        (50557, 2759, "hyperclass", "Insecta"),
        (629395, 50557, "genus", "Bacteria"),
        (5658, 2759, "genus", "Leishmania"),
        (38568, 5658, "subgenus", "Leishmania"),
        (900001, 50557, "genus", "Anemia"),
        (900002, 50557, "genus", "Mayo"),
        (900003, 50557, "genus", "Hepatica"),
        (900004, 50557, "genus", "Phyllomorpha"),
        (900005, 900004, "species", "Phyllomorpha laciniata"),
    ]
    files = {
        "nodes": [(taxid, parent, rank, "", 0, 0) for taxid, parent, rank, _ in taxa],
        "names": [
            (562, "Bacillus coli", "", "synonym"),
            (562, "bacillus cóli", "", "misspelling"),
            *((taxid, name, "", "scientific name") for taxid, _, _, name in taxa),
        ],
        "division": [(0, "BCT", "Bacteria", "")],
        "merged": [(662101, 562)],
        "delnodes": [(3,)],
    }
    Path("dump").mkdir()
    for name, rows in files.items():
        path = Path("dump", f"{name}.dmp")
        path.write_text("".join("\t|\t".join(map(str, row)) + "\t|\n" for row in rows), "utf-8")
        os.utime(path, (1740830400, 1740830400))  # 2025-03-01
    return Path("dump")
