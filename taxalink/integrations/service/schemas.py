"""The bodies of requests and answers, as OpenAPI describes them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr, create_model

from taxalink.core import Attribute
from taxalink.core.attributes import KeyedAttribute
from taxalink.core.document import BUILT_IN_ATTRIBUTES

MOST_NOTES = 5000
_ID = r"^ *[^\s\x00-\x1f][^\x00-\x1f]*$"  # not blank, and with no control character


class Note(BaseModel):
    id: Annotated[StrictStr, Field(pattern=_ID, max_length=1000)] | StrictInt
    text: StrictStr


class Notes(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"notes": [{"id": "a", "text": "SARM en sangre."}]}]},
    )
    notes: list[Note] = Field(max_length=MOST_NOTES, fail_fast=True)


class RunnerUp(BaseModel):
    code: str
    confidence: float


class _Span(BaseModel):
    model_config = ConfigDict(extra="allow")  # the user's own attributes
    start: int
    end: int
    text: str
    label: str
    code: str | None = Field(description="Such as 562, 1280|H, 2|2759|10239 or _NOCODE_.")
    probability: float | None
    voters: list[str]
    reason: str | None
    confidence: float | None
    runners_up: list[RunnerUp]


def _type(attribute: Attribute[Any]) -> Any:
    one: Any = Literal[attribute.values] if attribute.values else attribute.kind
    if isinstance(attribute, KeyedAttribute):
        return dict[str, one]
    return list[one] if attribute.several else one | None


Mention: Any = create_model(
    "Mention", __base__=_Span, **{a.name: _type(a) for a in BUILT_IN_ATTRIBUTES}
)


class Record(BaseModel):
    """A line of `taxalink annotate --format jsonl`."""

    filename: str = Field(description="The note's id.")
    mentions: list[Mention]
    language: str
    text: str | None = Field(
        None, description="What the offsets count, if it had to be extracted or repaired."
    )


class Records(BaseModel):
    notes: list[Record]


class Hit(BaseModel):
    code: str
    taxon: str
    rank: str | None
    match: str
    name: str | None = None
    source: str | None = None


class Hits(BaseModel):
    hits: list[Hit]


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    workers: int = Field(description="How many workers are ready.")


class Problem(BaseModel):
    detail: str = Field(description="The cause. It quotes nothing of the request.")
