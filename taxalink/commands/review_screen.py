"""What `review` shows of a suggested name."""

from rich.text import Text

from taxalink.commands.screen import Screen, shown
from taxalink.core import Code
from taxalink.kb import NotInKbError, Store
from taxalink.models.discovery.review import Item

_LINEAGE_RANKS = ("superkingdom", "domain", "kingdom", "class", "order", "family")
ALTERNATIVE_KEYS = tuple("123456789")


def show_item(screen: Screen, item: Item, kb: Store) -> None:
    label = item.suggestion.label
    notes = f"in {item.notes} note{'s' * (item.notes != 1)}" + f", as {label}" * label.is_own
    screen.print(Text.assemble(shown(item.name, "bold"), "  ", notes), end="\n\n")
    for each in item.excerpts:
        parts = shown(each.before), screen.marked(each.name), shown(each.after)
        screen.rows([("•", Text.assemble(*parts, shown(f" ({each.note})", "dim")))])
    if item.excerpts:
        screen.print()
    if label.linked or label in kb.terminologies:
        proposed = item.proposed
        first = ("a", _meaning(kb, proposed)) if proposed else ("", Text("No code is proposed."))
        others = (_meaning(kb, code) for code in item.alternatives)
        screen.rows([first, *zip(ALTERNATIVE_KEYS, others, strict=False)])


def _meaning(kb: Store, code: Code) -> Text:
    name = kb.describe(code)
    return Text.assemble(
        shown(f"{code} {name}"), "  ", shown(" > ".join(_above(kb, code)[-4:]), "dim")
    )


def _above(kb: Store, code: Code) -> list[str]:
    if code.term:
        return list(map(kb.describe, next(kb.terminology(code.label).lineages(code))[:-1]))
    try:
        lineage = kb.lineage(code)
    except NotInKbError:
        return []
    return [t.name for t in lineage if t.rank in _LINEAGE_RANKS and t.name != kb.describe(code)]
