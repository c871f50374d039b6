"""Counts of what a reader read and left out, for the log."""

import logging
from collections import Counter

log = logging.getLogger(__name__)

_NAMED = 3  # places named for one cause


class Tally:
    def __init__(self) -> None:
        self.notes = Counter[str]()
        """The number of notes from each input."""
        self._counts = Counter[str]()
        self._places: dict[str, list[str]] = {}

    def add(self, what: str, place: object) -> None:
        """Count one case of `what`, which is a plural such as "Rows left out"."""
        self._counts[what] += 1
        if len(places := self._places.setdefault(what, [])) < _NAMED:
            places.append(text if (text := str(place)).isprintable() else repr(text))

    def has_news(self) -> bool:
        return bool(self.notes or self._counts)

    def log(self) -> None:
        for origin, count in self.notes.items():
            log.info("Read %d note%s from %s.", count, "s" * (count != 1), origin)
        for what, count in self._counts.items():
            places = "; ".join(self._places[what]) + "; …" * (count > _NAMED)
            log.warning("%s: %d (%s).", what, count, places)
