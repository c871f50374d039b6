import json
from pathlib import Path

import pytest

from taxalink.core.scores import f1_difference, f1_interval
from taxalink.pipeline.evaluation.mistakes import KINDS

# For each kind, a gold row and a predicted one, as label, offsets and code.
PAIRS = {
    "right": ("SPECIES 0 4 562", "SPECIES 0 4 562"),
    "boundary": ("SPECIES 10 14 562", "SPECIES 10 16 562"),
    "label": ("SPECIES 20 24 562", "HUMAN 20 24 9606"),
    "missed": ("SPECIES 30 34 562", None),
    "spurious": (None, "SPECIES 40 44 562"),
    "parent_code": ("SPECIES 50 54 562", "SPECIES 50 54 561"),
    "child_code": ("SPECIES 60 64 2", "SPECIES 60 64 562|H"),
    "narrower": ("SPECIES 70 74 562|H", "SPECIES 70 74 562"),
    "composite": ("SPECIES 80 84 2|4751", "SPECIES 80 84 2"),
    "unrelated": ("SPECIES 90 94 562", "SPECIES 90 94 _NOCODE_"),
    "merged_id": ("SPECIES 100 104 562", "SPECIES 100 104 662101"),
    "not_in_kb": ("SPECIES 110 114 562", "SPECIES 110 114 999999999"),
}


def write(name, rows):
    lines = [
        "filename label off0 off1 code span",
        *(f"a {row} {span}" for span, row in rows if row),
    ]
    Path(name).write_text("\n".join(lines).replace(" ", "\t"))
    return name


def test_each_mistake_has_its_kind(cli):
    gold = write("gold.tsv", ((kind, pair[0]) for kind, pair in PAIRS.items()))
    ours = write("ours.tsv", ((kind, pair[1]) for kind, pair in PAIRS.items()))
    seen = write("seen.tsv", [("MISSED", "SPECIES 0 1 2")])
    options = ("--errors", "--seen", seen, "--against", gold)
    report = json.loads(cli("evaluate", gold, ours, *options, "--json").out)
    assert report["errors"] == {
        kind: {"all": 1, "seen": int(kind == "missed"), "unseen": int(kind != "missed")}
        for kind in ("right", *KINDS)
    }
    assert report["f1_intervals"]["ner"]["value"] == report["ner"]["overall"]["f1"]
    assert report["f1_minus_other"]["norm"]["value"] == pytest.approx(1 / 11 - 1)
    assert "parent_code" in cli("evaluate", gold, ours, *options).out


def test_a_system_without_codes_is_compared_on_spans_alone(cli):
    gold = write("gold.tsv", [("x", "SPECIES 0 4 562")])
    Path("ner.tsv").write_text("filename\tlabel\toff0\toff1\tspan\na\tSPECIES\t0\t4\tx\n")
    report = json.loads(cli("evaluate", gold, gold, "--against", "ner.tsv", "--json").out)
    assert list(report["f1_minus_other"]) == ["ner"]


def test_an_interval_resamples_notes():
    interval = f1_interval([(1, 1, 1), (0, 1, 1)] * 50)
    assert (interval.value, interval.low, interval.high) == pytest.approx(
        (0.5, 0.4, 0.6), abs=0.015
    )


def test_a_comparison_is_paired():
    theirs = [(correct, 10, 10) for correct in range(10)] * 3
    gain = f1_difference([(correct + 1, 10, 10) for correct, _, _ in theirs], theirs)
    assert (gain.low, gain.high, gain.p_value) == pytest.approx((0.1, 0.1, 0.001), abs=1e-4)
    assert f1_difference(theirs, theirs).p_value == 1
