"""Each note is read in its own language."""

import json
from pathlib import Path

import pytest

import taxalink
from taxalink import KnowledgeBase, word_list

PORTUGUESE = "O doente não tem febre e foi internado. Sem Escherichia coli nem mora na urina."


def read(pipeline, text):
    return [(m.text, m.assertion) for m in pipeline.annotate(text) if m.label != "HUMAN"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "es"),
        ("SARM", "es"),
        ("HIV: <20 cop/ml", "es"),
        ("Crece e. coli", "es"),
        ("Staphylococcus aureus, Klebsiella pneumoniae, Enterococcus faecalis", "es"),
        ("Shock séptico. Test HIV neg", "es"),
        ("enalapril, atorvastatina, omeprazol, metformina, sitagliptina, bisoprolol", "es"),
        ("PCTE CON ITU POR E COLI", "es"),
        ("MRSA not detected", "en"),
        ("NO EVIDENCE OF MRSA", "en"),
        ("VIH negatiu", "ca"),
        (PORTUGUESE, "pt"),
        ("Sem febre. Hemocultura com S. aureus.", "pt"),
        ("O doente non ten febre. Sen contacto con cans nin gatos.", "gl"),
        ("Le patient n'a pas de fièvre.", "fr"),
        ("Пациент поступил с высокой температурой и кашлем.", "ru"),  # noqa: RUF001
        ("Gaixoa larrialdietara etorri da sukarrarekin. Ez du bestelako sintomarik.", "eu"),
        ("fiebre \x00\x1b\x85\ufffe", "es"),
    ],
)
def test_a_notes_language(rules, text, language):
    assert rules.annotate(text).language == language


@pytest.mark.parametrize(
    "above",
    [
        "Paciente: Sebastião Magalhães dos Anjos",
        "PACIENTE: SEBASTIÃO MAGALHÃES DOS ANJOS",
        "paciente: sebastião magalhães dos anjos",
        "Magalhães dos Anjos, Sebastião  NHC 4471",
        "Apellido 1\tMagalhães\tApellido 2\tConceição\tNombre\tSebastião\tNHC 4471",
        "Paciente: Nao Tanaka van Ingen",
        "Patient: Mary Elizabeth Wright",
        "Nombre: Иван Петрович Сидоров",
        "SERVIZO GALEGO DE SAÚDE\nXerencia de xestión integrada de Lugo\nInforme das probas",
        "Data de nacemento: 03/04/1950\nXuízo clínico: ITU",
        "Gurutzetako Unibertsitate Ospitalea\nMikrobiologia zerbitzua",
        "St Mary's Hospital\nDepartment of Infectious Diseases",
        "Hospital de la Santa Creu\nServei de Malalties Infeccioses",
    ],
)
def test_names_letterheads_and_headings_do_not_choose_the_language(rules, above):
    mentions = rules.annotate(f"{above}\nVHC: negativo")
    assert (mentions.language, mentions[-1].assertion) == ("es", "negated")


@pytest.mark.parametrize(
    "text", ["VRE screen -ve", "HCV-ve", "r/o TB", "R/O TB", "FHx: HBV", "h/o MRSA", "PJP ppx"]
)
def test_shorthand_makes_a_short_note_english(rules, text):
    english = taxalink.load(kb=rules.kb, language="en").annotate(text)
    assert english
    assert (rules.annotate(text), rules.annotate(text).language) == (english, "en")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Proteus mirabilis\nAmikacina\t<=2\tS\nErtapenem\t<=0.5\tS\nFosfomicina\t64\tR", "es"),
        ("Acinetobacter baumannii complex\nAMK R\nMEM R\nCOL S\nSAM I\nGEN R", "es"),
        ("Elizabethkingia meningoseptica\nAchromobacter xylosoxidans\nKocuria kristinae", "es"),
        ("LEU 19.2 HB 10.1 PLAQ 455 NA 133 ALB 2.4, leuc 9, neutr 80, bil 1", "es"),
        ("Gestante de 32 sem, SGB neg", "es"),
        ("Proteus mirabilis\nAmpicillin R\nTobramycin S\nMeropenem S", "en"),
        ("URINE CULTURE\nPROTEUS MIRABILIS\nCEFAZOLIN  <=4  S", "en"),
        ("Respiratory Panel\nInfluenza A | Not Detected\nAdenovirus | Detected", "en"),
        ("Urocultiu\nProteus mirabilis\nAmpicil·lina R\nGentamicina S", "ca"),
    ],
)
def test_a_printout_is_read_with_its_pack(rules, text, language):
    assert rules.annotate(text).language == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Pasienten ble innlagt med feber. Blodkultur viste vekst av Escherichia coli.", "no"),
        ("Ingen vekst av Escherichia coli", "no"),
        ("Bolesnica je primljena zbog kašlja. Iz hemokulture je izolirana Escherichia coli.", "hr"),
        ("Ang pasyente ay walang lagnat at hindi nakitaan ng Escherichia coli sa ihi.", "tl"),
        ("לא נמצא Escherichia coli בשתן", "iw"),
        ("尿培养未检出 Escherichia coli", "zh"),
        ("Kein Escherichia coli", "de"),
        ("Absence d'Escherichia coli", "fr"),
        ("NÃO CRESCEU ESCHERICHIA COLI.", "pt"),
        ("Hospital Universitario del Sur\nO doente não tem Escherichia coli.", "pt"),
    ],
)
def test_a_note_in_a_language_with_no_pack_is_unknown(rules, text, language):
    (mention,) = (m for m in rules.annotate(text) if m.label == "SPECIES")
    assert (rules.annotate(text).language, mention.assertion) == (language, "unknown")


