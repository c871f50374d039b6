"""What the English cues and vetoes find, in model-written notes and abstracts."""

import re

import pytest

import taxalink
from taxalink import Mention
from taxalink.clinical.attributes import with_context
from taxalink.core import Code, Label
from taxalink.kb import CORE

# {a mention} or {a mention=its code}. Nothing else may be found.
NOTES = """
{CPE} screen negative.
Blood cultures grew {CoNS} in one bottle.
The pros and cons were discussed.
Rectal swab positive for {CRAB=470|H}.
Allergic to {crab} and {kiwi}.
Myeloma with no CRAB features.
{GBS} positive at 36 weeks.
GBS treated with IVIG.
{Recurrent CDI}, on fidaxomicin.
Dressing CDI.
Advanced {AIDS}.
Uses hearing aids.
Sepsis due to {Gram +ve}.
It showed {Gram -ve bacilli}.
TB 1.2, ALP 130.
Ventilated on CMV, PEEP 8.
Stop clari today.
FISH and a CAT scan were normal, with mild MR and an AFP of 1.1 MoM.
{Pt} reports that her {mom} keeps {chickens}.
PT 13.2, INR 1.1.
Wear personal protective equipment.
A germ cell tumour, with a clonal cell population.
The {germ} was not identified.
The donor site is clean.
Rice-water stool and a moth-eaten femur with onion-skin periosteum.
An apple-core lesion, owl's eye inclusions, raccoon eyes and a frog-leg view.
Painful left calf after a {tick} bite.
Her {relative} reported a relative afferent defect a couple of days ago.
Serology for {syphilis} and {Lyme} disease.
The smear showed {yeast=4751|H}.
It grew {M. tuberculosis=77643}.
It grew {vancomycin-resistant Enterococcus faecium=1352|H}.
We saw {Anisakis larvae}.
"""
PAPERS = """
We fed {corn} to {rats=10116}.
The {nematode} {Toxocara canis} was common.
{M. tuberculosis=1773} grew slowly.
{Neisseria meningitidis=487} ({Nm=487}) was typed, and {Nm=487} spread.
{Human metapneumovirus} ({HMPV}) and other {HMPVs} spread.
It was seen before (Rice 1996; Fig. 2), and is in FunCat.
The parent compound, a binding partner and the protein family were left out.
Each daughter cell had a passenger mutation and a bystander effect.
Cells were kept in pen/strep and fetal {bovine=9913} serum.
The local flora was rich.
"""
OPENING = "In this study, we investigated it in vitro. "
MARKED = re.compile(r"\{([^}=]+)(?:=([^}]+))?\}")


@pytest.fixture(scope="module")
def english():
    return taxalink.load(kb=CORE, language="en")


@pytest.mark.parametrize(
    "case",
    [*NOTES.strip().splitlines(), *(OPENING + line for line in PAPERS.strip().splitlines())],
)
def test_mentions(english, case):
    wanted, found = MARKED.findall(case), english.annotate(MARKED.sub(r"\1", case))
    assert [mention.text for mention in found] == [text for text, _ in wanted]
    for mention, (_, code) in zip(found, wanted, strict=True):
        assert not code or str(mention.code) == code


def test_a_marker_is_of_the_name_that_it_leads(english):
    text = "It grew Enterococcus faecalis and vancomycin-resistant Enterococcus faecium."
    whole = [bool(m.attributes.get("resistance")) for m in english.annotate(text)]
    assert whole == [False, True]
    bare = [
        Mention(*name.span(), Label.SPECIES, name[0], Code.of(taxid))
        for name, taxid in zip(re.finditer(r"Enterococcus \w+", text), (1351, 1352), strict=True)
    ]
    note, _ = english.read(text)
    assert [bool(m.attributes.get("resistance")) for m in with_context(note, bare)] == whole
