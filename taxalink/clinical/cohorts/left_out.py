"""Counting and reporting the near matches that `find` leaves out."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

from taxalink.clinical.cohorts.criteria import ANY, Criteria, Strain, unmet
from taxalink.clinical.groups import groups, may_have_resistance
from taxalink.core import Assertion, Mention
from taxalink.kb import Store

log = logging.getLogger(__name__)

_TO_SEE = {"specimen": "leave out --specimen", "resistance": "ask for the organism alone"}


def unsaid(kb: Store, criteria: Criteria, mention: Mention) -> Sequence[str] | None:
    """Return what the criteria ask and the note does not say: "specimen", "resistance" or both.

    The result is empty if the mention meets the criteria, and None if it is known not to.
    """
    lacking = list(unmet(mention, criteria.asked))
    if not _TO_SEE.keys() >= set(lacking):
        return None
    if "specimen" in lacking and (mention.specimen or not _may_be_sampled(kb, mention)):
        return None
    if "resistance" in lacking and not _open(kb, mention, criteria.asked["resistance"]):
        return None
    if not criteria.taxa or any(taxon.has(mention) for taxon in criteria.taxa):
        return lacking
    strains = (taxon.strain for taxon in criteria.taxa if taxon.strain and taxon.clade.has(mention))
    if any(_may_be(kb, mention, strain) for strain in strains):
        return sorted({*lacking, "resistance"})
    return None


def _may_be_sampled(kb: Store, mention: Mention) -> bool:
    code = mention.code
    return bool(code and code.taxids and groups(kb, code).isdisjoint(("vertebrate", "plant")))


def _open(kb: Store, mention: Mention, kinds: Iterable[str]) -> bool:
    """Return whether the organism could have one of these resistances, and the note is silent."""
    silent = set(kinds) - {*mention.resistance, *mention.susceptible}
    code = mention.code
    return any(code and may_have_resistance(kb, code, kind) for kind in silent)


def _may_be(kb: Store, mention: Mention, strain: Strain) -> bool:
    unnamed = not mention.enzymes and set(strain.resistance) <= set(mention.resistance)
    kinds = (*strain.resistance, *strain.susceptible)
    return bool(strain.enzymes and unnamed) or _open(kb, mention, kinds)


class LeftOut:
    """Counts of the mentions that fail only a default, or only because the note does not say."""

    def __init__(self, defaults: dict[str, Sequence[str]]) -> None:
        self._defaults = defaults
        self._reasons, self._options = Counter[str](), set[str]()
        self._unsaid, self._unread = Counter[str](), Counter[str]()

    def passes(self, mention: Mention, lacking: Sequence[str] | None, *, counted: bool) -> bool:
        """Return whether to list a mention, and count it if not. `lacking` is from `unsaid`."""
        failed, unread = unmet(mention, self._defaults), mention.assertion == Assertion.UNKNOWN
        if not counted:
            return not (failed or lacking)
        if lacking and (unread or not failed):
            self._unsaid.update(lacking)
            self._unread.update(lacking if unread else ())
        elif failed and not lacking:
            self._reasons[next(iter(failed.values()))[0]] += 1
            self._options.update(failed)
        return not (failed or lacking)

    def log(self) -> None:
        if self._reasons:
            log.warning(
                "Mentions left out: %d (%s). To see them, give %s.",
                self._reasons.total(),
                ", ".join(f"{count} {reason}" for reason, count in self._reasons.most_common()),
                " ".join(f"--{option} {ANY}" for option in sorted(self._options)),
            )
        for name, count in sorted(self._unsaid.items()):
            unread = self._unread[name]
            log.warning(
                "Mentions left out because the note does not give their %s: %d%s. "
                "To see them, %s%s.",
                name,
                count,
                f" ({unread} unknown, as the context was not read)" if unread else "",
                _TO_SEE[name],
                f", and give --assertion {ANY}" if unread and "assertion" in self._defaults else "",
            )
