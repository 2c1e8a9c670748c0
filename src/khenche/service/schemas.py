"""What the service takes and gives, as its OpenAPI document shows it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, FailFast, Field

from khenche.analyzer import MAX_CHARACTERS
from khenche.schema import AUTO, Result

MAX_TEXTS = 10_000

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Name = Annotated[str, Field(max_length=200)]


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
    name: Annotated[str, Field(max_length=255, examples=["reviews.csv"])]
    """The file's name. Its suffix tells the format."""
    sheet: Name | None = None
    header_row: Annotated[int, Field(ge=0, le=1000)] | None = None
    encoding: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")] | None = None
    skip_bad_rows: bool = False
    column: Name | None = None
    """The column of reviews. It is found if it is clear."""
    domain: Name = AUTO
    """`auto` detects one domain for the whole file."""
    group_by: Name | None = None
    date: Name | None = None
    stars: Name | None = None
    lang: Literal["vi", "en"] = "vi"


class Refusal(_Schema):
    detail: str
    """The cause and the cure."""


class _FileChoices(_Schema):
    sheets: list[str] = []
    columns: list[str] = []


class FileRefusal(Refusal, _FileChoices):
    """A refusal, with the file's sheets and columns as far as they could be read."""


class FileReport(_FileChoices):
    rows: int
    column: str
    domain: str
    skipped_lines: list[int]
    notes: list[str]
    """What was chosen or left out."""
    report: str
    """The report: one HTML page."""
    workbook: Annotated[str, Field(json_schema_extra={"contentEncoding": "base64"})]
    """The results as an Excel workbook, in base64."""


class Domains(_Schema):
    model: str
    domains: dict[str, list[str]]
    """The aspects of each domain."""
    aspect_names: dict[str, dict[str, dict[str, str]]]
    """The aspects in plain words: by language, then domain, then aspect."""


class Health(_Schema):
    status: Literal["ok"]
    version: str
