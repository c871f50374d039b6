"""Regenerate the bundled weights of the labeling functions from unlabelled notes."""

import argparse
import sys
from pathlib import Path

from taxalink import KnowledgeBase, TaxalinkError
from taxalink.corpus.texts import read_notes
from taxalink.kb import CORE
from taxalink.labeling.es import WEIGHTS
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import label_notes

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, nargs="+", help="folders of notes")
    try:
        notes = read_notes(parser.parse_args().texts)
        label_notes(notes, KnowledgeBase(CORE), FunctionSet()).weights.save(WEIGHTS)
    except TaxalinkError as error:
        sys.exit(str(error))
    print(f"Wrote {WEIGHTS}")
