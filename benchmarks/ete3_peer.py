"""The KB's jobs, done with ete3's NCBITaxa: `build DB DUMP`, `each DB` or `batch DB`."""

import sys

from ete3 import NCBITaxa

job, database, *dump = sys.argv[1:]
if job == "build":
    from ete3.ncbi_taxonomy.ncbiquery import update_db

    update_db(database, *dump)  # NCBITaxa(taxdump_file=...) would do it twice
    sys.exit()
ncbi = NCBITaxa(database, update=False)
taxids = [int(line) for line in sys.stdin]
if job == "batch":
    lineages = ncbi.get_lineage_translator(taxids)
    names = ncbi.get_taxid_translator({node for path in lineages.values() for node in path})
for taxid in taxids:
    path = lineages[taxid] if job == "batch" else ncbi.get_lineage(taxid)
    if job == "each":
        names = ncbi.get_taxid_translator(path)
    print(taxid, ";".join(names[node] for node in path), ";".join(map(str, path)), sep="\t")
