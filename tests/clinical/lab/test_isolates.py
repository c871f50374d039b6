"""Which isolate a drug's result or an enzyme belongs to, and what it then is."""

import pytest

MRSA, VRE, ESBL, CARBA = ("methicillin",), ("vancomycin",), ("esbl",), ("carbapenemase",)
AUREUS, COLI, KLEB = "Staphylococcus aureus", "Escherichia coli", "Klebsiella pneumoniae"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"1. {AUREUS}⏎Cloxacilina S⏎2. {COLI}⏎Cefoxitina R", {AUREUS: (), COLI: ()}),
        (f"Infección urinaria por {COLI}. Portadora rectal de NDM.", {COLI: (), "NDM": CARBA}),
        (f"{KLEB} NDM (KPC negativo)", {KLEB: CARBA}),
        (f"Blood culture grew {KLEB} NDM, KPC negative", {KLEB: CARBA}),
        (f"{COLI}⏎VIM⇥KPC⇥OXA-48⏎Neg⇥Neg⇥Neg", {COLI: ()}),
        (f"{COLI}⏎VIM⇥KPC⇥OXA-48⏎Neg⇥Neg⇥Pos", {COLI: CARBA}),
        (f"{AUREUS}⏎Linezolid⇥Oxacilina⏎S⇥R", {AUREUS: MRSA}),
        (f"{AUREUS}⏎Oxacilina >2; R", {AUREUS: MRSA}),
        (f"{AUREUS}⏎FOX R", {AUREUS: MRSA}),
        (f"1. {KLEB}⏎2. {COLI}⏎BLEE   POS   NEG", {KLEB: ESBL, COLI: ()}),
        (f"1. {KLEB}⏎2. {COLI}⏎BLEE   NEG   POS", {KLEB: (), COLI: ESBL}),
        (f"Se aísla {AUREUS} que no es sensible a cloxacilina.", {AUREUS: MRSA}),
        (f"{AUREUS}⏎Cefoxitina screening: Sensible", {AUREUS: ()}),
        (f"{AUREUS}⏎Cefoxitina screening: Positivo", {AUREUS: MRSA}),
        (f"{KLEB}⏎IMP 2 S", {KLEB: ()}),
        (f"{KLEB} IMP-8", {KLEB: CARBA}),
        ("Enterococcus casseliflavus resistente a vancomicina", {"Enterococcus": ()}),
        ("Enterococcus faecalis resistente a vancomicina", {"Enterococcus": VRE}),
        ("Pseudomonas aeruginosa GES-5", {"Pseudomonas": CARBA}),
        ("Enterobacter cloacae IMI-2", {"Enterobacter": CARBA}),
        ("Bacteroides ovatus productor de carbapenemasa", {"Bacteroides": CARBA}),
        (f"Crecen {KLEB} y {COLI}, ambas BLEE.", {KLEB: ESBL, COLI: ESBL}),
        (
            f"Urine culture⏎{KLEB}⏎Meropenem R⏎Carbapenemase not detected by mCIM.",
            {KLEB: ("carbapenem",)},
        ),
        (f"Microbiology⏎Specimen: pus⏎Details: abscess, ?MRSA⏎Growth of {AUREUS}", {AUREUS: ()}),
        (f"Staphylococcus spp.⇥Detectado⏎{AUREUS}⇥Detectado⏎mecA⇥Detectado", {AUREUS: MRSA}),
        (f"{AUREUS}⏎Sensible⇥Linezolid⇥2⏎Resistente⇥Oxacilina⇥>=4", {AUREUS: MRSA}),
        (f"{KLEB}⏎Meropenem R⏎Cefotaxima R", {KLEB: ("carbapenem",)}),
        (f"Crece {KLEB} en orina. El perfil no sugiere una carbapenemasa.", {KLEB: ()}),
        (f"Crece {KLEB}. No reúne los criterios de multirresistencia.", {KLEB: ()}),
        (f"Urine grew {KLEB}. This pattern does not point to an ESBL.", {KLEB: ()}),
        (f"Crece {KLEB}. No responde, y es productora de BLEE.", {KLEB: ("esbl",)}),
        (f"Crece {KLEB}. Resulta no sensible a meropenem.", {KLEB: ("carbapenem",)}),
    ],
)
def test_resistance_stays_with_its_isolate(of, text, expected):
    assert of("resistance", text, expected) == expected


