import json
from pathlib import Path

import pytest

from taxalink.core.scores import Score
from taxalink.pipeline.evaluation.comparison import compare

HEADER = "filename mark label off0 off1 span NCBITax"
IMPACT = (
    "filename isPet PetIDs isAnimalInjury AnimalInjuryIDs isFood FoodIDs isNosocomial NosocomialIDs"
)


def evaluate(gold, predicted):
    compared = compare(gold, predicted)
    return getattr(compared, "report", compared)


def tsv(name, *lines):
    Path(name).write_text("".join(line.replace(" ", "\t") + "\n" for line in lines))
    return Path(name)


@pytest.mark.parametrize(
    ("gold", "predicted", "task", "expected"),
    [
        (1, "1", "ner", (1, 1, 1)),
        (1, "1_ALL_SPECIES", "ner", (0.6115, 0.6115, 0.6115)),
        (1, "1_MISSING_ONE_FILE", "ner", (1, 0.9568, 0.9779)),
        (1, "1_ONLY_HUMAN", "ner", (1, 0.3885, 0.5596)),
        (1, "1_ONLY_SPECIES", "ner", (1, 0.6115, 0.7589)),
        (2, "2_predictions", "norm", (0.9854, 0.9712, 0.9783)),
    ],
)
def test_the_official_mention_figures(cli, shared, gold, predicted, task, expected):
    result = cli(
        "evaluate",
        shared / f"scorer-cases/gold/sample_entities_subtask{gold}.tsv",
        shared / f"scorer-cases/predicted/sample_entities_subtask{predicted}.tsv",
        "--json",
    )
    score = json.loads(result.out)[task]["overall"]
    assert tuple(round(score[name], 4) for name in ("precision", "recall", "f1")) == expected


def test_the_official_impact_figures(shared):
    cases = shared / "scorer-cases"
    report = evaluate(
        cases / "gold/sample_subtask3.tsv", cases / "predicted/sample_subtask3_predictions.tsv"
    )
    assert [round(s.f1, 4) for s in report.scores["impact"].values()] == [1, 1, 1, 0]
    assert [round(s.f1, 4) for s in report.scores["impact_codes"].values()] == [1, 1, 0.6667, 0]


def test_which_rows_count():
    gold = tsv(
        "g.tsv",
        HEADER,
        "a T1 HUMAN 0 1 x 9606",
        "a T2 SPECIES 2 3 x 2",
        "a T3 SPECIES 4 5 x 2|4751",
    )
    predicted = tsv(
        "p.tsv",
        HEADER,
        "a T1 HUMAN 0 1 x unknown",
        "a T1 HUMAN 0 1 x 9606",
        "a T2 SPECIES 2 3 x 2|H",
        "a T3 SPECIES 4 5 x 4751|2|",
        "a T4 HUMAN 6 7 x 9606",
        "other T1 HUMAN 0 1 x 9606",
    )
    report = evaluate(gold, predicted)
    assert report.scores == {
        "ner": {"overall": Score(3, 4, 3), "SPECIES": Score(2, 2, 2), "HUMAN": Score(1, 2, 1)},
        "norm": {"overall": Score(1, 3, 3), "SPECIES": Score(1, 2, 2), "HUMAN": Score(0, 1, 1)},
    }
    assert (report.outside_gold, report.unparsable) == (1, 1)


def test_impact_needs_exactly_the_gold_codes():
    gold = tsv("g.tsv", IMPACT, "a Yes 1+2 No NA Yes 3 No NA", "b Yes 1 No NA No NA No NA")
    predicted = tsv("p.tsv", IMPACT, "a Yes 2+1 Yes 5 Yes 3+4 No junk")
    scores = evaluate(gold, predicted).scores
    assert scores["impact"]["Food"] == Score(1, 1, 1)
    assert list(scores["impact_codes"].values()) == [
        Score(1, 1, 2),
        Score(0, 1, 0),
        Score(0, 1, 1),
        Score(0, 0, 0),
    ]


def test_no_predictions_score_zero_against_a_corpus_folder(cli, write_corpus):
    corpus = write_corpus("c", {"a": ("gato", [("gato", "SPECIES", "9685")])})
    lines = cli("evaluate", corpus, tsv("p.tsv", HEADER)).out.splitlines()
    assert lines[1].split() == ["ner", "overall", "0.0000", "0.0000", "0.0000", "0", "0", "1"]


def test_files_of_different_subtasks_are_refused(refused):
    assert "one subtask" in refused("evaluate", tsv("g.tsv", IMPACT), tsv("p.tsv", HEADER))


def test_every_note_of_a_corpus_folder_is_gold(cli, write_corpus):
    corpus = write_corpus("c", {"a": ("gato", [("gato", "SPECIES", "9685")]), "b": ("Nada", [])})
    predicted = tsv("p.tsv", HEADER, "a T1 SPECIES 0 4 gato 9685", "b T1 SPECIES 0 4 Nada 2")
    assert evaluate(corpus, predicted).scores["ner"]["overall"] == Score(1, 2, 1)
    analysis = json.loads(cli("evaluate", corpus, predicted, "--errors", "--json").out)
    assert analysis["errors"]["spurious"] == {"all": 1}
    assert analysis["f1_intervals"]["ner"]["value"] == pytest.approx(2 / 3)


def test_a_yes_in_a_note_with_no_gold_row_is_false():
    gold = tsv("g.tsv", IMPACT, "a Yes 1 No NA No NA No NA")
    predicted = tsv("p.tsv", IMPACT, "a Yes 1 No NA No NA No NA", "b Yes 1 No NA No NA No NA")
    assert evaluate(gold, predicted).scores["impact"]["Pet"] == Score(1, 2, 1)
