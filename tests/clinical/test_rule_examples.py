"""Each bundled context rule has an id of its own, and an example that it decides."""

import tomllib

import pytest

import taxalink
from taxalink.clinical.attributes import readings
from taxalink.kb import CORE
from taxalink.languages import get_language

FINDINGS = ["fiebre", "dolor", "tos", "warfarina", "fever", "pain", "cough", "warfarin", "febre"]
ATTRIBUTES = ("assertion", "status", "specimen")


def own_rules(code):
    written = tomllib.loads((get_language(code).folder / "context.toml").read_text("utf-8"))
    return [(name, rule) for name in ATTRIBUTES for rule in written.get(name, ())]


@pytest.mark.parametrize("code", ["es", "en", "ca"])
def test_each_rule_decides_its_example(code):
    findings = taxalink.word_list("FINDING", FINDINGS)
    pipeline = taxalink.load(kb=CORE, language=code, lfs=[findings])
    rules, failed = own_rules(code), []
    assert len({(name, rule["id"]) for name, rule in rules}) == len(rules)
    for name, rule in rules:
        found = list(readings(*pipeline.before_context(rule["example"])))
        cues = [each.reader.decide(name, t) for each in found for t in each.targets.values()]
        if "category" in rule:
            holds = rule["id"] in {cue.rule.id for cue in cues if cue}
        else:  # its words look like a cue, and must decide nothing
            (ours,) = (r for r in get_language(code).context[name] if r.id == rule["id"])
            holds = any(ours.cues.spans(each.reader.masked.text) for each in found) and not any(
                cues
            )
        failed += [] if holds else [rule["id"]]
    assert not failed
