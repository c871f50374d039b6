"""The tables of a KB file."""

from sqlalchemy import Boolean, Column, Index, Integer, MetaData, Table, Text

APPLICATION_ID = 0x5441584C  # "TAXL", in SQLite's header
FORMAT_VERSION = 1  # SQLite's user_version

metadata = MetaData()

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
taxa = Table(
    "taxa",
    metadata,
    Column("taxid", Integer, primary_key=True),
    Column("parent", Integer, nullable=False),  # the root is its own parent
    Column("rank", Text, nullable=False),
    Column("division", Integer, nullable=False),
)
divisions = Table(
    "divisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
)
retired = Table(
    "retired",
    metadata,
    Column("taxid", Integer, primary_key=True),
    Column("merged_into", Integer),  # NULL for a deleted id
)
kinds = Table(
    "kinds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),  # NCBI's name class, or the lexicon's topic
    Column("language", Text),
    Column("source", Text, nullable=False),
)
names = Table(
    "names",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    Column("code", Text, nullable=False),  # as `str(Code)` writes it
    Column("kind", Integer, nullable=False),
    Column("ordinary", Boolean, nullable=False, server_default="0"),
)
names_by_code = Index("names_by_code", names.c.code, names.c.kind)
# The folded forms by which a name is found: its own, and a lexicon name's plurals.
keys = Table(
    "keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Integer, primary_key=True),
    sqlite_with_rowid=False,
)
# Fuzzy search mends a query's first word against these before it reads any key.
first_words = Table(
    "first_words",
    metadata,
    Column("length", Integer, primary_key=True),
    Column("word", Text, primary_key=True),
    sqlite_with_rowid=False,
)
