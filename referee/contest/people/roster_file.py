"""A roster as it is sent to an arena: its bytes, and how to read them. Its JSON is public."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from referee.common.errors import InputError
from referee.common.input_files import read_up_to
from referee.common.limits import MB

MAX_SIZE = 10 * MB
MAX_ROWS = 20_000
MAX_COLUMNS = 2000
# With the blank ones. A spreadsheet has 1,048,576 rows.
MAX_LINES = 1_100_000


class RosterFile(BaseModel):
    model_config = ConfigDict(extra="forbid", ser_json_bytes="base64", val_json_bytes="base64")

    data: bytes = Field(description="A CSV file or a workbook, in base64.")
    filename: str = Field(default="The roster", description="For messages.")
    column: str | None = Field(default=None, description="The heading or number of the names.")
    team_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    has_heading: bool | None = None
    token_hashes: dict[str, Annotated[str, Field(pattern="^[0-9a-f]{64}$")]] | None = Field(
        default=None,
        max_length=MAX_ROWS,
        description="By name, the SHA-256 of each new token, in hex.",
    )


def read_file(path: Path) -> bytes:
    data = read_up_to(path, MAX_SIZE + 1)
    check_size(data, str(path))
    return data


def check_size(data: bytes, filename: str) -> None:
    if len(data) > MAX_SIZE:
        raise InputError(f"{filename} is larger than {MAX_SIZE // MB} MB.")
