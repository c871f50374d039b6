"""The English context rules, on model-written sentences."""

import re

import pytest

import taxalink
from taxalink.kb import CORE

# {a mention|its values}. Affirmed and present go without saying, and ⏎ is a line break.
CASES = """
No evidence of {tuberculosis|negated}.
Denies fever, chills, night sweats, weight loss, or h/o {TB|negated past}.
{HIV|negated}, {HBV|negated} and {HCV|negated} serologies were all negative.
{HIV|negated}-negative man with pulmonary {tuberculosis}.
{HIV|negated} neg, {HCV} pos
{Influenza} +ve, {RSV|negated} -ve
Known {HIV}, {HCV|negated} negative.
{Tuberculosis} with a negative {HIV|negated} test.
Smear-negative {tuberculosis}.
{HIV} on ART, VL undetectable.
Not taking his {HIV} meds.
No improvement in {C. difficile} colitis.
No fever since starting oseltamivir for {influenza}.
He doesn't have {HIV|negated}.
{Legionella|negated} was ruled out.
The panel was positive for {rhinovirus} and negative for {influenza|negated} and {RSV|negated}.
Cultures did not grow⏎{Pseudomonas|negated}.
{HIV|negated}: No⏎{HCV}: Yes
{HIV|negated}:⏎Non-reactive
[ ] {HIV|negated}  [x] {HCV}
{HIV|negated} Yes ☐ No ☒
{Norovirus|negated} ........ Not Detected⏎{Rotavirus} ........ Detected
{CMV|negated} D+/R-
Admitted to r/o {TB|uncertain}.
Imp: ?{TB|uncertain}
{Listeria|uncertain} cannot be excluded.
Low suspicion for {Legionella|uncertain}.
Cefepime for {Pseudomonas|uncertain} coverage.
Will send {HIV|uncertain} and {HCV|uncertain} serologies.
{C. difficile|uncertain} PCR pending.
If {C. difficile|uncertain} positive, start fidaxomicin.
Pneumonia, likely due to {Legionella|uncertain}.
h/o {TB|past}
{HCV|past} s/p Harvoni with SVR.
PMH:⏎- {Tuberculosis|past}⏎- {HIV}
Her mother's {TB|other_person} was treated.
FHx: {HBV|other_person}
Born to an {HIV|other_person}-positive mother.
Wife reports he has {HIV}.
Husband has {influenza|other_person} and she tested positive for {RSV}.
No known {TB|negated other_person} contacts.
{Influenza|prevention} vaccine given.
{Flu|prevention} and {pneumococcal|prevention} vaccines are up to date.
Vaccinated against {HBV|prevention}.
{HIV}, on Bactrim for {Pneumocystis|prevention} ppx.
Takes {HIV|prevention} PrEP.
Counseled on the risk of {Listeria|general}.
{Norovirus|general} is spread by contact.
{E. coli|blood} bacteremia, repeat cultures negative.
{E. coli|urine} UTI, BCx NGTD.
UCx grew {E. coli|urine}, BCx grew {S. aureus|blood}.
{Klebsiella|urine} in the urine and {Candida|blood} in 2/2 blood cultures.
Blood and urine cultures grew {E. coli|blood urine}.
Bacteremia due to {Enterococcus faecalis|blood}.
Gram-negative rods in blood cultures, identified as {Klebsiella|blood}.
BCx pending, {influenza} positive.
Sputum culture: {Pseudomonas aeruginosa|respiratory}
Stool {C. difficile|negated stool} PCR negative.
{MRSA|negated screening methicillin} nares negative.
CSF PCR positive for {enterovirus|csf}.
Wound swab grew methicillin-resistant {S. aureus|wound methicillin}.
{S. aureus}, sensitive to flucloxacillin and resistant to penicillin.
{S. aureus}, not {MRSA|negated methicillin}.
ESBL-producing {E. coli|esbl}.
Non-ESBL {E. coli}.
{E. coli} ESBL-negative.
{E. coli}, ESBL negative.
{Klebsiella pneumoniae|carbapenemase}: KPC detected; NDM, VIM not detected.
BLOOD CULTURE⏎Organism: {Staphylococcus aureus|blood methicillin}⏎Oxacillin   >=4   R
Specimen: Urine⏎>100,000 CFU/mL {Enterococcus faecium|urine vancomycin}⏎Vancomycin   Resistant
""".strip().splitlines()
MARKED = re.compile(r"\{([^|}]+)\|?([^}]*)\}")


@pytest.fixture(scope="module")
def english():
    return taxalink.load(kb=CORE, language="en")


def values(mention):
    given = (mention.assertion, mention.status, mention.specimen)
    given += (*mention.other_specimens, *mention.resistance)
    return {str(value) for value in given if value} - {"affirmed", "present"}


@pytest.mark.parametrize("case", CASES)
def test_a_mention_has_the_values_that_its_context_gives(english, case):
    case = case.replace("⏎", "\n")
    mentions = list(english.annotate(MARKED.sub(r"\1", case)))
    for marked in MARKED.finditer(case):
        at = len(MARKED.sub(r"\1", case[: marked.start()]))
        found = [values(m) for m in mentions if m.start <= at < m.end]
        assert found[:1] == [set(marked[2].split())], marked[1]
