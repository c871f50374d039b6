"""Catalan and mixed notes, read by the Spanish context rules through glosses."""

import pytest

import taxalink
from taxalink.core.context_rules import ContextRules
from taxalink.kb import CORE


@pytest.fixture(scope="module")
def catalan():
    return taxalink.load(kb=CORE, language="ca")


def named(pipeline, text):
    """The mentions of a named organism, without people and words such as "soca"."""
    found = (m for m in pipeline.annotate(text) if m.label != "HUMAN" and m.code.taxids)
    return [m for m in found if not any(map(pipeline.kb.is_broad, m.code.taxids))]


ASSERTIONS = {
    "Serologies de VIH, VHB i VHC negatives.": "negated negated negated",
    "VIH negatiu i VHC positiu.": "negated affirmed",
    "No s\u2019ha aïllat Listeria monocytogenes.": "negated",
    "No es va detectar pas CMV, però sí VEB.": "negated affirmed",
    "No hi ha creixement de SARM.": "negated",
    "Cap evidència de Mycobacterium tuberculosis.": "negated",
    "Derivat des del CAP amb infecció per SARM.": "affirmed",
    "Evoluciona cap a sèpsia per Escherichia coli.": "affirmed",
    "Mai no ha tingut VHB.": "negated",
    "Frotis negatiu per SARM.": "negated",
    "Infecció per A. baumannii.": "affirmed",
    "Es va descartar el VIH.": "negated",
    "El VIH és negatiu.": "negated",
    "El VHC ha sortit negatiu.": "negated",
    "La PCR de CMV ha eixit positiva.": "affirmed",
    "La PCR de CMV va donar negativa.": "negated",
    "Sense febre tot i la infecció per Serratia marcescens.": "affirmed",
    "Sense aïllament de\nPseudomonas aeruginosa.": "negated",
    "VIH:\nNegatiu": "negated",
    "VIH: No\nVHC: Sí": "negated affirmed",
    "VIH en tractament, amb CV indetectable.": "affirmed",
    "No pren la medicació del VIH.": "affirmed",
    "No es pot descartar Listeria monocytogenes.": "uncertain",
    "Cal descartar infecció pel VIH.": "uncertain",
    "Sospita d'infecció per Clostridioides difficile.": "uncertain",
    "Es sol·liciten serologies de VIH i VHC.": "uncertain uncertain",
    "Sol.licito VIH.": "uncertain",
    "Demanam PCR de CMV.": "uncertain",
    "Resta pendent el resultat del VIH.": "uncertain",
    "Afegim linezolid per cobrir SARM.": "uncertain",
    "Podria tractar-se de Legionella pneumophila.": "uncertain",
    "Se solicita VIH, que surt negatiu.": "negated",
    "Urocultivo sense Escherichia coli ni Proteus mirabilis.": "negated negated",
    "No se aísla SARM, però creix Klebsiella oxytoca.": "negated affirmed",
}
STATUSES = {
    "El seu germà té VHC.": "other_person",
    "Sa mare és portadora del VHB.": "other_person",
    "Parella amb VIH.": "other_person",
    "Company d'habitació amb SARM.": "other_person",
    "Ve amb la seva filla per infecció pel VIH.": "present",
    "Antecedents familiars: VHC.\nAntecedents personals: VIH.": "other_person present",
    "Vacunada enfront del VPH i el VHB.": "prevention prevention",
    "Profilaxi per a Pneumocystis jirovecii.": "prevention",
    "Li posem la segona dosi de VHB.": "prevention",
    "Immunitzat davant el VHB.": "prevention",
    "Dosis administrades hui:\n- VHB\n- VPH": "prevention prevention",
    "VHC tractat i curat.": "past",
    "Infecció per SARM fa 3 anys.": "past",
    "Infecció per SARM fa 3 dies.": "present",
    "Va patir una infecció per CMV l'any 2011.": "past",
    "Helicobacter pylori erradicat el 2019.": "past",
    "El VIH es transmet per via sexual.": "general",
    "S'explica el risc de VHB.": "general",
    "Su padre va tenir VHC.": "other_person",
}
SPECIMENS = {
    "Creix Proteus mirabilis als dos hemocultius.": "blood",
    "Bacterièmia per Serratia marcescens.": "blood",
    "A l'orina creix E. coli i a l'esput Haemophilus influenzae.": "urine respiratory",
    "Proteus mirabilis a l'urinocultiu i Candida albicans en hemocultivos.": "urine blood",
    "Infecció del tracte urinari per Klebsiella oxytoca.": "urine",
    "URINOCULTIU\nRecompte: 90.000 UFC/ml\nAïllat: Morganella morganii": "urine",
    "Microorganisme: Campylobacter jejuni\nMostra: femta": "stool",
    "Exsudat rectal positiu per a Klebsiella pneumoniae.": "screening",
    "Líquid cefaloraquidi: Neisseria meningitidis.": "csf",
    "Cultiu de la nafra amb Streptococcus pyogenes.": "wound",
    "Hem de tractar el SARM.": "None",
}
RESISTANCES = {
    "S. aureus resistent a l'oxacil·lina.": "methicillin",
    "S. aureus sensible a la meticil·lina i resistent a la clindamicina.": "",
    "Staphylococcus aureus\nPenicil·lina   R\nOxacil.lina   R\nVancomicina   S": "methicillin",
    "Enterococcus faecium amb resistència als glicopèptids.": "vancomycin",
    "E. coli productora de betalactamasa d'espectre estès.": "esbl",
    "Klebsiella pneumoniae. No es detecten carbapenemases.": "",
    "Klebsiella pneumoniae. Es va detectar una metal·lobetalactamasa.": "carbapenemase",
}


