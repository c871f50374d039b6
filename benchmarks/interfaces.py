"""Annotating a folder of notes from Python, in a fresh process: `WAY KB FOLDER`."""

import json
import os
import sys
from pathlib import Path

way, kb, folder = sys.argv[1:]
texts = [path.read_text("utf-8") for path in sorted(Path(folder).iterdir())]
if way == "python":
    import taxalink

    list(map(taxalink.load(kb=kb).annotate, texts))
elif way == "dataframe":
    import pandas

    import taxalink

    taxalink.load(kb=kb).annotate_table(pandas.DataFrame({"id": range(len(texts)), "text": texts}))
elif way == "spacy":
    import spacy

    nlp = spacy.blank("es")
    nlp.add_pipe("taxalink", config={"kb": kb})
    [len(doc.spans["taxalink"]) for doc in nlp.pipe(texts)]
elif way == "spark":
    from pyspark.sql import SparkSession

    from taxalink.integrations.spark import annotate

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).getOrCreate()
    annotate(spark.createDataFrame(list(enumerate(texts)), "id int, text string"), kb=kb).collect()
else:  # the peer, for which KB is a JSON list of names
    import spacy
    from spacy.matcher import PhraseMatcher

    plain = spacy.blank("es")
    matcher = PhraseMatcher(plain.vocab, attr="LOWER")
    matcher.add("NAME", list(map(plain.make_doc, json.loads(Path(kb).read_text("utf-8")))))
    [matcher(plain.make_doc(text)) for text in texts]
