import os
import shutil
import sys
from pathlib import Path

import pyarrow.parquet
import pyspark
import pytest
from pyspark.sql import SparkSession

from taxalink import TaxalinkError
from taxalink.integrations.spark import annotate, note_nlp


@pytest.fixture
def spark(monkeypatch):
    """Two executors, each a process of its own."""
    if not shutil.which("java"):
        pytest.skip("Java is not on the PATH")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("SPARK_HOME", pyspark.__path__[0])
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
    with builder.getOrCreate() as session:
        yield session


def test_spark_matches_the_command_line_with_shipped_files(cli, kb, spark, root):
    texts = [path.read_text("utf-8") for path in sorted((root / "examples/notes").iterdir())]
    rows = [
        (f"{n:03}", text, f"0{n % 3}", n)
        for n, text in enumerate([*texts, None, "😀 Un zorbo\r\n"] * 4)
    ]
    notes = spark.createDataFrame(
        rows, "nota string, `texto.libre` string, label string, bed int"
    ).repartition(8)
    notes.write.parquet(str(lake := Path("lake").resolve()))
    kb("add", "zorbo", "562")
    cli("train", "--texts", root / "examples/notes", "-o", "model", "--only", "linker")
    Path("loads").mkdir()
    Path("mine.py").write_text(
        "import os, tempfile, taxalink\n"
        "words = taxalink.attribute(kind=int, name='words')(lambda doc, span: len(span))\n"
        f"tempfile.mkstemp(prefix=f'{{os.getpid()}}-', dir={str(Path('loads').resolve())!r})\n"
    )
    spark.sparkContext.addFile(str(Path("kb.sqlite").resolve()))
    spark.sparkContext.addFile(str(Path("mine.py").resolve()))
    spark.sparkContext.addArchive(shutil.make_archive("m", "zip", "model") + "#model")
    files = {"model": "model", "kb": "kb.sqlite", "lfs": "mine.py"}
    found = annotate(
        notes, text_column="texto.libre", id_column="nota", keep=["label", "bed"], **files
    ).collect()
    loaders = [int(path.name.split("-")[0]) for path in Path("loads").iterdir()]
    assert len(set(loaders)) == len(loaders) <= 2
    assert os.getpid() not in loaders
    options = (f"--{name}={path}" for name, path in files.items())
    cli("annotate", lake, "--id-column", "nota", "--keep", "label", "-o", "out.parquet", *options)
    expected = [tuple(r.values()) for r in pyarrow.parquet.read_table("out.parquet").to_pylist()]
    assert sorted(row[:-1] for row in found) == sorted(expected)
    assert all((row.bed, row.note_label) == (int(row.filename), f"0{row.bed % 3}") for row in found)
    assert {row.words for row in found if row.span == "zorbo"} == {1}
    assert sum(row.span == "zorbo" for row in found) == 4
    with pytest.raises(TaxalinkError, match="no column 'id'"):
        annotate(notes)


def test_note_nlp_matches_the_command_line_with_ids_that_run_on(cli, spark):
    texts = ["Mujer con SARM. No E. coli.", None, "<p>Su <b>gato</b> tiene pulgas</p>", "Nada."]
    notes = spark.createDataFrame(list(enumerate(texts * 10)), "NOTE_ID int, NOTE_TEXT string")
    notes.write.parquet(str(lake := Path("note").resolve()))
    Path("concepts.csv").write_text("taxid,concept_id\n1280,41\n562,42\n")
    spark.sparkContext.addFile(str(Path("concepts.csv").resolve()))
    found = note_nlp(notes.repartition(4), concepts="concepts.csv", first_id=100).collect()
    cli("annotate", lake, "--format", "omop", "--concepts", "concepts.csv", "-o", "out.parquet")
    expected = pyarrow.parquet.read_table("out.parquet").to_pylist()

    def stable(row):
        return [v for k, v in row.items() if k not in ("note_nlp_id", "nlp_date", "nlp_datetime")]

    assert list(found[0].asDict()) == list(expected[0])
    assert sorted((stable(row.asDict()) for row in found), key=str) == sorted(
        map(stable, expected), key=str
    )
    assert sorted(row.note_nlp_id for row in found) == list(range(100, 150))
    assert {row.note_nlp_concept_id for row in found} == {0, 41, 42}
    with pytest.raises(Exception, match="lower first_id"):
        note_nlp(notes, first_id=2**31 - 10).collect()
