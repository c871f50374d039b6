import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from taxalink.support import extras

SECRET = "Zuloaga"
JSON = {"Content-Type": "application/json"}
# A note that has one of these words holds its worker, kills it, or fails.
FUNCTIONS = """
import os, pathlib, time, taxalink
pathlib.Path(f"worker-{os.getpid()}").touch()

@taxalink.labeling_function("SPECIES")
def moody(doc, kb):
    text = doc.document.text
    if "espera" in text:
        pathlib.Path("waiting").touch()
        while pathlib.Path("hold").exists():
            time.sleep(0.02)
    if "muere" in text:
        os._exit(1)
    if "falla" in text:
        raise ValueError(text)
    yield from ()

words = taxalink.attribute(kind=int, name="words")(lambda doc, span: len(span))
"""


class Service:
    def __init__(self, folder, *options, token=""):
        self.folder = folder
        (folder / "mine.py").write_text(FUNCTIONS)
        environment = {"TAXALINK_TOKEN": token, "XDG_DATA_HOME": str(folder / "data")}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "taxalink", "serve", "--port=0", "--lfs=mine.py", *options],
            cwd=folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        line = self.process.stdout.readline()
        assert line.startswith("Serving on http://127.0.0.1:"), line
        self.url = line.split()[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        (self.folder / "hold").unlink(missing_ok=True)
        self.process.terminate()
        self.log = self.process.communicate(timeout=60)[0]
        assert SECRET not in self.log
        assert "Traceback" not in self.log
        assert self.process.returncode == 0

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=120, **options)

    def post(self, **options):
        return requests.post(f"{self.url}/annotate", timeout=120, **options)

    def annotate(self, *texts, **options):
        notes = [{"id": f"n{n}", "text": text} for n, text in enumerate(texts)]
        return self.post(json={"notes": notes}, **options)

    def workers(self):
        return {int(path.name.partition("-")[2]) for path in self.folder.glob("worker-*")}

    def hold(self, pool):
        """A request that runs until `release`."""
        (self.folder / "hold").touch()
        answer = pool.submit(self.annotate, "espera Listeria")
        until((self.folder / "waiting").exists)
        return answer

    def release(self):
        (self.folder / "hold").unlink()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), "--jobs=2") as running:
        yield running


def test_records_are_those_of_the_command_line(service, cli, root):
    texts = [path.read_text("utf-8") for path in sorted((root / "examples/notes").iterdir())]
    texts += ["", "<p>Un <b>gato</b></p>", "niÃ±a con VIH \ud83d", "\ufeff😀 Blood: MRSA.\r\n"]
    notes = [{"id": n if n % 2 else f"0{n}", "text": text} for n, text in enumerate(texts * 6)]
    Path("notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
    Path("mine.py").write_text(FUNCTIONS)
    lines = cli("annotate", "notes.jsonl", "--format=jsonl", "--lfs=mine.py").out.splitlines()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: service.post(json={"notes": notes}), range(4)))
    assert all(answer.json() == {"notes": list(map(json.loads, lines))} for answer in answers)
    assert answers[0].headers["cache-control"] == "no-store"
    assert service.annotate().json() == {"notes": []}
    described = service.get("/openapi.json").json()["components"]["schemas"]["Mention"]
    assert {*described["properties"], "words"} == set(json.loads(lines[0])["mentions"][0])


