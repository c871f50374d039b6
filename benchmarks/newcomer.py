"""Functions as a newcomer might write them, good and bad, with ours off. Model-written."""

import re

from taxalink import names_under, pattern, word_list

DISABLE = "all"

_KIN = (
    "paciente varón mujer niño niña lactante madre padre abuelo abuela tío tía esposo esposa hijo"
)
kin = word_list("HUMAN", [*_KIN.split(), "hija", "hermano", "hermana", "donante", "persona"])
places = word_list(
    "HUMAN", ["hospital", "servicio", "urgencias", "consulta", "unidad", "equipo", "caso"]
)
jobs = pattern("HUMAN", r"\b\w+(?:ólog[oa]s?|iatras?|istas?)\b")
owned = pattern("HUMAN", r"\bsus? (?P<mention>\w+)")
germs = word_list(
    "SPECIES", ["virus", "bacteria", "hongo", "parásito", "germen", "microorganismo", "cepa"]
)
illnesses = word_list(
    "SPECIES",
    ["neumonía", "sepsis", "infección", "meningitis", "absceso", "cultivo", "antibiótico"],
)
species = names_under("cellular organisms", rank="species")
genera = names_under("Bacteria", rank="genus")
acronyms = pattern("SPECIES", re.compile(r"\b[A-Z]{2,5}\b"))
tested = pattern(
    "SPECIES", r"(?:(?:serologías?|PCR) (?:de|para)|alergia a(?: la|l)?) (?P<mention>\w+)"
)
endings = pattern("SPECIES", r"\b\w+(?:coco|virus|ella|monas|viral|fúngic[oa]|bacterian[oa])s?\b")
capitalised = pattern(
    "SPECIES", re.compile(r"(?<=[a-z] )[A-Z][a-z]{4,}(?: [a-z]+(?:us|ae|is|um|a))?\b")
)
