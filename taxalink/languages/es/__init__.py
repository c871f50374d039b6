"""Spanish. Its names are in `lexicon/`, and its labeling functions read their context."""

from pathlib import Path

from taxalink.core import Language
from taxalink.labeling.latin import scientific_name
from taxalink.languages.es import (
    acronyms,
    context,
    diagnoses,
    latin,
    lists,
    people,
    phrases,
    shortened,
    shorthand,
    spelling,
    vetoes,
    words,
)

_FUNCTIONS = (
    scientific_name,
    latin.genus_name,
    latin.unlisted_species,
    shortened.abbreviated_genus,
    spelling.misspelt_name,
    spelling.genus_spp,
    words.common_name,
    words.derived_word,
    words.virus_name,
    acronyms.acronym,
    acronyms.defined_abbreviation,
    context.homonym_in_context,
    context.disease_as_agent,
    shorthand.ward_shorthand,
    phrases.qualified_organism,
    phrases.enzyme_or_carrier,
    phrases.stage_or_rank,
    lists.coordination,
    people.person,
    people.ward_person,
    people.person_phrase,
    diagnoses.diagnosis,
    vetoes.figure_of_speech,
    vetoes.other_acronym,
    vetoes.other_sense,
    vetoes.surname,
    vetoes.not_a_person,
)
LANGUAGE = Language(Path(__file__).parent, _FUNCTIONS)
