import os
import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import taxalink
from taxalink import Code, KnowledgeBase
from taxalink.core import HOMO_SAPIENS, Document
from taxalink.core.tokens import name_key
from taxalink.kb import CORE
from taxalink.models.discovery.concordance import Concordance
from taxalink.models.discovery.suggestions import Suggestion

NOTES = ["Picadura de garapata. Vive con su yayita.", "Tiene un perro y quirmos. Sin garapata."]
RANKED = [
    Suggestion("garapata", 3, 2, [Code.of(6935), Code.of(9615)], True),
    Suggestion("quirmos", 2, 1, [Code.of(9685)], False),
    Suggestion("su yayita", 1, 1, [HOMO_SAPIENS], True),
]


@pytest.fixture(autouse=True)
def _notes(_isolated):
    Path("notes").mkdir()
    for number, text in enumerate(NOTES):
        Path("notes", f"{number}.txt").write_text(text, "utf-8")


@pytest.fixture
def review(cli, monkeypatch):
    """Review a fixed ranking, with lines for keys."""

    def run(*lines, ranked=RANKED, options=()):
        monkeypatch.setattr(
            "taxalink.models.discovery.suggestions.suggest",
            lambda _, kb, *more, **options: [s for s in ranked if kb.is_open(name_key(s.name))],
        )
        return cli("review", "notes", *options, stdin="".join(f"{x}\n" for x in lines).encode())

    return run


def names():
    return [(n.text, str(n.code), n.ordinary) for n in KnowledgeBase().lexicon("user")]


def test_a_name_is_shown_with_its_sentences_and_codes(review):
    shown = " ".join(review().out.split())
    for part in (
        "1 of 3",
        "garapata in 2 notes",
        "• Picadura de »garapata«. (0) • Sin »garapata«. (1)",
        "a 6935 Ixodida Eukaryota > Metazoa > Arachnida 1 9615 Canis lupus familiaris",
    ):
        assert part in shown


def test_accepted_names_are_found_in_the_notes(review):
    result = review("a", "1", "a")
    assert (result.status, result.err) == (0, "Accepted 3, rejected 0, skipped 0, not reached 0.\n")
    found = {(m.text, m.label, str(m.code)) for m in taxalink.load().annotate(" ".join(NOTES))}
    assert found >= {
        ("garapata", "SPECIES", "6935"),
        ("quirmos", "SPECIES", "9685"),
        ("su yayita", "HUMAN", "9606"),
    }


@pytest.mark.parametrize(
    ("lines", "code", "ordinary"),
    [
        (["A"], "6935", False),
        (["e"], "6935", True),
        (["1"], "9615", False),
        (["p"], "9606", False),
        (["c", "E. coli"], "562", False),
        (["o", "9685"], "9685", True),
        (["", "2", "x", "c", "", "w", "", "a"], "6935", False),
    ],
)
def test_a_key_accepts(review, lines, code, ordinary):
    review(*lines, "q", "r")
    assert (names(), KnowledgeBase().rejections) == ([("garapata", code, ordinary)], set())


def test_a_name_without_a_proposal_is_not_accepted(review):
    assert "Press c or o" in review("s", "a", "e").out
    assert names() == []


def test_a_bad_taxon_is_asked_for_again_and_resolved_as_kb_add_does(review, cli):
    shown = " ".join(review("c", "Felis catuz", "999999999", "SARM").out.split())
    assert ("Is it 'Felis catus'?" in shown, "999999999 is not in" in shown) == (True, True)
    assert cli("kb", "add", "garapata", "SARM").err.startswith("Already there")


def test_a_new_wording_is_stored_and_the_old_does_not_return(review):
    shown = review("w", "=x", "picadura de garapata", "a", "w", "quirmo", "1").out
    assert "»Picadura de garapata«" in shown
    assert [name for name, *_ in names()] == ["picadura de garapata", "quirmo"]
    assert [*map(KnowledgeBase().is_rejected, ("garapata", "quirmos"))] == [True, False]
    assert "1 of 1" in review().out


def test_an_accepted_name_settles_its_plural(review):
    ranked = [Suggestion(name, 1, 1, [], False) for name in ("quirmo", "quirmos")]
    assert "not reached 0" in review("p", ranked=ranked).err
    assert "not reached 2" in review("p", "u", ranked=ranked, options=kb_copy()).err


def kb_copy():
    return "--kb", shutil.copyfile(CORE, "copy.sqlite")


def test_only_skipped_names_return(review):
    assert review("r", "s", "a").err == "Accepted 1, rejected 1, skipped 1, not reached 0.\n"
    assert "quirmos  in 1 note" in review("r", options=["--limit", 1]).out
    assert review()[:2] == (0, "")
    assert not any(b"garapata" in f.read_bytes() for f in Path.home().rglob("*") if f.is_file())


def test_undo_goes_back_through_every_decision(review, cli):
    cli("kb", "add", "quirmo azul", "562", "--ordinary")
    before = cli("kb", "export").out, KnowledgeBase().facts
    result = review("r", "w", "quirmo azul", "c", "562", "s", *"uuuu")
    assert result.out.endswith("Nothing to undo.\n")
    assert result.err == "Accepted 0, rejected 0, skipped 0, not reached 3.\n"
    assert (cli("kb", "export").out, KnowledgeBase().facts) == before


