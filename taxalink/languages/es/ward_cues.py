"""The context words for what wards and laboratories write: enzymes, shorthand and clippings."""

import re

from taxalink.core.phrase import Phrase

# Resistance enzymes and genes
SIGN = r"(\( [+-] \)|\+|-(?! (negativ|positiv)))"
_ENZYME = (
    r"(blees?|blea|esbl|ampc|mbl|(kpc|ndm|vim|ctx m)( - \d\d?)?|(imp|ges|shv|tem|cmy) - \d+"
    r"|imp(?! [:.sri](?!\S))|oxa \d\d\d?( like)?|van( )?[ab]( / [ab])?+(?! \w)|van[ab]( / [ab])?+"
    r"|mec( )?[ac]( / [ac])?+"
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
    r"meticil\w+|coagulasa|erradicad[oa]",
    r"(> |mas de )?\d[\d., ^]* ufc",
)
CULTURE = Phrase(r"\w+cultivos?|ureasa|antibiograma|exudados?|hisopados?")
SIGNED = Phrase(rf"(: )?({SIGN}|\( \+( \+)+ \)|(positiv|negativ)[oa]s?|pos|neg|x \d)")
MICROBIOLOGY = Phrase(
    r"\w*cultiv\w+|aisl\w+|coloniz\w+|descoloniz\w+|portador\w*|crec(e|en|io)|ufc|antibiograma",
    r"rectal(es)?|frotis|exudados?|hisopados?|esputos?|expectoracion|baciloscop\w+|ziehl|tbc?",
    r"tuberculosis|cribado|screening|vigilancia|precauciones|brote|pcr|multir?resistentes?",
    r"(uro)?sepsis|bacteri?emia|infeccion(es)?|itu|ivu|neumonia|pielonefritis|toxina|microbiolog\w+",
    r"contactos?|antibiotic\w+|\w+penem\w*|linezolid|daptomicina|vancomicina|colistina|avibactam",
)
GRAM = Phrase(rf"(gram|grams|gramm|g) {SIGN}")
BEFORE_A_GRAM = Phrase(
    r"por|x|para|frente a|contra|cubr\w+|cobertura( de)?|aisl\w+|crec\w+|y|o|a|un"
)
BK_VIRUS = Phrase(r"nefropatia|viruria|viremia|carga|copias|poliom\w+|trasplant\w+|injerto|cmv")

# Patients and parents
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
