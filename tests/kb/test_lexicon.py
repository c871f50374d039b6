import shutil
from pathlib import Path

import pytest

from taxalink import KnowledgeBase, Language, TaxalinkError
from taxalink.kb.build import build
from taxalink.kb.core import export_core
from taxalink.kb.database import fingerprint
from taxalink.kb.lexicon import compile_lexicon, sources
from taxalink.kb.records import DIAGNOSES, OWN_TOPIC, RESISTANCE, SHORTHAND, TOPICS
from taxalink.languages import get_language, with_lexicons


@pytest.fixture
def full(dump):
    build(dump, Path("full.sqlite"), lexicon=False)
    return KnowledgeBase("full.sqlite")


def language(**topics):
    Path("es/lexicon").mkdir(parents=True)
    shutil.copy(get_language().folder / "grammar.toml", "es")
    for topic, lines in topics.items():
        Path("es/lexicon", f"{topic}.tsv").write_text("\n".join(lines), "utf-8")
    return [Language("es")]


def test_names_resolve_and_inflect(full):
    lines = ["Bacteria < Insecta | H\tbicho/a raro/a; pez de río?", "Leishmania | Insecta\tLI"]
    lexicon = compile_lexicon(language(animals=lines), full)
    assert [(n.text, str(n.code), n.ordinary, tuple(keys)) for n, keys in lexicon] == [
        ("bicho raro", "629395|H", False, ("bicho raro", "bichos raro", "bichos raros")),
        ("bicha rara", "629395|H", False, ("bicha rara", "bichas rara", "bichas raras")),
        ("pez de río", "629395|H", True, ("pez de rio", "peces de rio")),
        ("LI", "5658|50557", False, ("li",)),
    ]


def test_every_faulty_line_is_reported(full):
    lines = ["Bacteria\tuno", "Bacillus coli\tdos", "Insecta\ttres", "Eukaryota\tTres"]
    with pytest.raises(TaxalinkError) as error:
        compile_lexicon(language(animals=lines), full)
    ambiguous, outdated, repeated = str(error.value).splitlines()
    assert "line 1: 'Bacteria' is ambiguous" in ambiguous
    assert "Is it 'Escherichia coli'?" in outdated
    assert "line 4: 'Tres' is already listed" in repeated


def test_the_core_follows_its_rule(full):
    folder = language(genera=["Escherichia"], animals=["Mayo\tmayito"])
    export_core(full, folder, Path("core.sqlite"))
    core = KnowledgeBase("core.sqlite")
    asked = [2759, 561, 562, 662101, 900002, 50557, 900001, 5658]
    assert [taxid for taxid in asked if not core.find(taxid)] == [900001, 5658]
    export_core(full, folder, Path("again.sqlite"))
    assert Path("again.sqlite").read_bytes() == core.path.read_bytes()


def test_the_bundled_core_is_small_and_current(core):
    assert core.path.stat().st_size <= 10_000_000
    assert core.facts["lexicon_sources"] == fingerprint(sources(with_lexicons())), "run: make core"


def test_the_bundled_lexicon_has_five_thousand_spanish_names(core):
    assert sum(name.kind.name not in ("genera", "species") for name in core.lexicon()) >= 5000


def test_functions_may_ask_for_every_topic_of_the_lexicon(core):
    topics = {name.kind.name for name in core.lexicon()}
    assert topics - {SHORTHAND, RESISTANCE, DIAGNOSES} == TOPICS - {OWN_TOPIC}
