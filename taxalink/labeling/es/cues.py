"""The context words that the Spanish functions look for, folded: lower case, no accents."""

from taxalink.labeling.note import Phrase

# Latin names
DOT = Phrase(r"\.")
SPP = Phrase("spp", "sp", "ssp", "species")

# Diseases that stand for their agent
VIRUS_OF = Phrase("virus( del?)?( l[ao]s?)?")
TEST = Phrase(
    r"serolog\w+",
    r"sero(negativ|positiv|conver)\w+",
    "anticuerpos?",
    "antigenos?",
    "ig[gma]",
    "pcr",
    "elisa",
    "marcadores",
    r"vacun\w+",
    "vih",
    "virus",
)
RESULT = Phrase("negativ[oa]s?", "positiv[oa]s?")
ANTIBODY_PREFIXES = ("anti", "ac", "ag")

# Names that are also ordinary words
LIVING_THING = Phrase(
    r"alerg\w+",
    r"aliment\w+",
    r"inge(sta|stion|rir|rido)",
    r"com(er|e|ia|ido|io)",
    r"consum\w+",
    "prick",
    "ige",
    "polen(es)?",
    "frut[ao]s?",
    "extractos?",
    "hojas?",
    "contacto",
    r"picad\w+",
    "granjas?",
    r"cultiv\w+",
    r"identific\w+",
    r"aisl\w+",
    "genero",
    r"parasit\w+",
)
NOT_AN_ORGANISM = Phrase("color( de)?", "piel de", "(estimula(nte|dor)|formadora)e?s? de")

# What narrows an organism
_DRUG = r"(la |l[ao]s )?\w+(ina|inas|ol|oles|olidos|olonas|icos|em)"
_RESPONSE = "(resistentes?|sensibles?)"
QUALIFIER = Phrase(
    f"{_RESPONSE} a {_DRUG}",
    rf"(meticil|oxacil|vancomic)\w* {_RESPONSE}",
    r"(multi|pan|meticilin)( )?r?resistentes?",
    "productor(as?|es)? de (blee|carbapenemasas?|betalactamasas?( de espectro extendido)?)",
    "blee",
    r"coagulasa (negativ|positiv)[oa]s?",
    r"(alfa|beta)( )?hemoliticos?",
    r"gram( )?(positiv|negativ)[oa]s?",
    r"gram \+",
    r"(acido alcohol|alcohol acido|acido)( )?r?resistentes?",
    r"entero(toxigenic|hemorragic|patogen|invasiv)[oa]s?",
    "en (racimos?|cadenas?)",
    "oportunistas?",
    "intracelular(es)?",
)
STAGE = Phrase(
    r"(larvas?|huevos?|quistes?|ooquistes?|trofozoitos?|\w+mastigotes?|cepas?|especies?) de",
    "genero",
    "especie",
)
# One more member of "hepatitis A, B y C" or "VHS 1 y 2".
NEXT_TYPE = Phrase(r"(,|y|e|o|/|-|, y) (tipo )?([a-e]|\d|ii?)")

# People
BEFORE_A_PERSON = Phrase(
    "el|la|los|las|al|del|una?|un[oa]s|sus?|otr[oa]s?|este|por",
    "sexo|genero",
    "rama|linea|via|antecedentes?|historia",
)
SEX_OR_BRANCH = Phrase("varon(es)?|mujer|hombre|masculin[oa]|femenin[oa]", "[mp]atern[oa]s?")
