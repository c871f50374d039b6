import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_prints_what_its_comments_say(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.MULTILINE)


def test_the_tutorial_prints_what_it_says(cli):
    shutil.copytree(ROOT / "examples", "examples")
    page, output = (ROOT / "docs" / "tutorial.md").read_text("utf-8"), ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "py":
            Path("mine.py").write_text(block, "utf-8")
            continue
        for line in block.splitlines():
            if line.startswith("# "):
                assert line[2:] in output
            else:
                status, output, _ = cli(*shlex.split(line)[1:])
                assert status == 0
