"""Checking that a dump's ids are NCBI's.

Other taxonomies, such as GTDB's and the ICTV's, are also published in NCBI's dump format, with
ids of their own. The lexicon, the user's names and the rules all refer to taxa by NCBI's ids.
"""

from contextlib import closing
from pathlib import Path

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb.database import open_kb
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import CORE, ROOT
from taxalink.kb.taxonomy import Taxonomy
from taxalink.support.errors import TaxalinkError

# NCBI itself renames and renumbers a few taxa in a hundred over the years.
_LEAST_AGREEMENT = 0.8


def check_ids_are_ncbis(dump: NameIndex, source: Path | str) -> None:
    """Refuse a dump unless its ids agree with the core's for most of the taxa that both have."""
    with closing(open_kb(CORE)) as database:
        core = NameIndex(Taxonomy(database))
        taxids = sorted({taxid for name in core.lexicon() for taxid in name.code.taxids} - {ROOT})
        core.tree.prefetch(taxids)
        dump.tree.prefetch(taxids)
        verdicts = [_agrees(core, dump, taxid) for taxid in taxids]
    agreeing, differing = verdicts.count(True), verdicts.count(False)
    if agreeing <= _LEAST_AGREEMENT * (agreeing + differing):
        raise TaxalinkError(
            f"{source}: its ids are not NCBI's ({agreeing:,} well-known taxa have their NCBI id, "
            f"and {differing:,} do not), so names would be linked to the wrong taxa. Give NCBI's "
            "taxdump.tar.gz."
        )


def _agrees(core: NameIndex, dump: NameIndex, taxid: int) -> bool | None:
    """Return whether the dump gives this id to the same taxon; None if it lacks id and name."""
    if not dump.tree.find(taxid):
        return False if dump.named(name_key(core.tree.taxon(taxid).name)) else None
    ours, theirs = (
        {name_key(name.text) for name in kb.names_of(Code.of(taxid))} for kb in (core, dump)
    )
    return not ours.isdisjoint(theirs)
