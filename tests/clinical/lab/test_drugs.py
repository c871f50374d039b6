import csv
import tomllib
from collections import Counter

import pytest

from taxalink.clinical.lab.drugs import drugs_in
from taxalink.core.tokens import Tokens


def names(text):
    tokens = Tokens(text)
    return [drug.name for _, drug in drugs_in(tokens, [len(tokens.keys)])]


@pytest.fixture(scope="module")
def folder(root):
    return root / "taxalink" / "clinical" / "lab"


@pytest.fixture(scope="module")
def rows(folder):
    lines = (folder / "drugs.tsv").read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t"))


def test_every_name_and_code_gives_its_own_drug(rows):
    classes = {row["parent"] for row in rows}
    for row in rows:
        own = [] if row["code"] in classes else [row["name"], *row["synonyms"].split("; ")]
        for written in filter(None, [*own, *row["in reports"].split("; ")]):
            assert names(written) == [row["name"]], written
        for code in row["laboratory codes"].split():
            assert names(code) == [row["name"]], code


def test_no_code_is_given_twice(rows):
    codes = Counter(code for row in rows for code in row["laboratory codes"].split())
    assert max(codes.values()) == 1


def test_the_drugs_that_mark_a_resistance_are_in_the_table(folder, rows):
    markers = tomllib.loads((folder / "resistance.toml").read_text("utf-8"))["marker"]
    assert {drug for marker in markers for drug in marker["drugs"]} <= {r["name"] for r in rows}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cefalotina, oxacil·lina", ["cefalotin", "oxacillin"]),
        ("amoxicilina + ác. clavulánico", ["amoxicillin-clavulanate"]),
        ("Pip/tazo y cipro", ["piperacillin-tazobactam", "ciprofloxacin"]),
        ("ceft", []),  # it begins several drugs
        ("van", []),  # a code is read only in capitals
    ],
)
def test_a_drug_as_it_is_written(text, expected):
    assert names(text) == expected
