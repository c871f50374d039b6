"""The context words that the Spanish functions look for."""

import re

from taxalink.kb.grammar import SPANISH
from taxalink.labeling.phrase import Phrase

_THE = "( (el|la|l[ao]s|una?|un[oa]s|sus?))?"

# Latin names
DOT = Phrase(r"\.")
SUBGENUS = Phrase(r"(\. )?\( [a-z]+ (\. )?\)")
OF_A_COMPOUND = re.compile("m[ai]cro", re.IGNORECASE)
SPP = Phrase(SPANISH.unspecified)
AFTER_A_SHORT_GENUS = Phrase(r"(\. )?\( [a-z]+ (\. )?\)", r"[.-]")
UNIT_LETTERS, BEFORE_A_UNIT = frozenset("dghlmsu"), Phrase(r"\d{1,3}|/")
ONE_LETTER_WORDS = frozenset("aeouy")
# Clippings of other words, which begin an epithet too: "A. pulm", "T. vagin".
CLIPPED_WORD = re.compile(
    "intra|inter?|entero?|para|mono|multi|hemo|vagin|neumo|mening|infl|sang.*"
)

# Viruses
VIRUS_OF = Phrase(SPANISH.virus_of, r"v \.")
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
# What must stand between two members of a list, and what may.
LIST_MARKS = frozenset((",", ";", "/", "y", "e", "o", "u", "ni"))
LIST_WORDS = LIST_MARKS | {"-", "+", ")", "a", "al", "de", "del", "el", "la", "para", "anti"}

# Names that are also ordinary words
OF_A_LIVING_THING = Phrase(
    r"(alerg\w+|sensibiliza\w+|positiv\w+|especifica|exposicion|intolerancia)"
    rf" (al?|para|con|frente a){_THE}",
    rf"(contacto|convive\w*|vive|trabaja\w*|juga\w+)( \w+)? con{_THE}",
    rf"(ingest\w+|consumo|picad\w+|morded\w+|mordid\w+|aranazos?|cria|ataque|coz) (del?|por){_THE}",
    rf"(com(er|e|ia|ido|io|iendo)|ingeri\w+|ingirio|consum\w+|cria(ba|n)?){_THE}",
    r"(polen(es)?|extractos?|hojas?|raiz|semillas?|zumo|jugo|aceite|harina|infusion(es)?|madera)"
    rf" del?{_THE}",
    rf"(carne|leche|queso|epitelios?|caspa|pelos?|veneno|larvas?|granjas?|especies?) del?{_THE}",
)
RANK = Phrase("generos?|familias?|subfamilias?|orden|especies?|hongos?|bacterias?|larvas?|filo")
OF_A_MICROBE = Phrase(
    r"(infeccion|colonizad\w+|colonizacion|bacteriemia|causad\w+|infestacion) por",
    r"(crec\w+|aisl\w+|serologias?)( (de|para|frente a|una?))?",
)
LIVING_THING = Phrase(
    r"alerg\w+|aliment\w+|inge(sta|stion|rir|rido)|com(er|e|ia|ido|io)|consum\w+",
    r"prick|ige|polen(es)?|frut[ao]s?|extractos?|hojas?|contacto|picad\w+|granjas?",
    r"cultiv\w+|identific\w+|aisl\w+|generos?|parasit\w+|serolog\w+|pcr",
)

# Resistance enzymes and genes
_SIGN = r"(\( [+-] \)|\+|-(?! (negativ|positiv)))"
_ENZYME = (
    r"(blees?|blea|esbl|ampc|mbl|(kpc|ndm|vim|ctx m)( - \d\d?)?|(imp|ges|shv|tem|cmy) - \d+"
    r"|imp(?! [:.sri](?!\S))|oxa \d\d\d?( like)?|van( )?[ab](?! \w)|van[ab]|mec( )?[ac]"
    r"|carbapenemasas?|(metalo( )?)?(beta|b|β)( )?lactamasas?( de espectro (extendido|ampliado))?)"
)
_SHORT_ENZYME = r"(blee|blea|esbl|kpc|ndm|vim|oxa \d+)"
_PRODUCES = r"(productor(as?|es)?|prod( \.)?)( de)?"
_ENZYMES = rf"{_ENZYME}( ((y|e|\+|/|(de )?tipo) )?{_ENZYME}| \( {_SHORT_ENZYME} \))*"
RESISTANCE = Phrase(
    rf"((, )?{_PRODUCES} |portador(as?|es)? de |con |tipo |fenotipo |- )?{_ENZYMES}",
    rf"\( ({_PRODUCES} )?{_ENZYMES}( \+| positiv[oa])? \)",
)
PRODUCES = Phrase(_PRODUCES, r"(positiv|negativ)[oa]s? (para|a)")
IS_ABSENT = Phrase(r"(: )?(negativ[oa]s?|neg|no detect\w+|\( - \))", r"(: no|-)(?=\n| [,.;)])")

