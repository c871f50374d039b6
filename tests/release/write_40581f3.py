"""Write the files in `stored-40581f3/` as users of that commit would have.

Its model folders have the same format number as those of `write.py`, and more files: learned
names with a glossary, vectors for linking by meaning, and a tagger's weights for `export`. Run it
in an empty folder, with that commit's taxalink installed. The notes are model-written, and the
encoder is a tiny one with random weights.
"""

import random
from pathlib import Path

from write import taxalink, write, write_corpus, write_encoder, write_kb

DRUG_STEMS, ENDINGS = "zor quil bram vel tup gox", "abol edal ifar otem unix"


def invented(stems, endings=ENDINGS):
    return [stem + ending for stem in stems.split() for ending in endings.split()]


DRUGS, UNLISTED = invented(DRUG_STEMS), invented("mirt dosk fenk lurp")
PLACES = invented(
    "kap wen yor tisk pruv nalg sorf crim plaz jund",
    "ano esco ueta illo oria ero ín ón uz eja ante umbre oso iño aje uno ete orro isco eno",
)
FUNCTIONS = f"""from taxalink import attribute, word_list

carers = word_list("HUMAN", ["cuidadora"])
stems, endings = {DRUG_STEMS.split()!r}, {ENDINGS.split()!r}
drugs = word_list("DRUG", [stem + ending for stem in stems for ending in endings])


@attribute("DRUG")
def dose(doc, span):
    return doc.after(span, r"\\d+ mg")
"""
NOTES = """id,ward,text
001,UCI,Convive con un michino y un zorbo .
002,UCI,Hemocultivo con Escherichia coli BLEE. Se pauta mirtabol 20 mg al día.
003,Planta 3,Antecedente de Escherichia coli en orina. No toma zorabol 5 mg.
004,Planta 3,Il paziente è stato ricoverato con una infezione da Escherichia coli.
"""


def write_texts():
    rng = random.Random(0)
    for number in range(500):
        drug, place, other = rng.choice(DRUGS + UNLISTED), *rng.sample(PLACES, 2)
        write(
            f"texts/es{number}.txt",
            f"Se pauta {drug} 20 mg al día. Vive en {place} desde niño. Dolor de tipo {other} y "
            "leve. El paciente fue ingresado con una infección por Escherichia coli.",
        )
    for number in range(20):
        write(
            f"texts/it{number}.txt",
            "Il paziente è stato ricoverato con una infezione da Escherichia coli.",
        )


if __name__ == "__main__":
    write("stored/mine.py", FUNCTIONS)
    write("stored/notes.csv", NOTES)
    recipe = "learning_rate = 0.003\nbatch_tokens = 40\nmax_epochs = 30\nweak_tokens = 2000\n"
    write("model.toml", recipe)
    write("portable.toml", recipe + "use_votes = false\n")
    write_kb()
    taxalink("kb", "add", "paciente", "9606", "--language", "es", "--kb", "stored/kb.sqlite")
    write_encoder()
    write_corpus()
    write_texts()
    own = ("--kb", "stored/kb.sqlite", "--lfs", "stored/mine.py")
    for name, options in ("model", ("--texts", "texts")), ("portable", ("--only", "ner")):
        given = ("--gold", "gold", "--recipe", f"{name}.toml", "--encoder", "random", *own)
        taxalink("train", *options, *given, "-o", f"stored/{name}")
    for kind in ("jsonl", "csv", "parquet"):
        given = ("stored/notes.csv", "--keep", "ward", "--model", "stored/model", *own)
        taxalink("annotate", *given, "-o", f"stored/mentions.{kind}")
    Path("stored/edits.tsv").unlink()
    Path("stored").rename("stored-40581f3")