def test_each_stretch_of_a_mixed_note_has_its_own_names_and_context(rules):
    text = (
        "Varón de 70 años que ingresa por fiebre y convive con un perro desde hace años.\n"
        "Stool culture: there was no growth of Salmonella, and no pinworms were seen.\n"
        "Viu amb la seva filla i no té cap gos a casa seva.\n"
        "Se descarta Legionella y se inicia el tratamiento con antibióticos."
    )
    assert rules.annotate(text).language == "es"
    assert read(rules, text) == [
        ("perro", "affirmed"),
        ("Salmonella", "negated"),
        ("pinworms", "negated"),
        ("gos", "negated"),
        ("Legionella", "negated"),
    ]
    (weak,) = taxalink.label([text], kb=rules.kb)
    assert [m.text for m in weak.mentions] == [m.text for m in rules.annotate(text)]


def test_a_paper_is_read_as_one(rules):
    text = (
        "Here we show that the gene is conserved (Smith et al., 2004). Our results suggest a role "
        "in this study. See Rice 1996 on Drosophila."
    )
    assert [(m.text, str(m.code)) for m in rules.annotate(text)] == [("Drosophila", "7227")]


def test_a_language_that_is_given_is_not_detected(core):
    text = "The patient denies any contact with ticks."
    assert read(taxalink.load(kb=core), text) == [("ticks", "negated")]
    spanish = taxalink.load(kb=core, language="es").annotate(text)
    assert (spanish, spanish.language) == ([], "es")


def test_a_language_with_no_pack_gets_no_others_homonyms_or_negation(rules):
    assert read(rules, PORTUGUESE) == [("Escherichia coli", "unknown")]
    # In Portuguese "no" is "in the".
    text = "O doente foi internado com uma infecção. No sangue há Escherichia coli."
    assert read(rules, text) == [("Escherichia coli", "unknown")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_language_is_in_the_output_and_counted(cli, jobs):
    Path("notes").mkdir()
    for name, text in (("a", "Sin hallazgos."), ("b", "The patient has a cat."), ("c", PORTUGUESE)):
        Path("notes", f"{name}.txt").write_text(text, "utf-8")
    result = cli("annotate", "notes", "--format", "jsonl", "--jobs", jobs)
    assert [json.loads(line)["language"] for line in result.out.splitlines()] == ["es", "en", "pt"]
    assert "Notes by language: es 1, en 1, pt 1." in result.err
    assert "Notes in a language with no pack: pt 1." in result.err
    table = taxalink.load().annotate_table("notes")
    assert dict(zip(table.filename, table.language, strict=True)) == {"b": "en", "c": "pt"}


def test_a_users_function_may_name_its_taxon_in_any_language(core):
    pets = word_list("SPECIES", ["zorbo"], code="perro", name="pets")
    mentions = taxalink.load(kb=core, lfs=[pets]).annotate("She lives with two zorbos at home.")
    assert [(m.text, str(m.code)) for m in mentions] == [("zorbos", "9615")]


def test_kb_commands_take_names_in_every_language(cli):
    rows = cli("kb", "search", "garrapatas", "paparres", "chikenpox", "--limit", 1).rows
    assert [row[1] for row in rows] == ["6935", "6935", "10335"]
    assert cli("kb", "lca", "gos", "perro", "puppy").rows[0][1] == "9615"
    assert cli("kb", "remove", "gos").status == 0
    assert read(taxalink.load(), "La pacient viu amb un gos i no té febre.") == []


def test_a_users_name_keeps_its_language(cli):
    cli("kb", "add", "pie", "Pica", "--language", "EN")
    cli("kb", "add", "zorby", "Felis catus", "--language", "en")
    cli("kb", "add", "bug", "Bacteria")
    Path("names.tsv").write_text(cli("kb", "export").out)
    assert [row[3] for row in cli("kb", "export").rows[1:]] == ["en", "en", ""]
    pipeline = taxalink.load()
    assert [text for text, _ in read(pipeline, "She saw a pie, two zorbies and the bug.")] == [
        "pie",
        "zorbies",
        "bug",
    ]
    assert read(pipeline, "Le duele el pie desde ayer.") == []
    assert "Added 0, already there 3" in cli("kb", "import", "names.tsv").err


def test_find_takes_a_strain_and_dates_in_another_language(rules):
    notes = taxalink.load(kb=rules.kb).annotate_notes(
        [
            taxalink.Document(name, text, metadata={"data": day})
            for name, text, day in [
                ("a", "Blood cultures grew MRSA this morning.", "3 de gener de 2025"),
                ("b", "Blood cultures grew MSSA this morning.", "4 de gener de 2025"),
                ("c", "Blood cultures grew MRSA this morning.", "5 de març de 2025"),
            ]
        ]
    )
    under = "methicillin-resistant Staph aureus"
    assert [row["filename"] for row in taxalink.find(notes, under=under, until="2025-02")] == ["a"]


def test_a_kb_that_lacks_a_languages_names_says_so(root, caplog):
    kb = KnowledgeBase(root / "tests/release/stored/kb.sqlite")
    taxalink.load(kb=kb).annotate_notes(["The patient has a cat."])
    assert "Notes in a language whose names this KB lacks: en 1." in caplog.text
