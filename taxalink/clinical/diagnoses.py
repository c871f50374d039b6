"""Dropping diagnoses that only repeat the mention of an organism."""

from collections.abc import Sequence

from taxalink.core import Label, Mention


def without_repeats(mentions: Sequence[Mention]) -> list[Mention]:
    """Return the mentions, without the diagnoses that repeat an organism's mention.

    In "serología de sífilis" the name stands for the organism, so it is not also a diagnosis. In
    "enfermedad por arañazo de gato" the cat is a different organism, so both stay.
    """
    organisms = (m for m in mentions if m.label == Label.SPECIES)
    codes = {at: m.code for m in organisms for at in range(m.start, m.end)}

    def is_repeat(m: Mention) -> bool:
        return m.start in codes or (
            bool(m.code) and m.code in map(codes.get, range(m.start, m.end))
        )

    return [m for m in mentions if m.label != Label.DISEASE or not is_repeat(m)]
