"""What the service takes and gives, as its OpenAPI document shows it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, FailFast, Field

from khenche.analyzer import MAX_CHARACTERS
from khenche.schema import AUTO, Kind, Result

MAX_TEXTS = 10_000

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Name = Annotated[str, Field(max_length=200)]
# A survey's header is a whole question.
Header = Annotated[str, Field(max_length=32_767)]
Base64 = Annotated[str, Field(json_schema_extra={"contentEncoding": "base64"})]


class _Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Reviews(_Schema):
    texts: Annotated[list[Text | None], FailFast()] = Field(
        max_length=MAX_TEXTS, examples=[["Phòng sạch nhưng lễ tân khó chịu."]]
    )
    """A blank or null text gets a result whose polarity is null."""
    domain: Name = AUTO
    """One of those that /domains lists. `auto` detects each text's own."""


class Results(_Schema):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    results: list[Result]
    """One for each text, in order."""


class FileOptions(_Schema):
    name: Annotated[str, Field(max_length=255, examples=["reviews.csv"])] | None = None
    """The name of the file that is the body. Its suffix tells the format. A form needs none."""
    sheet: list[Name] = []
    header_row: Annotated[int, Field(ge=0, le=1000)] | None = None
    encoding: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")] | None = None
    skip_bad_rows: bool = False
    column: list[Header] = []
    """The columns of reviews. They are found if they are clear."""
    domain: Name = AUTO
    """`auto` detects one domain for the whole file."""
    group_by: Header | None = None
    date: Header | None = None
    stars: Header | None = None
    lang: Literal["vi", "en"] | None = None
    """Without it, the report is in Vietnamese and the workbook's headers are codes."""


class Refusal(_Schema):
    detail: str
    """The cause and the cure."""


class Message(_Schema):
    """A refusal or a note, which a client can word anew from its code and values."""

    detail: str
    code: str | None = None
    values: dict[str, Any] = {}


class Choices(_Schema):
    sheets: list[str] = []
    columns: list[str] = []


class FileRefusal(Message, Choices):
    """A refusal, with the files' sheets and columns as far as they could be read."""


class Progress(_Schema):
    stage: Literal["waiting", "reading", "analysing", "writing"]
    done: int = 0
    total: int | None = None


class PartRead(_Schema):
    """A file or a sheet, with its review columns."""

    file: str
    sheet: str | None
    rows: int
    columns: list[str]


class TopicCount(_Schema):
    name: str
    kind: Kind
    reviews: int
    named: bool


class FileReport(Choices):
    rows: int
    read: list[PartRead]
    column: str
    """The first of the review columns."""
    domain: str
    skipped_lines: list[int]
    notes: list[str]
    """What was chosen or left out."""
    messages: list[Message]
    """The same notes, with their codes."""
    topics: list[TopicCount]
    topic_list: str
    """The topics as lines to edit, and to send as `topics`."""
    report: str
    """The report: one HTML page."""
    workbook: Base64
    """The results as an Excel workbook, in base64."""
    results: Base64
    """To send back, decoded, with other report options for the same reviews."""


class Domains(_Schema):
    model: str
    domains: dict[str, list[str]]
    """The aspects of each domain."""
    domain_names: dict[str, dict[str, str]]
    """The built-in domains in plain words: by language, then domain."""
    aspect_names: dict[str, dict[str, dict[str, str]]]
    """The aspects in plain words: by language, then domain, then aspect."""
    spam_threshold: float
    """The `spam_probability` from which a text counts as spam."""
    max_upload_bytes: int


class Health(_Schema):
    status: Literal["ok"]
    version: str
