"""The cells of a workbook, as text.

A small workbook can ask the reader for all the memory there is, so this runs in a child process.
"""

import io
import json
import resource
import subprocess
import sys
from contextlib import suppress

from referee.common.errors import InputError
from referee.common.limits import MB

_MAX_MEMORY = 1024 * MB
_MAX_SECONDS = 30
_MAX_TEXT = 50 * MB

# Each sheet's rows, by its name.
Sheets = dict[str, list[list[str]]]


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(data: bytes, filename: str) -> Sheets:
    """Read the cells of each of a workbook's sheets as text. Hidden sheets are left out."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=_MAX_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise InputError(
            f"{filename} cannot be read as a workbook. It may be damaged, too large, or locked "
            "with a password. Save its sheet of students as CSV."
        ) from None
    sheets: Sheets = json.loads(done.stdout)
    return sheets


def _as_text(cell: object) -> str:
    """A workbook holds the id 1041 as 1041.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _main() -> None:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS has no such limit.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = {
        sheet.name: [
            list(map(_as_text, row))
            for row in workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        ]
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    }
    if len(text := json.dumps(sheets)) > _MAX_TEXT:
        sys.exit(1)
    print(text)


if __name__ == "__main__":
    _main()
