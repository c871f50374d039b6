"""The thresholds of word frequency, on the Zipf scale: 3 is once in a million words.

The commoner a word is in everyday use, the less likely it is to be part of an organism's name.
"""

JARGON_WORD = 1.0
"""At or above this, a word with a medical ending is a real word."""
UNUSUAL = 2.0
"""Below this a word may be a name or an epithet that the KB lacks."""
REAL_WORD = 2.3
"""At or above this, the linker assumes that a word is spelt correctly."""
MISSPELLING = 2.5
"""Below this a word may be a misspelt name."""
ORDINARY = 2.7
"""At or above this, a name that is not in the bundled lexicon is an ordinary word too."""
NCBI_HOMONYM = 2.9
"""At or above this, the linker does not take a word for the NCBI genus that is spelt like it."""
COMMON = 3.0
"""At or above this, a word is everyday language."""
MISSPELT_EPITHET = 3.0
"""Below this a word after a genus may be a misspelt epithet."""
EPITHET = 3.2
"""Below this a word may be an epithet that is spelt right."""
EVERYDAY_NAME = 3.5
"""At or above this, a tagger trained without gold is seldom right to mark a word by itself."""
SURNAME = 3.5
"""At or above this, a capitalised name with no cue is taken for a surname."""
CLIPPED_EPITHET = 3.6
"""Below this a word may be the beginning of an epithet."""
IMPORTED_NAME = 4.5
"""At or above this, an imported name is never tagged, whatever its context."""
EVERYDAY_SYNONYM = 4.5
"""At or above this, a synonym in a terminology needs support from its note."""
EVERYDAY_TERM = 5.0
"""At or above this, even a terminology's preferred name needs support from its note."""
CLIPPED_GENUS = 5.0
"""Above this a word with no full stop is not the beginning of a genus."""
FUNCTION_WORD = 5.7
"""At or above this, a word, such as "de" or "con", cannot begin or end a name."""
OWN_WORD_MARGIN = 0.5
"""A word that is this much commoner in a language than in its base is the language's own."""
