"""Lineages with taxopy, which reads the dump's files at every start: `FOLDER`."""

import sys

import taxopy

database = taxopy.TaxDb(
    **{f"{f}_dmp": f"{sys.argv[1]}/{f}.dmp" for f in ("nodes", "names")}, keep_files=True
)
for line in sys.stdin:
    taxon = taxopy.Taxon(int(line), database)
    names, taxids = reversed(taxon.name_lineage), map(str, reversed(taxon.taxid_lineage))
    print(taxon.taxid, ";".join(names), ";".join(taxids), sep="\t")