# Ward shorthand
MICROBE_TOPICS = ("bacteria", "fungi", "parasites", "viruses")
BEFORE_A_MICROBE = Phrase(
    r"(infeccion(es)?|(uro)?sepsis|septico|bacteri?emia|itu|ivu|nav|navm|neumonia|meningitis|brote"
    r"|colonizad[oa]s?|colonizacion|aislamiento|aislad[oa])( (?!\w+ad[oa] )\w+){0,2} (por|x)",
    r"portador(as?|es)?( \w+)? de",
    r"(?<!factores\sde\s)(crec(e|en|io|imiento)|aisl(a|an|o|amiento))( (de|una?|:))?",
    r"(positiv[oa]s?|\+|\( \+ \)) (para|a)",
    r"\w*cultivos?( \w+){0,3} (:|con)",
)
AFTER_A_MICROBE = Phrase(
    rf"({_PRODUCES} )?{_ENZYME}",
    r"mr|mdr|xdr|spp?|multi( )?(r?resistente|sensible|r|s)|(sensible|resistente)( solo)? a",
    r"meticil\w+|coagulasa",
    r"(> |mas de )?\d[\d., ^]* ufc",
)
CULTURE = Phrase(r"\w+cultivos?|ureasa|antibiograma|exudados?|hisopados?")
SIGNED = Phrase(rf"(: )?({_SIGN}|\( \+( \+)+ \)|(positiv|negativ)[oa]s?|pos|neg|x \d)")
MICROBIOLOGY = Phrase(
    r"\w*cultiv\w+|aisl\w+|coloniz\w+|descoloniz\w+|portador\w*|crec(e|en|io)|ufc|antibiograma",
    r"rectal(es)?|frotis|exudados?|hisopados?|esputos?|expectoracion|baciloscop\w+|ziehl|tbc?",
    r"tuberculosis|cribado|screening|vigilancia|precauciones|brote|pcr|multir?resistentes?",
    r"(uro)?sepsis|bacteri?emia|infeccion(es)?|itu|ivu|neumonia|pielonefritis|toxina|microbiolog\w+",
    r"contactos?|antibiotic\w+|\w+penem\w*|linezolid|daptomicina|vancomicina|colistina|avibactam",
)
GRAM = Phrase(rf"(gram|grams|gramm|g) {_SIGN}")
BEFORE_A_GRAM = Phrase(
    r"por|x|para|frente a|contra|cubr\w+|cobertura( de)?|aisl\w+|crec\w+|y|o|a|un"
)
BK_VIRUS = Phrase(r"nefropatia|viruria|viremia|carga|copias|poliom\w+|trasplant\w+|injerto|cmv")

