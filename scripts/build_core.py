"""Regenerate the bundled core KB from NCBI's dump and the lexicon's source files."""

import argparse
import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from taxalink import KnowledgeBase, TaxalinkError
from taxalink.kb import CORE
from taxalink.kb.build import build
from taxalink.kb.core import export_core


def main(taxdump: Path) -> None:
    with TemporaryDirectory() as scratch:
        build(taxdump, Path(scratch, "ncbi.sqlite"), lexicon=False)
        with KnowledgeBase(Path(scratch, "ncbi.sqlite")) as full:
            export_core(full, full.language, CORE)
    print(f"Wrote {CORE}: {CORE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taxdump", type=Path, help="a tar archive or its folder")
    try:
        main(parser.parse_args().taxdump)
    except TaxalinkError as error:
        sys.exit(str(error))
