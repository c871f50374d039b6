"""The built-in labeling functions. They hold no words: each language gives its own as cues."""

from taxalink.functions import (
    acronyms,
    context,
    diagnoses,
    latin,
    lists,
    papers,
    people,
    phrases,
    shortened,
    shorthand,
    spelling,
    vetoes,
    words,
)
from taxalink.labeling.latin import scientific_name

BUILT_IN = (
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
# For a language in which research is published. They find nothing in a clinical note.
FOR_PAPERS = (
    papers.ncbi_name,
    papers.ncbi_acronym,
    papers.paper_abbreviation,
    papers.word_in_paper,
    papers.author_or_gene,
)