@pytest.mark.parametrize(
    ("attribute", "text", "expected"),
    [
        (attribute, *case)
        for attribute, cases in {
            "assertion": ASSERTIONS,
            "status": STATUSES,
            "specimen": SPECIMENS,
        }.items()
        for case in cases.items()
    ],
)
def test_attribute(catalan, attribute, text, expected):
    assert [str(getattr(m, attribute)) for m in named(catalan, text)] == expected.split()


@pytest.mark.parametrize(("text", "expected"), RESISTANCES.items())
def test_resistance(catalan, text, expected):
    assert list(named(catalan, text)[0].resistance) == expected.split()


@pytest.mark.parametrize(
    ("text", "attribute", "cue"),
    [
        ("Ahir no es va aïllar SARM.", "cue", "no es va aïllar"),
        ("No s\u2019aïlla SARM.", "cue", "No s\u2019aïlla"),
        ("Es va sol·licitar VIH.", "cue", "sol·licitar"),
        ("Creix SARM a l'hemocultiu.", "specimen_cue", "a l'hemocultiu"),
        ("SARM l'any 2019.", "status_cue", "l'any 2019"),
    ],
)
def test_a_cue_is_the_notes_own_words(catalan, text, attribute, cue):
    assert getattr(named(catalan, text)[0], attribute).endswith(cue)


def test_a_later_file_adds_to_the_base(tmp_path):
    base, later = tmp_path / "base.toml", tmp_path / "later.toml"
    base.write_text("words.no = ['sin']\n[[assertion]]\ncategory = 'negated'\ncues = ['<no>']")
    later.write_text("words.no = 'sense'\n[[assertion]]\ncues = ['sin embargo']")
    first, second = ContextRules(base, later)["assertion"]
    assert first.cues.fills("sin embargo")
    assert second.cues.fills("sin")
    assert second.cues.fills("sense")


@pytest.mark.parametrize("wrong", ["glosses.amb = '\\1'", "rephrasings.'(' = ''", "ends.a = '<b>'"])
def test_a_fault_names_its_file(tmp_path, wrong):
    (tmp_path / "later.toml").write_text(wrong)
    with pytest.raises(taxalink.TaxalinkError, match=r"later\.toml: .* is wrong"):
        ContextRules(tmp_path / "base.toml", tmp_path / "later.toml")
