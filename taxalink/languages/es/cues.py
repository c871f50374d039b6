"""The context words that the Spanish functions look for."""

import re

from taxalink.core.phrase import Phrase
from taxalink.languages.es.ward_cues import SIGN

# Latin names
DOT = Phrase(r"\.")
SUBGENUS = Phrase(r"(\. )?\( [a-z]+ (\. )?\)")
OF_A_COMPOUND = re.compile("m[ai]cro", re.IGNORECASE)
AFTER_A_SHORT_GENUS = Phrase(r"(\. )?\( [a-z]+ (\. )?\)", r"[.-]")
UNIT_LETTERS, BEFORE_A_UNIT = frozenset("dghlmsu"), Phrase(r"\d{1,3}|/")
# Clippings of other words, which begin an epithet too: "A. pulm", "T. vagin".
CLIPPED_WORD = re.compile(
    "intra|inter?|entero?|para|mono|multi|hemo|vagin|neumo|mening|infl|sang.*"
)

# Viruses
ANTIBODY = re.compile("^(?i:anti|ac|ag)(?=[A-Z]{2})")

# Diseases that stand for their agent
DISEASE_OF = Phrase("(enfermedad|mal|borreliosis) de")
TEST = Phrase(
    r"serolog\w+",
    r"sero(negativ|positiv|conver)\w+",
    "anticuerpos?|antigenos?|ac|ag|ig[gma]",
    "pcr|rpc|rcp|elisa|arn|adn|rna|dna",
    "marcadores",
    r"vacun\w+",
    r"(pruebas?|test) rapid\w+",
)
RESULT = Phrase(r"(\S+ )?(negativ[oa]s?|positiv[oa]s?|ig[gm]|no reactiv[oa]s?)")
# What may stand between two members of a list, beside a comma or a conjunction.
LIST_WORDS = {"-", "+", ")", "a", "al", "de", "del", "el", "la", "para", "anti"}

# Names that are also ordinary words
RANK = Phrase("generos?|familias?|subfamilias?|orden|especies?|hongos?|bacterias?|larvas?|filo")
LIVING_THING = Phrase(
    r"alerg\w+|aliment\w+|inge(sta|stion|rir|rido)|com(er|e|ia|ido|io)|consum\w+",
    r"prick|ige|polen(es)?|frut[ao]s?|extractos?|hojas?|contacto|picad\w+|granjas?",
    r"cultiv\w+|identific\w+|aisl\w+|generos?|parasit\w+|serolog\w+|pcr",
)

# What narrows an organism
_DRUG = r"(la |l[ao]s )?\w+(ina|inas|ol|oles|olidos|olonas|icos|em)"
QUALIFIER = Phrase(
    f"(resistentes?|sensibles?) a {_DRUG}(?! (,|y|e|/) (a )?{_DRUG} )",
    r"(meticil|oxacil|vancomic|flucona)\w* (resistentes?|sensibles?)",
    r"(multi|pan|meticilin)( )?r?resistentes?",
    "mr|mdr|xdr|pdr",
    r"coagulasa (negativ|positiv)[oa]s?",
    r"(alfa|beta|α|β|ss)( )?hemolitic[oa]s?",  # noqa: RUF001
    r"gram( )?(positiv|negativ)[oa]s?",
    rf"(gram|g) {SIGN}",
    r"(acidos? alcohol|alcohol acido|acido)( )?r?resistentes?",
    r"entero(toxigenic|hemorragic|patogen|invasiv)[oa]s?",
    "en (racimos?|cadenas?)",
    "oportunistas?",
    "intracelular(es)?",
)
TYPE = Phrase(
    r"(del? )?(sero(grupo|tipo|var)|genotipo|subtipo|biotipo) (\d+( [a-c])?|[a-z]( \d+)?|[iv]+)"
)
SUBSPECIES = Phrase(r"(subespecie|subsp|ssp|spp|variedad|var|serovar|serotipo)( \.)?")
_STAGES = (
    "larvas?|huevos?|pupas?|quistes?|ooquistes?|trofozoitos?|esporas?|\\w+mastigotes?|proglotides?"
    "|formas? adultas?|microfilarias?|cepas?|colonias?|especies?"
)
STAGE = Phrase(f"({_STAGES}) del?( (una?|la))?", "genero|especie|familia")
CLASS_NOUN = Phrase("hongo|acaro|planta|espiroqueta|nematodo|bacteria|parasito|levadura|mosquito")
# One more member of "hepatitis A, B y C" or "VHS 1 y 2".
NEXT_TYPE = Phrase(r"(,|y|e|o|/|-|\+|, y) (tipo )?([a-e]|\d|ii?)")
AND = Phrase("y|e|o|/")

# People
BEFORE_A_PERSON = Phrase(
    "el|la|los|las|al|del|una?|un[oa]s|sus?|otr[oa]s?|este|por",
    "sexo|genero",
    r"(trabaj\w+|ejerc\w+) (como|de)|profesion( :)?|ocupacion( :)?",
)
SEX_OR_BRANCH = Phrase("(, )?(varon(es)?|mujer)|hombre|masculin[oa]|femenin[oa]", "[mp]atern[oa]s?")
HAS_A_FIELD = ("especialista", "estudiante", "profesor", "residente")
FIELD = Phrase(r"(en|de) \w+(logia|iatria|ina|erio)( interna)?")

# Vetoes: the words before or after a name that show that it has another sense
BEFORE_A_FIGURE = Phrase(
    "color( de)?|coloracion|verde|rojo|rosa|pie",
    "(cola|pico|marcha|pata|cuello|giba|cabeza|alas?|tela|capas|bulbo|corazon|pasta|posos) de",
    "(granos?|racimos?|pure|agua|jalea|ojo|pecho|lomo|cresta|labio) de",
    "(en forma|a modo|con aspecto|en patron) de",
    "sal y|durie",
)
BEFORE_ANOTHER_SENSE = Phrase("(estimula(nte|dor)|formadora)e?s? de", "sindrome de")
ALSO_SURNAMES = (
    *("nieto", "sobrino", "primo", "herrero", "pastor", "zapatero", "caballero", "sastre"),
    *("barbero", "carnicero", "vecino", "infante", "chico", "cabrero", "molinero", "maestro"),
)
ADDRESS = re.compile(r"(?<![\w.-])[\w.-]{1,64}@[\w-]+\.[a-z]{2,}\b|https?://\S+")
HYPHEN = Phrase("-")
ORANGE_PEEL = Phrase("piel de naranja")
HAEMOGLOBINS = ("HbS", "HbC", "HbE")
AFTER_A_FIGURE = Phrase("vascular(es)?|volantes?|con leche|de genciana|entre")
LAB_VALUE = Phrase(
    r"((:|de|en|=) )?\d+ ([.,] \d+ )?mm",
    r"((:|de|en|=) )?\d\d+",
    r"(muy )?(elevad|aumentad|acelerad)[oa]s?|normal(es)?",
)
ALSO_NO_PERSON = ("progenitor", "poblacion", "gemel", "rn")
AFTER_NO_PERSON = Phrase(
    r"hematopoyetic\w+|celular(es)?|linfo\w+|de (celulas|linfocitos|blastos)|clonal(es)?|blastica",
    "interno|externo|derecho|izquierdo|medial",
    r"(: )?\d+ ([.,] \d+ )?- \d+",
)