def test_an_enzyme_that_is_ruled_out_does_not_negate_its_organism(read):
    (mention,) = (m for text, m in read(f"{KLEB} NDM (KPC negativo)").items() if KLEB in text)
    assert (mention.assertion, mention.enzymes) == ("affirmed", ("NDM",))


@pytest.mark.parametrize(
    "text",
    [
        f"1. {COLI}⏎Ampicilina R⏎Gentamicina S⏎2. {KLEB}⏎Ampicilina R⏎Gentamicina I",
        f"Antibiótico⇥{COLI}⇥{KLEB}⏎Ampicilina⇥R⇥R⏎Gentamicina⇥S⇥I",
        f"Microorganismo⇥AMP⇥GEN⏎{COLI}⇥R⇥S⏎{KLEB}⇥R⇥I",
        f"| Organism | Ampicillin | Gentamicin |⏎| {COLI} | R | S |⏎| {KLEB} | R | I |",
        f"(1) {COLI}⏎(2) {KLEB}⏎              1         2⏎"
        "Ampicilina    >16 R     >16 R⏎Gentamicina   <=1 S     4 I",
        f"Creix {COLI} resistent a ampicil·lina i sensible a gentamicina. També creix {KLEB} "
        "resistent a ampicil·lina i amb sensibilitat intermèdia a gentamicina.",
    ],
)
def test_every_layout_gives_the_same_records(of, text):
    assert of("susceptibilities", text, [COLI, KLEB]) == {
        COLI: {"ampicillin": "R", "gentamicin": "S"},
        KLEB: {"ampicillin": "R", "gentamicin": "I"},
    }


@pytest.mark.parametrize(
    "text", [f"{AUREUS} con sensibilidad intermedia a vancomicina", f"{AUREUS}⏎Vancomicina⇥4⇥I"]
)
def test_intermediate_is_neither_resistant_nor_ruled_out(read, text):
    mention = next(iter(read(text).values()))
    assert mention.susceptibilities == {"vancomycin": "I"}
    assert mention.resistance == mention.susceptible == ()


def test_intrinsic_resistance_is_still_recorded(of):
    found = of("susceptibilities", "Enterococcus gallinarum⏎Vancomicina R", ["Enterococcus"])
    assert found == {"Enterococcus": {"vancomycin": "R"}}


def test_a_treatment_is_no_susceptibility(of):
    text = f"Bacteriemia por {AUREUS}. Se inicia vancomicina y se suspende ceftriaxona."
    assert of("susceptibilities", text, [AUREUS]) == {AUREUS: {}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Paciente VHC con hemocultivos con {COLI}", {COLI: "blood", "VHC": None}),
        (f"Bacteriología informa urocultivo con {COLI}", {COLI: "urine"}),
        (
            f"Frotis rectal: sigue {COLI}; además, {KLEB} VIM",
            {COLI: "screening", KLEB: "screening"},
        ),
        (f"COLONIZADA (FROTIS NASAL) POR {AUREUS.upper()}", {AUREUS.upper(): "screening"}),
        (f"Muestra⇥Aislado⏎Orina⇥{COLI}⏎Esputo⇥{KLEB}", {COLI: "urine", KLEB: "respiratory"}),
        (f"Muestra⇥Orina⇥Sangre⏎Cultivo⇥{COLI}⇥{KLEB}", {COLI: "urine", KLEB: "blood"}),
        ("Muestra: suero⏎VIH: positivo", {"VIH": None}),
        ("Muestra: exudado nasal⏎PCR de SARS-CoV-2: positiva", {"SARS": "respiratory"}),
    ],
)
def test_each_isolate_has_its_own_specimen(of, text, expected):
    assert of("specimen", text, expected) == expected
