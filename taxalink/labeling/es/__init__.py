"""The built-in functions for Spanish. Names live in the KB; these read their context."""

from pathlib import Path

from taxalink.labeling.es import latin, people, phrases, words

FUNCTIONS = (
    latin.scientific_name,
    latin.genus_name,
    latin.genus_spp,
    latin.abbreviated_genus,
    latin.misspelt_name,
    words.common_name,
    words.acronym,
    words.derived_word,
    words.homonym_in_context,
    words.disease_as_agent,
    words.virus_of,
    phrases.qualified_organism,
    phrases.stage_or_rank,
    phrases.coordination,
    people.person,
    people.person_phrase,
)
WEIGHTS = Path(__file__).parent / "weights.json"
