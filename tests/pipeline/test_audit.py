import json
import random
from pathlib import Path

import pytest

import taxalink
from taxalink import Document, Label, Mention, word_list
from taxalink.pipeline.audit.answers import Answers
from taxalink.pipeline.audit.questions import Kind, most_instructive, sentences_of
from taxalink.pipeline.audit.session import Audit

DRUG = Label("DRUG")
FUNCTIONS = (
    'import taxalink\nDISABLE = "all"\nd = taxalink.word_list("DRUG", ["aspirina", "agua"])\n'
)


@pytest.fixture
def audit(cli):
    Path("mine.py").write_text(FUNCTIONS)
    Path("note.txt").write_text("Toma aspirina, agua y Ácido fólico.", "utf-8")
    return lambda *keys: cli(
        "audit", "note.txt", "--lfs", "mine.py", stdin="".join(f"{k}\n" for k in keys).encode()
    )


def marked():
    (line,) = Path("audit/random.jsonl").read_text("utf-8").splitlines()
    return [mention["text"] for mention in json.loads(line)["mentions"]]


def test_keys_undo_and_resume(audit):
    assert "Answered 2 of 3" in audit("y", "n", "q").err
    assert marked() == []
    result = audit("u", "2", "m", "nada", "acido FOLICO", "y", "q")
    assert "lacks those words" in result.out
    assert marked() == ["aspirina", "Ácido fólico"]
    assert dict(zip(*result.rows[-2:], strict=True))["missed"] == "1"
    assert "aspirina" not in Path("audit/answers.jsonl").read_text()


def test_the_answers_are_gold_and_the_random_ones_stay_apart(audit, cli):
    Path("other.txt").write_text("Bebe agua.")
    audit("y", "2", "m", "ácido fólico", "y")
    cli("annotate", "note.txt", "other.txt", "--lfs", "mine.py", "-o", "out.jsonl")
    scores = taxalink.evaluate("audit", "out.jsonl")
    assert (list(scores), scores["ner"]["overall"]["f1"]) == (["ner"], 0.5)
    assert taxalink.report("audit", lfs="mine.py")["labels"]["f1"] == 0.5
    assert "no chosen.jsonl" in cli("train", "--gold", "audit", "-o", "model").err


def test_an_answer_to_a_changed_text_is_kept_and_not_used(audit):
    audit("y", "y")
    Path("note.txt").write_text("Dejó aspirina y agua.", "utf-8")
    assert "kept but not used" in audit("q").err
    assert len(Path("audit/answers.jsonl").read_text().splitlines()) == 2


def test_a_folder_of_other_files_is_refused(audit):
    Path("audit").mkdir()
    Path("audit/random.jsonl").write_text("mine")
    assert audit("y", "y").status == 1
    assert Path("audit/random.jsonl").read_text() == "mine"


def test_a_report_counts_only_what_was_checked():
    text = "Toma aspirina. Bebe agua."
    gold = Document("a", text, (Mention(5, 13, DRUG, "aspirina"),), checked=(range(14),))
    figures = taxalink.report([gold], lfs=word_list(DRUG, ["aspirina", "agua"]), disable="all")
    assert (figures["labels"]["f1"], figures["functions"][0]["votes"]) == (1, 1)


def test_no_two_chosen_sentences_teach_the_same():
    note = Document("a", "Toma zumo. Toma zorbina y quirmol. Toma zorbina. Toma ácido zórbico.")
    gains = {"zorbina": 2, "quirmol": 1, "acido zorbico": 1}
    assert [q.text for q in most_instructive(sentences_of([note], Kind.CHOSEN), gains)] == [
        "Toma zorbina y quirmol.",
        "Toma ácido zórbico.",
    ]


def test_an_interval_holds_the_true_figure():
    rng = random.Random(0)
    # Each word is a drug that is found, a false one, a missed one, or none.
    words = rng.choices(["good", "fake", "lost", "none"], [30, 6, 10, 54], k=500)
    found = [Mention(0, 4, DRUG, word) for word in words]
    notes = [
        Document(str(n), m.text, (m,) * (m.text in ("good", "fake"))) for n, m in enumerate(found)
    ]
    good, fake, lost = map(words.count, ("good", "fake", "lost"))
    truth, held = {"precision": good / (good + fake), "recall": good / (good + lost)}, []
    for seed in range(20):
        audit = Audit(notes, [DRUG], Answers(None, [DRUG]), 90, seed)
        while question := audit.current:
            audit.answer([found[int(question.note.name)]] * (question.text in ("good", "lost")))
        (row,) = audit.estimates()
        held += [
            row[f"{k}_low"] <= v <= row[f"{k}_high"] < row[f"{k}_low"] + 0.5
            for k, v in truth.items()
        ]
    assert sum(held) >= 36


def test_train_learns_the_names_of_a_few_checked_sentences():
    def checked(text, name):
        mention = Mention(text.index(name), text.index(name) + len(name), DRUG, name)
        return Document(name, f"{text} Más tarde, alta.", (mention,), checked=(range(len(text)),))

    gold = [checked("Toma zorbitrex.", "zorbitrex"), checked("Toma agua.", "agua")]
    given = {"lfs": word_list(DRUG, ["aspirina"], name="drugs"), "disable": "all"}
    taxalink.train(["Toma aspirina."], gold=gold, output="model", only="ner", **given)
    found = taxalink.load("model", **given).annotate("Sin agua, con aspirina y Zorbitrex.")
    assert [mention.text for mention in found] == ["aspirina", "Zorbitrex"]
