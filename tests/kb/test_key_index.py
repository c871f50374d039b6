"""The cached tries of a KB's keys never change what is found."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import taxalink
from taxalink import KnowledgeBase
from taxalink.kb import CORE, NotInKbError, editing, key_index
from taxalink.kb.build import build

NOTE = "Crecen zorbo, quirmo azul, Phyllomorpha laciniata y Escherichia coli."
NCBI_NAMES = ["Phyllomorpha laciniata", "Escherichia coli"]
COUNT_KEYS = """
from taxalink import KnowledgeBase
from taxalink.kb import CORE
kb = KnowledgeBase(CORE, "es")
keys = [key for (key,) in kb.database.run("SELECT key FROM keys")]
print(sum(map(kb.may_have, keys)), kb["Escherichia coli"], kb["gatos"])
"""


@pytest.fixture(autouse=True)
def _nothing_in_memory(monkeypatch):
    monkeypatch.setattr(key_index, "_loaded", {})


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return tmp_path_factory.mktemp("built") / "kb.sqlite"


@pytest.fixture
def kb(cli, dump, built):
    """As the shared fixture, but the KB is built only once."""
    if not built.exists():
        build(dump, built)
    shutil.copy(built, "kb.sqlite")
    return lambda *arguments: cli("kb", *arguments, "--kb", "kb.sqlite")


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    """A cache folder that one process has filled, and what that process gave."""
    cache = tmp_path_factory.mktemp("cache")
    result = in_a_new_process(cache)
    assert (result[0], result[1].split()[1:], result[2]) == (0, ["562", "9685"], "")
    assert len(tries(cache)) == 2
    return cache, result


def in_a_new_process(cache):
    """Tries are kept in memory and mapped, so only a new process reads the files again."""
    env = os.environ | {"XDG_CACHE_HOME": str(cache)}
    command = [sys.executable, "-c", COUNT_KEYS]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


def tries(cache=None):
    return sorted(Path(cache or os.environ["XDG_CACHE_HOME"]).glob("taxalink/keys/*"))


def found(kb="kb.sqlite", text=NOTE):
    pipeline = taxalink.load(kb=kb, language="es")
    return [mention.text for mention in pipeline.annotate(text, attributes=False)]


def add_names(path="kb.sqlite"):
    with editing(path) as editor:
        editor.add("zorbo", 562)
        editor.add("quirmo azul", 562)


def test_names_that_are_added_and_removed_are_seen_at_once(kb):
    assert found() == NCBI_NAMES
    add_names()
    assert found() == ["zorbo", "quirmo azul", *NCBI_NAMES]
    assert kb("remove", "zorbo").status == kb("remove", "Phyllomorpha laciniata").status == 0
    assert not any(map(KnowledgeBase("kb.sqlite").may_have, ["zorbo", "phyllomorpha laciniata"]))
    assert {"zorbo", "quirmo azul", "Phyllomorpha laciniata"} & set(found()) == {"quirmo azul"}


def test_a_build_from_another_dump_of_the_same_day_and_size_is_seen_at_once(kb, dump):
    assert found() == NCBI_NAMES
    names, before = dump / "names.dmp", (dump / "names.dmp").stat()
    names.write_text(names.read_text("utf-8").replace("laciniata", "zorbensis"), "utf-8")
    os.utime(names, (before.st_atime, before.st_mtime))
    build(dump, "kb.sqlite")
    assert found(text="Crece Phyllomorpha zorbensis.") == ["Phyllomorpha zorbensis"]
    assert not KnowledgeBase("kb.sqlite").may_have("phyllomorpha laciniata")


def test_an_open_kb_is_unaffected_by_a_later_edit(kb):
    used, unused = KnowledgeBase("kb.sqlite", "es"), KnowledgeBase("kb.sqlite", "es")
    assert found(used, "Crece Escherichia coli.") == ["Escherichia coli"]
    add_names()
    kb("remove", "Phyllomorpha laciniata")
    edited = found()
    key_index._loaded.clear()  # so that the older KB meets the newer one's files, and the reverse
    assert found(used) == found(unused) == NCBI_NAMES
    key_index._loaded.clear()
    assert found() == edited != NCBI_NAMES


def test_a_copy_of_a_kb_works_and_is_edited_apart(kb):
    assert found() == NCBI_NAMES
    shutil.copy("kb.sqlite", "copy.sqlite")
    assert found("copy.sqlite") == NCBI_NAMES
    add_names("copy.sqlite")
    assert (found("copy.sqlite"), found()) == (["zorbo", "quirmo azul", *NCBI_NAMES], NCBI_NAMES)


def test_edits_in_one_block_see_each_other(kb):
    with editing("kb.sqlite") as editor:
        assert not editor.kb.may_have("zorbo")  # which compiles the keys
        editor.add("zorbo", 562)
        assert editor.add("zorbo", 562) is None
        assert str(editor.add("quirmo azul", "zorbo").code) == "562"
        assert [name.text for name in editor.remove("zorbo")] == ["zorbo"]
        with pytest.raises(NotInKbError):
            editor.remove("zorbo")
    assert found() == ["quirmo azul", *NCBI_NAMES]


def test_a_name_that_was_changed_in_a_block_gives_its_new_taxon_there(kb):
    with editing("kb.sqlite") as editor:
        editor.add("zorbo", 562)
        editor.add("quirmo", "zorbo")
        editor.remove("zorbo")
        editor.add("zorbo", 5658)
        assert str(editor.add("mengo", "zorbo").code) == "5658"


def test_a_block_that_fails_leaves_no_edit_in_the_cache(kb):
    def edit():
        with editing("kb.sqlite") as editor:
            editor.add("zorbo", 562)
            editor.remove("Phyllomorpha laciniata")
            assert editor.kb.may_have("zorbo")
            editor.remove("no such name")

    with pytest.raises(NotInKbError):
        edit()
    assert found() == NCBI_NAMES


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux follows XDG_CACHE_HOME")
class TestTheFiles:
    def test_they_are_private_and_hold_no_word_of_a_note(self):
        found(CORE, "Sin hallazgos.")
        before = {path: path.read_bytes() for path in tries()}
        assert [path.stat().st_mode & 0o777 for path in before] == [0o600, 0o600]
        shutil.rmtree(os.environ["XDG_CACHE_HOME"])
        key_index._loaded.clear()
        assert found(CORE, "Eustaquia Zorbález tiene Klebsiela pneumonie.")
        assert {path: path.read_bytes() for path in tries()} == before

    @pytest.mark.parametrize(
        "damage",
        [
            pytest.param(lambda data: None, id="missing"),
            pytest.param(lambda data: b"", id="empty"),
            pytest.param(lambda data: data[: len(data) // 2], id="truncated"),
            pytest.param(lambda data: b"garbage!" * 1000, id="garbage"),
            pytest.param(lambda data: data[:16384] + bytes(512) + data[16896:], id="lost sector"),
        ],
    )
    def test_a_damaged_one_is_made_again_in_silence(self, warm, damage):
        cache, expected = warm
        shutil.copytree(cache, "cache")
        for path in tries("cache"):
            data = damage(path.read_bytes())
            path.unlink() if data is None else path.write_bytes(data)
        assert in_a_new_process(Path("cache").resolve()) == expected
        assert list(map(Path.read_bytes, tries("cache"))) == list(
            map(Path.read_bytes, tries(cache))
        )

    def test_a_folder_that_cannot_be_written_changes_nothing(self, warm):
        Path("cache").touch()  # a file in its place, since permissions do not stop root
        assert in_a_new_process(Path("cache").resolve()) == warm[1]
