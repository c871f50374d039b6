"""The hits of a KB search as records, for the command line and the service."""

from taxalink.core import Code
from taxalink.formats.record import Record
from taxalink.kb import Store
from taxalink.linker.search import search


def about(kb: Store, code: Code) -> Record:
    return {"code": str(code), "taxon": kb.describe(code), "rank": kb.rank(code)}


def search_records(
    kb: Store, query: str, under: Code | None, rank: str | None, limit: int
) -> list[Record]:
    if Code.is_valid(query):
        code = kb.resolve(query)
        return [about(kb, code) | {"match": "id"}] * kb.fits(code, under, rank)
    return [
        about(kb, hit.code)
        | {"name": hit.name.text, "match": hit.match, "source": hit.name.kind.source}
        for hit in search(kb, query, under=under, rank=rank, limit=limit)
    ]
