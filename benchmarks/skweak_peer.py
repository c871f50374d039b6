"""Weak labels by the plain route: spaCy tokens, skweak gazetteers and its default HMM.

Arguments: a JSON file of names by gazetteer, a folder of notes, and the TSV to write.
"""

import json
import sys
from pathlib import Path

import spacy
from skweak import base, gazetteers, generative

names, folder, output = map(Path, sys.argv[1:])
nlp = spacy.blank("es")
nlp.add_pipe("sentencizer")
annotators = base.CombinedAnnotator()
for topic, entries in json.loads(names.read_text("utf-8")).items():
    trie = gazetteers.Trie()
    for entry in map(nlp.make_doc, entries):
        trie.add([token.text for token in entry])
    label = "HUMAN" if topic == "people" else "SPECIES"
    annotators.add_annotator(
        gazetteers.GazetteerAnnotator(topic, {label: trie}, case_sensitive=False)
    )
paths = sorted(folder.glob("*.txt"))
docs = list(annotators.pipe(nlp.pipe(path.read_bytes().decode() for path in paths)))
hmm = generative.HMM("hmm", ["SPECIES", "HUMAN"])
hmm.fit(docs)
with output.open("w", encoding="utf-8") as file:
    for path, doc in zip(paths, hmm.pipe(docs), strict=True):
        for span in doc.spans["hmm"]:
            print(path.stem, span.label_, span.start_char, span.end_char, sep="\t", file=file)
