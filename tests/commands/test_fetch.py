import gzip
import hashlib
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from taxalink.support import files


@pytest.fixture
def command(server):
    def serve(*names):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for name in names:
                archive.writestr(name, "Un gato")
        body = server.files["/c.zip"] = data.getvalue() if names else b"<html>"
        digest = hashlib.sha256(body).hexdigest()
        return "fetch", "livingner", "--url", f"{server.url}/c.zip", "--sha256", digest

    return serve


def test_the_corpus_is_unpacked_once(cli, refused, command):
    fetch = command("bundle/valid/text-files/a.txt", "bundle/README", "__MACOSX/._bundle")
    assert cli(*fetch).status == 0
    assert [path.name for path in Path().iterdir()] == ["livingner"]
    assert cli("annotate", "livingner/valid").rows[1][5] == "gato"
    assert "this folder has files" in refused(*fetch)


def test_nothing_is_unpacked_outside_the_folder(cli, command):
    assert cli(*command("../../a.txt", "/b.txt"), "-o", "c").status == 0
    assert sorted(map(str, Path("..").rglob("*.txt"))) == ["../work/c/a.txt", "../work/c/b.txt"]


def test_a_failed_fetch_leaves_nothing(refused, command, server, monkeypatch):
    assert "not a zip archive" in refused(*command())
    fetch = command("a.txt")
    assert "does not match its checksum" in refused(*fetch[:-2])
    monkeypatch.setattr(files.check_unpacked, "__defaults__", (3,))
    assert "unpacks to more than the limit" in refused(*fetch)
    server.cut.add("/c.zip")
    assert "the download failed" in refused(*fetch)


@pytest.mark.parametrize("compressed_again", [False, True])
def test_a_dump_served_with_a_content_encoding(cli, server, dump, compressed_again):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        archive.add(dump)
    body = data.getvalue()
    server.files["/d.tar.gz"] = gzip.compress(body) if compressed_again else body
    server.files["/d.tar.gz.md5"] = gzip.compress(hashlib.md5(body).hexdigest().encode())
    server.headers["Content-Encoding"] = "gzip"
    assert cli("kb", "build", "--url", f"{server.url}/d.tar.gz").status == 0
    assert cli("kb", "search", "Mayo").rows[0][1] == "900002"
