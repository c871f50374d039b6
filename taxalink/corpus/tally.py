"""What a reader tells of its input, so that nothing is chosen or left out in silence."""

from collections import Counter
from collections.abc import Iterator

_NAMED = 3  # places named for one cause


class Tally:
    def __init__(self) -> None:
        self.notes = Counter[str]()
        """By where they were read from."""
        self._counts = Counter[str]()
        self._places: dict[str, list[str]] = {}

    def add(self, what: str, place: object) -> None:
        """`what` is a plural that takes a count after it: "Rows left out"."""
        self._counts[what] += 1
        if len(places := self._places.setdefault(what, [])) < _NAMED:
            places.append(text if (text := str(place)).isprintable() else repr(text))

    def has_news(self) -> bool:
        return bool(self.notes or self._counts)

    def lines(self) -> Iterator[str]:
        for origin, count in self.notes.items():
            yield f"Read {count} note{'s' * (count != 1)} from {origin}."
        for what, count in self._counts.items():
            yield f"{what}: {count} ({'; '.join(self._places[what])}{'; …' * (count > _NAMED)})."
