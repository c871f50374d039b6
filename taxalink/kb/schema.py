"""The tables of a KB file, as SQLAlchemy metadata. docs/kb.md explains them."""

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    event,
    select,
)

from taxalink.kb.records import SCIENTIFIC_NAME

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
    Index("taxa_by_parent", "parent"),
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
    Index("retired_by_successor", "merged_into"),
)
# Composite and `|H` codes. Their ids are negative, so one column can hold a taxid or one of these.
concepts = Table(
    "concepts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("code", Text, nullable=False, unique=True),
    Column("parent", Integer),  # of an `|H` concept: a taxid, or a composite's id
    Index("concepts_by_parent", "parent"),
)
members = Table(
    "members",
    metadata,
    Column("taxid", Integer, primary_key=True),
    Column("concept", Integer, primary_key=True),
    sqlite_with_rowid=False,
)
kinds = Table(
    "kinds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),  # NCBI's name class, or the lexicon's topic
    Column("language", Text),
    Column("source", Text, nullable=False),
)
# NCBI's names come first, up to the id in the fact `ncbi_names`.
names = Table(
    "names",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    Column("concept", Integer, nullable=False),  # a taxid, or a concept's id
    Column("kind", Integer, nullable=False),
    Column("ordinary", Boolean, nullable=False, server_default="0"),
    Index("names_by_concept", "concept", "kind"),
)
# The folded forms by which a name is found: its own, and a lexicon name's plurals.
keys = Table(
    "keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Integer, primary_key=True),
    sqlite_with_rowid=False,
)
# Fuzzy search corrects a query's first word against these before it reads any key.
first_words = Table(
    "first_words",
    metadata,
    Column("length", Integer, primary_key=True),
    Column("word", Text, primary_key=True),
    sqlite_with_rowid=False,
)
# NCBI's and the bundled names that the user removed, so that they stay out of later builds.
# Rejections are here too, with a digest as their text.
removals = Table(
    "removals",
    metadata,
    Column("text", Text, primary_key=True),
    Column("code", Text, primary_key=True),  # empty for any code
    Column("source", Text, primary_key=True),
)
# A view: each taxon with its scientific name.
taxon_names = Table(
    "taxon_names",
    metadata,
    Column("taxid", Integer, primary_key=True),
    Column("name", Text),
    Column("rank", Text),
)

# The terminologies of the user's labels. Files from before these tables gain them at any edit.
terminologies = Table(
    "terminologies",
    metadata,
    Column("label", Text, primary_key=True),
    Column("checksum", Text, nullable=False),  # empty if it has only the user's names
    Column("vocabulary", Text, nullable=False),  # the stems of the loaded names' words
)
terms = Table(
    "terms",
    metadata,
    Column("label", Text, primary_key=True),
    Column("code", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("successor", Text),  # of an alternative or replaced code
    sqlite_with_rowid=False,
)
term_parents = Table(
    "term_parents",
    metadata,
    Column("label", Text, primary_key=True),
    Column("code", Text, primary_key=True),
    Column("parent", Text, primary_key=True),
    Index("term_parents_by_parent", "label", "parent"),
    sqlite_with_rowid=False,
)
term_names = Table(
    "term_names",
    metadata,
    Column("label", Text, nullable=False),
    Column("stems", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("code", Text),
    Column("scope", Text, nullable=False),
    Column("language", Text),
    Column("source", Text, nullable=False),
    Column("ordinary", Boolean, nullable=False),
    Index("term_names_by_stems", "label", "stems"),
    Index("term_names_by_code", "label", "code"),
    Index("term_names_by_source", "label", "source"),
)
term_rejections = Table(
    "term_rejections",
    metadata,
    Column("label", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    sqlite_with_rowid=False,
)
TERM_TABLES = (terminologies, terms, term_parents, term_names, term_rejections)

is_scientific = names.c.kind == (
    select(kinds.c.id).where(kinds.c.name == SCIENTIFIC_NAME).scalar_subquery()
)


@event.listens_for(taxon_names, "after_create")
def _replace_with_view(table: Table, connection: Connection, **_: object) -> None:
    """Make `create_all` give a view, for which SQLAlchemy 2.0 has no construct."""
    query = select(taxa.c.taxid, names.c.text.label("name"), taxa.c.rank).join_from(
        taxa, names, (names.c.concept == taxa.c.taxid) & is_scientific
    )
    sql = query.compile(connection, compile_kwargs={"literal_binds": True})
    table.drop(connection)
    connection.exec_driver_sql(f"CREATE VIEW {table.name} AS {sql}")
