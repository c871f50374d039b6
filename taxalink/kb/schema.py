"""The tables of a KB file. docs/kb.md explains them."""

APPLICATION_ID = 0x5441584C  # "TAXL", in SQLite's header
FORMAT_VERSION = 2  # SQLite's user_version

TABLES = {
    # Composite and `|H` codes. Their ids are negative, so one column can hold a taxid or one of
    # these. The parent of an `|H` concept is a taxid, or a composite's id.
    "concepts": "(id INTEGER NOT NULL PRIMARY KEY, code TEXT NOT NULL UNIQUE, parent INTEGER)",
    "divisions": "(id INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL)",
    "facts": "(name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL)",
    # Fuzzy search corrects a query's first word against these before it reads any key.
    "first_words": """(
        length INTEGER NOT NULL, word TEXT NOT NULL, PRIMARY KEY (length, word)
    ) WITHOUT ROWID""",
    # The folded forms by which a name is found: its own, and a lexicon name's plurals.
    "keys": "(key TEXT NOT NULL, name INTEGER NOT NULL, PRIMARY KEY (key, name)) WITHOUT ROWID",
    # The name is NCBI's name class, or the lexicon's topic.
    "kinds": """(
        id INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL, language TEXT, source TEXT NOT NULL
    )""",
    "members": """(
        taxid INTEGER NOT NULL, concept INTEGER NOT NULL, PRIMARY KEY (taxid, concept)
    ) WITHOUT ROWID""",
    # NCBI's names come first, up to the id in the fact `ncbi_names`.
    "names": """(
        id INTEGER NOT NULL PRIMARY KEY, text TEXT NOT NULL, concept INTEGER NOT NULL,
        kind INTEGER NOT NULL, ordinary BOOLEAN NOT NULL DEFAULT '0'
    )""",
    # NCBI's and the bundled names that the user removed, so that they stay out of later builds.
    # An empty code stands for any. Rejections are here too, with a digest as their text.
    "removals": """(
        text TEXT NOT NULL, code TEXT NOT NULL, source TEXT NOT NULL,
        PRIMARY KEY (text, code, source)
    )""",
    # A deleted id is merged into NULL.
    "retired": "(taxid INTEGER NOT NULL PRIMARY KEY, merged_into INTEGER)",
    # The root is its own parent.
    "taxa": """(
        taxid INTEGER NOT NULL PRIMARY KEY, parent INTEGER NOT NULL, rank TEXT NOT NULL,
        division INTEGER NOT NULL
    )""",
}
INDEXES = (
    "concepts_by_parent ON concepts (parent)",
    "names_by_concept ON names (concept, kind)",
    "retired_by_successor ON retired (merged_into)",
    "taxa_by_parent ON taxa (parent)",
)