def test_search_gives_the_hits_of_the_command_line(service, cli):
    expected = json.loads(cli("kb", "search", "Coxiella burnetti", "--json").out)
    hits = service.get("/kb/search", params={"q": "Coxiella burnetti"}).json()["hits"]
    assert [{"query": "Coxiella burnetti", **hit} for hit in hits] == expected
    for query in ("q=3", f"q={SECRET}{SECRET}", "q=gato&under=Bacteria"):
        assert service.get(f"/kb/search?{query}").json() == {"hits": []}
    wrong = service.get("/kb/search", params={"q": "gato", "under": SECRET})
    assert (wrong.status_code, SECRET in wrong.text) == (404, False)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (f'{{"notes": [{{"id": "a", "text": "{SECRET}"', 400, "not JSON"),
        (f'{{"notes": [{{"id": "a", "text": "{SECRET} ñ"}}]}}'.encode("latin-1"), 400, "parsing"),
        ("[" * 100_000, 400, "parsing"),
        (f'"{SECRET}"', 422, "the body"),
        (f'{{"notes": [], "{SECRET}": 1}}', 422, "Extra"),
        (f'{{"notes": [{{"text": "{SECRET}"}}]}}', 422, "notes[0].id"),
        (f'{{"notes": [{{"id": "a", "text": ["{SECRET}"]}}]}}', 422, "notes[0].text"),
        (f'{{"notes": [{{"id": "{SECRET}\\n.", "text": ""}}]}}', 422, "notes[0]"),
        (f'{{"notes": [{{"id": "a", "text": "%PDF-{SECRET}"}}]}}', 422, "notes[0]: this is a PDF"),
        (json.dumps({"notes": [{"id": 1, "text": SECRET}] * 5001}), 422, "at most 5000"),
        (SECRET * 2_000_000, 413, "10 MB"),
        ([SECRET.encode() * 1_000_000] * 2, 413, "10 MB"),
        (f'{{"notes": [{{"id": "{SECRET}", "text": "falla {SECRET}"}}]}}', 500, "mine.py"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_error_names_its_cause_and_quotes_nothing(service, body, status, cause):
    chunked = isinstance(body, list)
    answer = service.post(
        data=iter(body) if chunked else body, headers=JSON | {"Connection": "close"}
    )
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert SECRET not in answer.text


def test_an_oversized_request_is_refused_before_its_body(service):
    with socket.create_connection(("127.0.0.1", int(service.url.rpartition(":")[2])), 20) as raw:
        raw.sendall(
            b"POST /annotate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\n"
        )
        assert raw.recv(12) == b"HTTP/1.1 413"


def test_another_site_cannot_use_it(service):
    assert service.post(data='{"notes": []}').status_code == 415
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80", "192.0.2.1"):
        assert service.get("/health", headers={"Host": host}).status_code == 400
    for host in ("LOCALHOST:1", "[::1]:8000"):
        assert service.get("/health", headers={"Host": host}).json()["workers"] == 2
    assert service.get("/docs").status_code == service.get("/redoc").status_code == 404


def test_schemathesis_finds_no_fault(service):
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"]
    options = [
        "--checks",
        checks,
        "--max-examples",
        "30",
        "--seed",
        "1",
        "--request-timeout",
        "120",
    ]
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_sharing_it_needs_a_token(refused, monkeypatch):
    monkeypatch.setenv("TAXALINK_TOKEN", " ")
    for option in ("--host=0.0.0.0", "--host=::", "--host=", "--allow-host=example.org"):
        assert "TAXALINK_TOKEN" in refused("serve", option)


def test_what_keeps_it_from_starting_is_named(refused, server, monkeypatch):
    assert "cannot listen" in refused("serve", "--port", server.server_port)
    assert "none.sqlite" in refused("serve", "--port=0", "--kb=none.sqlite")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert 'pip install ".[serve]"' in refused("serve")


def test_a_token_guards_the_notes_and_the_page_asks_for_it(browse):
    with Service(Path.cwd(), "--allow-host=nlp.example.org", token="sesame") as service:
        for given in ("", "Bearer", "Bearer sesam", "Basic sesame", "Bearer ñ"):
            assert service.annotate("VIH", headers={"Authorization": given}).status_code == 401
        assert service.get("/kb/search?q=gato").status_code == 401
        headers = {"Authorization": "bearer sesame", "Host": "nlp.example.org"}
        assert service.annotate("VIH", headers=headers).ok
        assert service.get("/health").ok

        page = browse(service.url)
        page.fill("#note", "No se aísla Listeria <script>alert(1)</script> <img src=x>")
        page.fill("#token", "wrong")
        page.click("button")
        page.get_by_text("The token is wrong.").wait_for()
        page.fill("#token", "sesame")
        page.press("#note", "Control+Enter")
        cells = page.locator("#result td")
        cells.first.wait_for()
        assert cells.all_inner_texts()[:5] == ["Listeria", "SPECIES", "1637", "Listeria", "negated"]
        assert "<script>alert(1)</script> <img src=x>" in page.inner_text("#result")
        assert page.inner_text("#problem") == ""


def test_the_page_shows_every_specimen_on_a_phone_and_says_what_was_not_read(service, browse):
    page = browse(service.url)
    page.set_viewport_size({"width": 390, "height": 800})
    page.fill("#note", "Hemocultivos y coprocultivo: Salmonella enterica")
    page.click("button")
    specimens = page.locator("[data-heading=specimen]").last
    assert set(specimens.inner_text().split(", ")) == {"blood", "stool"}
    box = specimens.bounding_box()
    assert box["x"] + box["width"] <= 390 == page.evaluate("document.documentElement.scrollWidth")
    page.fill("#note", "O doente não tem febre e foi internado. Não há Listeria monocytogenes.")
    page.click("button")
    page.get_by_text("Mentions whose context was not read: 1.").wait_for()
    assert "unknown" in page.locator("[data-heading=assertion]").all_inner_texts()


def test_the_schema_has_unknown_and_the_susceptibilities(service):
    fields = service.get("/openapi.json").json()["components"]["schemas"]["Mention"]["properties"]
    assert "unknown" in fields["assertion"]["anyOf"][0]["enum"]
    assert fields["susceptibilities"]["additionalProperties"]["enum"] == ["S", "I", "R"]


def test_a_full_queue_gets_503_and_sigterm_lets_a_request_finish():
    with ThreadPoolExecutor() as pool, Service(Path.cwd(), "--queue=1") as service:
        running = service.hold(pool)
        full = service.annotate("VIH")
        assert (full.status_code, full.headers["retry-after"]) == (503, "1")
        assert service.get("/health").ok
        os.killpg(service.process.pid, signal.SIGTERM)
        time.sleep(0.5)
        service.release()
        assert running.result().json()["notes"][0]["mentions"][0]["code"] == "1637"
        assert service.process.wait(60) == 0


def test_a_worker_that_dies_is_replaced_and_all_follow_changed_files():
    with ThreadPoolExecutor() as pool, Service(Path.cwd(), "--jobs=2") as service:
        running, first = service.hold(pool), service.workers()
        for worker in first:  # one is busy, and one idle
            os.kill(worker, signal.SIGKILL)
        service.release()
        assert running.result().ok
        until(lambda: len(service.workers()) == 4 and service.get("/health").json()["workers"] == 2)

        Path("mine.py").write_text(FUNCTIONS.replace('"words"', '"length"'))
        assert service.annotate("muere").status_code == 503
        until(
            lambda: (
                len(service.workers()) == 7 and service.get("/health").json().get("workers") == 2
            )
        )
        records = service.annotate(*["Listeria"] * 100).json()["notes"]
        assert all(record["mentions"][0]["length"] == 1 for record in records)
    assert service.log.count("A worker died") == 4
