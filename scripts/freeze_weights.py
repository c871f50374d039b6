"""Regenerate the bundled weights of the labeling functions from unlabelled notes."""

import argparse
import sys
from pathlib import Path

from taxalink import KnowledgeBase, TaxalinkError
from taxalink.formats.notes import read_notes
from taxalink.kb import CORE
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import label_notes

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, nargs="+", help="folders of notes")
    parser.add_argument("--language", help="their language")
    try:
        arguments = parser.parse_args()
        kb, notes = KnowledgeBase(CORE, arguments.language), read_notes(arguments.texts)
        label_notes(notes, kb, FunctionSet(kb.language).for_weak_labels(None)).weights.save(
            kb.language.weights_file
        )
    except TaxalinkError as error:
        sys.exit(str(error))
    print(f"Wrote {kb.language.weights_file}")
