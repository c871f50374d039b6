"""Names as laboratories print them, and words that only look like names."""

import pytest

import taxalink
from taxalink import Label
from taxalink.clinical.cohorts.criteria import taxa_called
from taxalink.kb import CORE
from taxalink.kb.store import Store


@pytest.fixture(scope="module")
def read():
    pipelines = {code: taxalink.load(kb=CORE, language=code) for code in ("es", "en", "ca")}
    return lambda code, text: [m for m in pipelines[code].annotate(text) if m.label != Label.HUMAN]


@pytest.mark.parametrize(
    ("language", "text", "code"),
    [
        ("es", "ESTREPTOCOCO BETA HEMOLITICO (GRUPO B)", "1311"),
        ("es", "Strep. gr. B", "1311"),
        ("es", "Streptococcus B-hemolítico del grupo A", "1314"),
        ("es", "STREPTOCOCCUS SPECIES GROUP G", "1320"),
        ("en", "Lancefield grp A beta strep", "1314"),
        ("en", "Streptococcus, beta-haemolytic, group C", "33972"),
        ("en", "non-group B strep", "1301|H"),
        ("ca", "estreptococ beta del grup B", "1311"),
        ("es", "STAPH. COAG. NEGATIVO", "1279|H"),
        ("es", "Staphylococcus coagulasa (-)", "1279|H"),
        ("en", "Staphylococcus spp., coagulase -ve", "1279|H"),
        ("en", "Coag. neg. Staphylococcus", "1279|H"),
        ("ca", "Staph. coagulasa negatiu", "1279|H"),
        ("es", "Citrobacter grupo freundii", "1344959"),
        ("es", "B. cepacia cplx", "87882"),
        ("es", "Kleb. sp", "576"),
        ("en", "Salmonella enterica ser. Typhimurium", "90371"),
        ("en", "Salmonella enterica ssp. enterica serotype Typhi", "90370"),
        ("en", "Bacillus spp", "1409"),
    ],
)
def test_a_printed_name_is_one_mention(read, language, text, code):
    assert [(m.text, str(m.code)) for m in read(language, text)] == [(text, code)]


