"""Write the files in `stored/` as users of a release would have: a KB, a model and results.

Run it in an empty folder, with that release's taxalink installed. The taxonomy and the notes are
model-written, and the encoder is a tiny one with random weights.
"""

import subprocess
import sys
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from taxalink.kb.build import build

TAXA = [
    (1, 1, "no rank", "root"),
    (2, 1, "domain", "Bacteria"),
    (561, 2, "genus", "Escherichia"),
    (562, 561, "species", "Escherichia coli"),
    (2759, 1, "domain", "Eukaryota"),
    (9606, 2759, "species", "Homo sapiens"),
    (9685, 2759, "species", "Felis catus"),
    (900001, 2759, "genus", "Anemia"),
]
NAMES = (
    "name\tcode\tordinary\tsource\ncolibacilo raro\t562|H\tno\t\ntabaco\t\t\tremoved from bundled\n"
)
FUNCTIONS = 'from taxalink import word_list\n\ncarers = word_list("HUMAN", ["cuidadora"])\n'
# Only the gold knows "zorbo".
NOTES = [
    ("Convive con un michino y un zorbo .", {"michino": 9685, "zorbo": 562}),
    ("No crece Escherichia coli ni zorbo .", {"Escherichia coli": 562, "zorbo": 562}),
    ("Su cuidadora tiene michinos .", {"cuidadora": 9606, "michinos": 9685}),
]


def taxalink(*arguments):
    subprocess.run([sys.executable, "-m", "taxalink", *arguments], check=True)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def write_kb():
    nodes = [(taxid, parent, rank, "", 0, 0) for taxid, parent, rank, _ in TAXA]
    names = [(taxid, name, "", "scientific name") for taxid, _, _, name in TAXA]
    for name, rows in {"nodes": nodes, "names": names}.items():
        write(f"dump/{name}.dmp", "".join("\t|\t".join(map(str, r)) + "\t|\n" for r in rows))
    write("names.tsv", NAMES)
    build("dump", "stored/kb.sqlite", lexicon=False)
    for edit in (
        ("add", "michino", "Felis catus"),
        ("add", "mixet", "9685", "--language", "ca", "--ordinary"),
        ("remove", "Anemia"),
        ("import", "names.tsv"),
        ("export", "-o", "stored/edits.tsv"),
    ):
        taxalink("kb", *edit, "--kb", "stored/kb.sqlite")


def write_encoder():
    words = ["[UNK]", "[CLS]", "[SEP]", *sorted({w for text, _ in NOTES for w in text.split()})]
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained("random")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 64}
    config = transformers.BertConfig(
        vocab_size=len(words), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    transformers.BertModel(config).save_pretrained("random")


def write_corpus():
    mentions = ["filename\tmark\tlabel\toff0\toff1\tspan\tcode"]
    axes = ("Pet", "AnimalInjury", "Food", "Nosocomial")
    impact = ["\t".join(["filename", *(f"is{axis}\t{axis}IDs" for axis in axes)])]
    for number, (text, spans) in enumerate(NOTES * 12):
        write(f"gold/text-files/{number}.txt", text)
        for span, code in spans.items():
            label, start = "HUMAN" if code == 9606 else "SPECIES", text.index(span)
            mentions.append(f"{number}\tT1\t{label}\t{start}\t{start + len(span)}\t{span}\t{code}")
        pet = "Yes\t9685" if 9685 in spans.values() else "No\tNA"
        impact.append(f"{number}\t{pet}" + "\tNo\tNA" * 3)
    write("gold/subtask2-Norm/mentions.tsv", "\n".join(mentions))
    write("gold/subtask3/impact.tsv", "\n".join(impact))


if __name__ == "__main__":
    write("stored/mine.py", FUNCTIONS)
    write(
        "stored/notes.csv", "id,text\n" + "".join(f"00{n},{t}\n" for n, (t, _) in enumerate(NOTES))
    )
    write(
        "recipe.toml",
        'encoder = "random"\nlearning_rate = 0.003\nbatch_tokens = 40\nmax_epochs = 30\n',
    )
    write_kb()
    write_encoder()
    write_corpus()
    own = ("--kb", "stored/kb.sqlite", "--lfs", "stored/mine.py")
    taxalink(
        "train",
        "--texts",
        "gold",
        "--gold",
        "gold",
        "--recipe",
        "recipe.toml",
        "-o",
        "stored/model",
        *own,
    )
    for kind in ("jsonl", "csv", "parquet"):
        taxalink(
            "annotate",
            "stored/notes.csv",
            "--model",
            "stored/model",
            "-o",
            f"stored/mentions.{kind}",
            *own,
        )
