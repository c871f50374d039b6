"""`serve` under eight clients on loopback, beside `annotate` with the same jobs."""

import json
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.harness import Argument, Data, print_table, read_options, taxalink
from taxalink.formats.notes import read_notes

_NOTES, _CLIENTS = 5000, 8


class Service:
    def __init__(self, pid: int, port: int) -> None:
        self._pid, self._port, self._client = pid, port, threading.local()

    def post(self, notes: Sequence[str]) -> tuple[float, bytes]:
        """Notes as JSON. Each thread keeps its connection."""
        if not hasattr(self._client, "connection"):
            self._client.connection = HTTPConnection("127.0.0.1", self._port)
        body, start = f'{{"notes":[{",".join(notes)}]}}'.encode(), time.perf_counter()
        connection = self._client.connection
        connection.request("POST", "/annotate", body, {"Content-Type": "application/json"})
        answer = connection.getresponse().read()
        return time.perf_counter() - start, answer

    def load(self, notes: Sequence[str], size: int) -> list[tuple[float, bytes]]:
        with ThreadPoolExecutor(_CLIENTS) as clients:
            requests = (notes[at : at + size] for at in range(0, len(notes), size))
            return list(clients.map(self.post, requests))

    def megabytes(self) -> int:
        """Resident, with its workers'."""
        asked = ["ps", "-o", "rss=", "--pid", str(self._pid), "--ppid", str(self._pid)]
        return sum(map(int, subprocess.check_output(asked).split())) // 1024


@contextmanager
def serving(*options: Argument) -> Iterator[Service]:
    command = [sys.executable, "-m", "taxalink", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            yield Service(process.pid, int(process.stderr.readline().rpartition(":")[2]))
        finally:
            process.terminate()


def throughput(data: Data, notes: list[str]) -> None:
    def table(count: int) -> Path:
        (path := data.work / f"notes-{count}.jsonl").write_text("\n".join(notes[:count]))
        return path

    rows, output = [], data.work / "service.jsonl"
    for jobs in ("1", "2"):
        options = ("--kb", data.kb, "--jobs", jobs)
        start, whole = (taxalink("annotate", table(n), "-o", output, *options) for n in (2, _NOTES))
        rate = _NOTES / (whole.seconds - start.seconds)
        with output.open(encoding="utf-8") as file:
            expected = list(map(json.loads, file))
        for size in (1, 25):
            with serving(*options) as service:
                began = time.perf_counter()
                times, answers = zip(*service.load(notes[:_NOTES], size), strict=True)
                ours = _NOTES / (time.perf_counter() - began)
            same = [r for answer in answers for r in json.loads(answer)["notes"]] == expected
            centiles = statistics.quantiles(times, n=100)
            latency = (round(1000 * centiles[at]) for at in (49, 98))
            rows.append((jobs, size, round(ours), f"{ours / rate:.0%}", *latency, same))
    headings = ("jobs", "notes a request", "notes a second", "of annotate's", "median ms", "99th")
    print_table((*headings, "same records"), rows)


def memory(data: Data, notes: list[str]) -> None:
    rows = []
    with serving("--kb", data.kb, "--jobs", "2") as service:
        for number, start in enumerate((0, _NOTES, 0, _NOTES), 1):
            service.load(notes[start : start + _NOTES], 1)
            rows.append((number * _NOTES, service.megabytes()))
    print_table(("after so many notes", "MB, with two workers"), rows)


if __name__ == "__main__":
    arguments = read_options(__doc__)
    read = read_notes([arguments.corpus / "background"])
    records = [json.dumps({"id": note.name, "text": note.stored or note.text}) for note in read]
    for measure in (throughput, memory):
        measure(arguments, records)
