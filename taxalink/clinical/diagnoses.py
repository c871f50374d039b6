"""Keeping a diagnosis only where no organism's mention says the same."""

from collections.abc import Sequence

from taxalink.core import Label, Mention


def without_repeats(mentions: Sequence[Mention]) -> list[Mention]:
    """In "serología de sífilis" the name stands for the organism, and is no diagnosis as well."""
    named = {at for m in mentions if m.label == Label.SPECIES for at in range(m.start, m.end)}
    return [m for m in mentions if m.label != Label.DISEASE or m.start not in named]