def test_a_note_is_shown_as_text(review):
    Path("notes/0.txt").write_text("[red]Una[/b] :cat: \x1b[2J\x9b \u202egarapata\x07", "utf-8")
    assert "[red]Una[/b] :cat: [2J »garapata«" in review().out


def test_the_kb_is_checked_before_the_notes(refused, monkeypatch):
    assert "own core" in refused("review", "absent", "--kb", CORE)
    assert "no such file" in refused("review", "notes", "--kb", "absent.sqlite")
    assert "keys from stdin" in refused("review", "-")
    options = kb_copy()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK or Path(path).is_file())
    assert "cannot write here" in refused("review", "absent", *options)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK or Path(path).is_dir())
    assert "cannot be written" in refused("review", "absent", *options)


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("zorbo", "Un zorbón y un azorbo.", []),
        ("zorbo", "Dos ZÓRBOS.", ["ZÓRBOS"]),
        ("zorbo", "Se zorbó un Zorbo.", ["Zorbo"]),
        ("zorbo azul", "Un zorbo. Azul, y zorbo, azul.", []),
        ("zorbo azul", "Un «zorbo\nazul».", ["zorbo\nazul"]),
        ("zorbotina", "Una zorbo-\ntina.", ["zorbo-\ntina"]),
    ],
)
def test_sentences_are_found_by_whole_folded_tokens(core, name, text, found):
    notes = Concordance([Document("a", text)], core)
    assert [excerpt.name for excerpt in notes.excerpts(name, 3)] == found


def test_a_few_different_sentences_are_cut_to_size(core):
    texts = ["Un zorbo. Otro zorbo.", "Un zorbo.", "y " * 99 + "zorbo" + " y" * 99, "zorbo"]
    notes = Concordance([Document(str(n), text) for n, text in enumerate(texts)], core)
    first, long = notes.excerpts("zorbo", 2)
    assert (first.note, first.after, long.note, notes.count("zorbo")) == ("0", ".", "2", 4)
    assert (long.before, long.after) == ("…" + "y " * 32, " y" * 32 + "…")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads a Linux pseudo-terminal's mode")
@pytest.mark.parametrize(("ending", "status"), [("q", 0), ("\x03", 130), (None, -9)])
def test_single_keys_on_a_terminal(ending, status):
    import termios

    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "taxalink", "review", "notes"]
    screen = bytearray()

    def waits_for_a_key():
        return not termios.tcgetattr(theirs)[3] & termios.ICANON

    def wait_for(text, *, line=False):
        deadline = time.monotonic() + 60
        while text.encode() not in screen or waits_for_a_key() == line:
            assert time.monotonic() < deadline, screen
            if select.select([ours], [], [], 0.02)[0]:
                screen.extend(os.read(ours, 4096))
        screen.clear()

    Path("notes/1.txt").write_text("Mordedura de quirmo. Tiene un perro y quirmo.")
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        wait_for("quit")
        for keys, answer in [("r", "Rejected"), ("u", "Undone"), ("c", "Taxon")]:
            os.write(ours, keys.encode())
            wait_for(answer, line=keys == "c")
        for keys, answer in [("gato\n", "Accepted"), ("r", "Rejected")]:
            os.write(ours, keys.encode())
            wait_for(answer)
        if ending:
            os.write(ours, ending.encode())
            wait_for("Accepted 1, rejected 1", line=True)
        else:
            process.send_signal(signal.SIGKILL)
        assert process.wait(60) == status
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert ([code for _, code, _ in names()], len(KnowledgeBase().rejections)) == (["9685"], 1)


def test_a_label_of_ones_own(review, cli):
    drug = taxalink.Label("DRUG")
    ranked = [Suggestion(name, 1, 1, [], False, "es", drug) for name in ("quirmo", "garapata")]

    def drugs(**keywords):
        return [m.text for m in taxalink.load(**keywords).annotate(NOTES[1]) if m.label == drug]

    assert "Accepted 0" in review("a", "u", "q", ranked=ranked).err
    assert drugs() == []
    assert "Accepted 1, rejected 1" in review("p", "a", "r", ranked=ranked).err
    assert drugs() == drugs(lfs=taxalink.word_list(drug, ["garapata"])) == ["quirmos"]
    assert names() == []
    cli("kb", "add", "garapata", "--label", "DRUG")
    assert drugs() == ["quirmos", "garapata"]


def test_a_terminology_grows_by_its_concepts(review, cli):
    cli("kb", "load", "antimicrobials", "--label", "DRUG")
    ranked = [Suggestion("quirmos", 1, 1, [], False, "es", taxalink.Label("DRUG"))]
    assert "no code or name" in review("c", "gato", "meropenem", ranked=ranked).out
    rows = taxalink.find(taxalink.load().annotate_notes(NOTES), under="carbapenems")
    assert [row["text"] for row in rows] == ["quirmos"]
