from taxalink import Document, Label, Mention
from taxalink.models.limits import within_limits


def test_a_tagger_joins_no_two_cells(rules):
    text = "Listeria\tBrucella\tgato doméstico\nNegativo\tNegativo\tSí"
    note, votes = rules.functions.vote(Document("", text), rules.kb)
    tagged = [Mention(a, b, Label.SPECIES, text[a:b]) for a, b in ((0, 17), (18, 32))]
    kept = within_limits(note, votes, rules.weights.mentions(text, votes), tagged)
    assert [mention.text for mention in kept] == ["Listeria", "Brucella", "gato doméstico"]
