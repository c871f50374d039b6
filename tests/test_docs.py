import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from taxalink.models.recipe import load_recipe

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON_TUTORIAL = ROOT / "docs" / "python-tutorial.md"
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    if page != PYTHON_TUTORIAL
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_prints_what_its_comments_say(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.MULTILINE)


def test_the_python_tutorial_trains_a_model_and_prints_what_it_says(capsys, write_encoder):
    write_encoder(Path(load_recipe("fast").encoder))  # a folder of that name stands in for the hub
    capsys.readouterr()
    variables, page = {}, PYTHON_TUTORIAL.read_text("utf-8")
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, variables)
        assert capsys.readouterr() == ("".join(re.findall(r"(?m)^# (.*\n)", code)), "")
    assert variables["trained"].model.tagger is None  # as the page says of so little gold


@pytest.mark.parametrize(
    "name",
    [
        "docs/tutorial.md",
        "docs/clinical.md",
        "docs/lineages.md",
        "docs/surveillance.md",
        "docs/terminologies.md",
        "README.md",
    ],
)
def test_a_walk_through_prints_what_it_says(cli, name):
    shutil.copytree(ROOT / "examples", "examples")
    page, output = (ROOT / name).read_text("utf-8"), ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "py":
            Path("mine.py").write_text(block, "utf-8")
        for line in block.splitlines() if language == "sh" else ():
            if line.startswith("# "):
                assert " ".join(line[2:].split()) in " ".join(output.split())
            else:
                status, output, _ = cli(*shlex.split(line)[1:])
                assert status == 0


def test_the_reference_is_current_and_every_command_has_an_example():
    script = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))
    assert script["reference"]() == script["PAGE"].read_text("utf-8"), "run: make reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
