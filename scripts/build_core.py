"""Regenerate the bundled core KB from NCBI's dump and the lexicon's source files."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from taxalink import KnowledgeBase, TaxalinkError
from taxalink.kb import CORE
from taxalink.kb.build import build
from taxalink.kb.core import export_core
from taxalink.kb.grammar import SPANISH


def main(taxdump: Path) -> None:
    with TemporaryDirectory() as scratch:
        build(taxdump, Path(scratch, "ncbi.sqlite"), lexicon=False, report=print)
        with KnowledgeBase(Path(scratch, "ncbi.sqlite")) as full:
            export_core(full, SPANISH.folder, CORE)
    print(f"Wrote {CORE}: {CORE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taxdump", type=Path, help="a tar archive or its folder")
    try:
        main(parser.parse_args().taxdump)
    except TaxalinkError as error:
        sys.exit(str(error))