# What narrows an organism
_DRUG = r"(la |l[ao]s )?\w+(ina|inas|ol|oles|olidos|olonas|icos|em)"
QUALIFIER = Phrase(
    f"(resistentes?|sensibles?) a {_DRUG}(?! (,|y|e|/) )",
    r"(meticil|oxacil|vancomic|flucona)\w* (resistentes?|sensibles?)",
    r"(multi|pan|meticilin)( )?r?resistentes?",
    "mr|mdr|xdr|pdr",
    r"coagulasa (negativ|positiv)[oa]s?",
    r"(alfa|beta|α|β|ss)( )?hemolitic[oa]s?",  # noqa: RUF001
    r"gram( )?(positiv|negativ)[oa]s?",
    rf"(gram|g) {_SIGN}",
    r"(acidos? alcohol|alcohol acido|acido)( )?r?resistentes?",
    r"entero(toxigenic|hemorragic|patogen|invasiv)[oa]s?",
    "en (racimos?|cadenas?)",
    "oportunistas?",
    "intracelular(es)?",
)
TRAIT = Phrase(r"\w*(resistente|sensible|productor|serotipo|serogrupo|genotipo|gram)\w*")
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
HIS = Phrase("sus?|mis?|una|la")
THE = Phrase("el|la|los|las|al|del|una?|nuestr[oa]|est[ae]")
AGE_OR_SEX = Phrase(
    r"(\. )?(, )?(de )?\d+ (a|anos?|meses)",
    r"(\. )?((de )?sexo )?(masc|fem|masculin[oa]|femenin[oa]|varon|mujer|hombre)",
)
A_PATIENT_DOES = Phrase(
    r"(\. )?(no )?(refiere|acude|ingresa|presenta|niega|relata|comenta|manifiesta|tolera|evoluciona"
    r"|cursa|cursando|fallece|deambula|descansa|duerme|rechaza|vive|se (encuentra|niega|queja))"
)
A_PATIENT_IS = Phrase(
    r"(\. )?(con|sin|que|quien|en|se|es|esta|no|consulta|continua|sigue|permanece|persiste|solicita"
    r"|recibe|tiene|viene|llega|estable|afebril|consciente|vigil|alerta|joven|vih|hta|dm|epoc"
    r"|portadora?|\w+(ad|id|ic|os|ens|il)[oa])"
)
PARENT = re.compile("(mam|pap)[aá]s?", re.IGNORECASE)
PARENTS_UNACCENTED = ("mama", "mamas", "papa", "papas")
_A_PARENT = r"((su|la|el|sus|los) )?"
_KIN = r"(mama|papa|madre|padre|herman\w+|abuel\w+|ti[oa]s?|hij[oa]s?|padrastro|pareja)"
BEFORE_A_FATHER = Phrase("el|los|al|del|sus?|mis?")
BEFORE_A_PARENT = Phrase(
    r"((con)?viv\w+|acude|viene|llega|ingresa|habl\w+|queda|duerme|junto)( \w+)? con( (sus?|la))?",
    r"((acompanad|traid|cuidad|referid)[oa]s? (por|de)|(compania|cuidado|cargo) de)( (sus?|la))?",
    r"(llam|avis|inform|explic|educ|entreg|indic|orient)\w+ a( (sus?|la))?",
    r"(segun|trae|traen|refiere|dice|relata|comenta)( (sus?|la))?",
    rf"{_KIN} (y|e|,)( (sus?|la))?",
)
AFTER_A_PARENT = Phrase(
    r"(no )?(refiere|dice|comenta|niega|relata|cuenta|informa|solicita|acude|nota|trabaja|firma)n?",
    r"fumador\w*|diabetic[oa]|hipertens[oa]|asmatic[oa]|fallec\w+|de \d+ anos|con (vih|dm|hta|tbc)",
    rf"(y|e|,) {_A_PARENT}{_KIN}",
)
BEFORE_A_BREAST = Phrase("(de|en|ambas|ca)( (la|una|su))?")
AFTER_A_BREAST = Phrase(r"derech\w+|izq\w*|dcha|der|contralateral|bilateral|fritas?|cocidas?")
SEX_OR_BRANCH = Phrase("(, )?(varon(es)?|mujer)|hombre|masculin[oa]|femenin[oa]", "[mp]atern[oa]s?")
HAS_A_FIELD = ("especialista", "estudiante", "profesor", "residente")
FIELD = Phrase(r"(en|de) \w+(logia|iatria|ina|erio)( interna)?")

# Vetoes: what stands before or after a name where it names nothing
BEFORE_A_FIGURE = Phrase(
    "color( de)?|coloracion|verde|rojo|rosa|pie",
    "(cola|pico|marcha|pata|cuello|giba|cabeza|alas?|tela|capas|bulbo|corazon|pasta|posos) de",
    "(granos?|racimos?|pure|agua|jalea|ojo|pecho|lomo|cresta|labio) de",
    "(en forma|a modo|con aspecto|en patron) de",
    "sal y|durie",
)
BEFORE_ANOTHER_SENSE = Phrase("(estimula(nte|dor)|formadora)e?s? de", "sindrome de")
TITLES = ("dr", "dra", "sr", "sra", "srta", "don", "dona", "apellido", "apellidos")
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
