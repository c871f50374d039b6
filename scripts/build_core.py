"""Regenerate the bundled core KB from NCBI's dump and the lexicons' source files."""

import argparse
import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from taxalink import KnowledgeBase, TaxalinkError
from taxalink.kb import CORE
from taxalink.kb.build import build
from taxalink.kb.core import export_core
from taxalink.kb.database import is_kb_file
from taxalink.languages import with_lexicons


def main(source: Path, keep: Path | None, output: Path, language: list[str]) -> None:
    with TemporaryDirectory() as scratch:
        ncbi = source
        if not (source.is_file() and is_kb_file(source)):
            build(source, ncbi := keep or Path(scratch, "ncbi.sqlite"), lexicon=False)
        with KnowledgeBase(ncbi) as full:
            if full.is_core or full.facts["core"] or full.lexicon():
                raise TaxalinkError(f"{ncbi}: this KB has a lexicon. Make one with --keep.")
            export_core(full, with_lexicons(language), output)
    print(f"Wrote {output}: {output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the dump, or a KB that --keep made of it")
    parser.add_argument("--keep", type=Path, help="save the dump here, as a KB with no lexicon")
    parser.add_argument("-o", "--output", type=Path, default=CORE, help="default: the package's")
    parser.add_argument(
        "--language", action="append", default=[], help="compile only this one, and its base"
    )
    try:
        main(**vars(parser.parse_args()))
    except TaxalinkError as error:
        sys.exit(str(error))
