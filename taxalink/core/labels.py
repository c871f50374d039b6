"""The labels of mentions: LivingNER's two, which are built in, DISEASE, and users' own."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, ClassVar

from rapidfuzz.distance import OSA

from taxalink.core.code import HOMO_SAPIENS, Code
from taxalink.support.errors import TaxalinkError

_NAME = re.compile(r"[^\W\d_][\w-]{0,39}")
_named: dict[str, "Label"] = {}


class InvalidLabelError(TaxalinkError):
    """The text is no label. The message omits it, since it may be a cell of a patient's row."""


class Label(str):
    """A name in capitals, which says whether its mentions are linked to the taxonomy."""

    SPECIES: ClassVar["Label"]
    HUMAN: ClassVar["Label"]
    DISEASE: ClassVar["Label"]
    """A diagnosis with one agent. LivingNER lacks this label, so it is handled like a user's."""

    linked: bool
    code: Code | None = None
    """The one code that all its mentions have, if there is one."""
    built_in = False

    def __new__(cls, name: str, *, linked: bool = False) -> "Label":
        linked = linked or getattr(name, "linked", False)
        if known := _named.get(name := unicodedata.normalize("NFC", name.strip().upper())):
            return known
        if not _NAME.fullmatch(name):
            raise InvalidLabelError(
                "not a label. Write one word of up to 40 characters, such as SPECIES or DRUG."
            )
        for ours in _named.values():
            if ours.built_in and OSA.distance(name, ours) == 1:
                raise InvalidLabelError(
                    f"not a label. Write {ours}, or a label of your own that is less like it."
                )
        label = super().__new__(cls, name)
        label.linked = linked
        return label

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (str(self),)

    @property
    def is_organism(self) -> bool:
        """Whether the linker chooses its mentions' codes."""
        return self.linked and not self.code and self != Label.DISEASE

    @property
    def is_own(self) -> bool:
        """Whether it is one of the user's labels, which may have a terminology."""
        return self not in _named

    def read_code(self, text: str) -> Code:
        """Parse a code that a file gives this label. A number may be a taxid, or a term's code."""
        is_term = self.is_own and (text.startswith("0") or not Code.is_valid(text))
        return Code.of_term(self, text) if is_term else Code.parse(text)


Label.SPECIES, Label.HUMAN = Label("SPECIES", linked=True), Label("HUMAN", linked=True)
Label.HUMAN.code = HOMO_SAPIENS
BUILT_IN_LABELS = (Label.SPECIES, Label.HUMAN)
Label.DISEASE = Label("DISEASE", linked=True)
Label.SPECIES.built_in = Label.HUMAN.built_in = True
_named |= {label: label for label in (*BUILT_IN_LABELS, Label.DISEASE)}


class Labels(dict[str, Label]):
    """The labels of a run by name: the built-in ones, then the others in order.

    A label is linked if any of its declarations is. An undeclared one is not.
    """

    def __init__(self, declared: Iterable[Label] = ()) -> None:
        own = sorted(declared, key=lambda label: (label, label.linked))
        super().__init__((label, label) for label in (*BUILT_IN_LABELS, *own))

    def __missing__(self, name: str) -> Label:
        label = Label(name)
        return self.get(label, label)


def covered_labels(found: Iterable[Label]) -> list[Label]:
    """Return the labels that a corpus with these labels covers. The built-in ones go together.

    A corpus of organisms does not say that its notes have no drug, nor the other way round.
    """
    found = set(found)
    built_in = not found or any(label.built_in for label in found)
    return [label for label in Labels(found).values() if built_in or not label.built_in]


def chosen_labels(names: Iterable[str] | str | None) -> frozenset[Label] | None:
    """Parse a list of labels, or text such as "SPECIES,DRUG". None stands for every label."""
    if names is None:
        return None
    listed = [names] if isinstance(names, str) else names
    parts = (part for name in listed for part in (name.split(",") if "," in name else [name]))
    try:
        return frozenset(Label(name) for name in parts if name.strip()) or None
    except InvalidLabelError as error:
        raise TaxalinkError(f"--labels has something that is {error}") from None


def check_labels(chosen: Iterable[Label] | None, known: Iterable[Label]) -> None:
    """Refuse a chosen label that nothing can produce, since it must be a typing error."""
    if unknown := set(chosen or ()) - (possible := Labels(known)).keys():
        raise TaxalinkError(
            f"nothing here has the label {min(unknown)}. Give --labels some of "
            f"{', '.join(possible)}, or the functions or model that find it."
        )
