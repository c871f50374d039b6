"""Photograph the page of the example notes, for the README. It needs Chromium on the PATH."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from taxalink.kb import CORE

ROOT = Path(__file__).parent.parent

if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        output = Path(folder, "notes.html")
        arguments = (ROOT / "examples" / "notes", "-o", output, "--kb", CORE)
        subprocess.run([sys.executable, "-m", "taxalink", "annotate", *arguments], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 980})
        page.goto(output.as_uri())
        page.get_by_role("treeitem", name="Bacteria").first.press("ArrowRight")
        page.click("article mark:text-is('Coxiella burnetti')")
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=ROOT / "docs" / "notes.png")