@pytest.mark.parametrize(
    ("language", "text", "taxon", "inside"),
    [
        ("en", "Grew ENTEROBACTER CLOACAE COMPLEX", "Enterobacter cloacae", True),
        ("en", "Grew ENTEROBACTER CLOACAE COMPLEX", "Enterobacter hormaechei", False),
        ("en", "Grew Enterobacter hormaechei", "Enterobacter cloacae", False),
        ("es", "Crece complejo A. baumannii", "Acinetobacter baumannii", True),
        ("es", "Crece Streptococcus del grupo milleri", "Streptococcus anginosus", True),
        ("en", "Grew B. fragilis group", "Bacteroides fragilis", True),
        ("en", "Grew S. mitis/oralis", "Streptococcus oralis", True),
        ("en", "RSV detected", "Human orthopneumovirus", True),
        ("en", "Streptococcus, group A Rh negative", "Streptococcus pyogenes", False),
        ("en", "S. aureus, coagulase negative staphylococci", "Staphylococcus aureus", True),
        ("en", "Treated for Streptococcus pharyngitis", "Streptococcus pharyngis", False),
        ("en", "Salmonella enteriditis", "Salmonella Enteritidis", True),
        ("ca", "Salmonella enteritis", "Salmonella Enteritidis", False),
        ("es", "Niega hepatitis C ni B", "VHB", True),
        ("es", "Hepatitis virales (B, C)", "VHC", True),
        ("es", "Tuvo hepatitis A, B, C, D y E", "VHE", True),
        ("es", "Tuvo hepatitis", "VHE", False),
        ("es", "AP: hepatitis B, D.M. tipo 2", "VHD", False),
        ("en", "Hx of hep A and/or C", "VHC", True),
        ("ca", "Serologia d'hepatitis: A i B", "VHB", True),
        ("es", "VIH (2)", "VIH-2", False),
        ("es", "Aislado\tRecuento\nKOX\t10^5", "Klebsiella oxytoca", True),
        ("es", "| SGB | Positivo |", "Streptococcus agalactiae", True),
        ("es", "Toxo IgG", "Toxoplasma", True),
        # These are near to the words that are no names, and are names.
        ("es", "Paciente HIV con HSA Fisher II", "VIH", True),
        ("es", "TB ganglionar y TLP", "Mycobacterium tuberculosis", True),
        ("ca", "Coinfecció per TB i VHC", "Mycobacterium tuberculosis", True),
        ("es", "La hija, Candida oral", "Candida", True),
        ("es", "PACIENTE: CANDIDA EN ORINA", "Candida", True),
        ("es", "Agar cromogénico SARM: positivo", "Staphylococcus aureus", True),
        ("es", "Orina de chorro medio Klebsiella", "Klebsiella", True),
        ("en", "Scratched by a cat 2 weeks ago", "Felis catus", True),
    ],
)
def test_the_cohort_of_a_name(read, core, language, text, taxon, inside):
    asked = taxa_called(core, taxon)
    assert any(each.has(m) for each in asked for m in read(language, text)) is inside


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "Domicilio: avenida de la Merluza, 7"),
        ("es", "VIVE EN CALLE SARDINA 12"),
        ("es", "Llama su sobrina (Cándida)."),
        ("es", "Nombre: Cándida Esteve"),
        ("es", "Sembrado en agar Yersinia y en caldo Listeria"),
        ("es", "TB I, en fase depresiva"),
        ("es", "Trastorno bipolar (TB). El TB sigue estable."),
        ("es", "Hematoma talámico derecho con HIV"),
        ("en", "Heel ulcer, cat. 2"),
        ("en", "Lives at 3 Walnut Avenue"),
        ("en", "Spoke with Candida, her niece"),
        ("en", "Plated on horse blood agar and Legionella selective medium"),
        ("ca", "Viu al carrer del Bacallà"),
        ("ca", "Ve la neboda, Càndida."),
    ],
)
def test_a_homonym_is_no_organism(read, language, text):
    assert read(language, text) == []


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("Crece SEMA (Serratia marcescens). Sigue SEMA.", ["SEMA", "Serratia marcescens", "SEMA"]),
        ("PRMI = P. mirabilis. Sigue PRMI.", ["PRMI", "P. mirabilis", "PRMI"]),
        ("PCR (Pneumocystis carinii). PCR 12 mg/l.", ["Pneumocystis carinii"]),
        ("Crece Kox. Hoy el Kox sigue.", ["Kox", "Kox"]),
    ],
)
def test_a_short_form_keeps_its_meaning_through_the_note(read, text, mentions):
    assert [m.text for m in read("es", text)] == mentions


@pytest.mark.parametrize("between", ["\t", " | ", "     ", " \u2502 "])
def test_no_mention_crosses_a_cell_or_a_row(read, between):
    rows = [("Herpes", "6"), ("E. coli", "BLEE"), ("1", "Aspergillus"), ("spp", "2")]
    table = "\n".join(map(between.join, rows))
    assert [m.text for m in read("es", table)] == ["Herpes", "E. coli", "Aspergillus"]


@pytest.mark.parametrize(
    "name", ["Proteus    mirabilis", "virus  de  la  hepatitis  B", "hepatitis  C"]
)
def test_loose_spacing_makes_no_cells(read, name):
    assert [m.text for m in read("es", f"Serología de {name} positiva.")] == [name]


def test_a_longer_paper_asks_no_more_of_the_tree_for_each_name(read, monkeypatch):
    opening = "Here we show that these genes encode proteins in vitro. However, it is conserved. "
    asked, is_under = [], Store.is_under
    monkeypatch.setattr(Store, "is_under", lambda *given: asked.append(1) or is_under(*given))

    def questions(repeats):
        asked.clear()
        read("en", opening + "Escherichia coli grows beside yeast. " * repeats)
        return len(asked)

    assert questions(200) < 5 * questions(50)
