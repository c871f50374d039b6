import pytest


@pytest.fixture(scope="session")
def read(rules):
    """Return a note's organisms by their words. `⏎` is a line break and `⇥` a tab."""

    def organisms(text):
        found = rules.annotate(text.replace("⏎", "\n").replace("⇥", "\t"))
        return {m.text: m for m in reversed(found) if m.label != "HUMAN"}

    return organisms


@pytest.fixture(scope="session")
def of(read):
    """Return one attribute of each mention that is or begins with one of these names."""

    def values(attribute, text, names):
        found = read(text)
        begun = {name: next(m for t, m in found.items() if t.startswith(name)) for name in names}
        return {name: getattr(found.get(name, m), attribute) for name, m in begun.items()}

    return values
