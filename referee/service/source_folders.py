"""Each entry's code in a folder of its own, through either form of the service."""

import csv
import os
import shutil
from pathlib import Path

from referee.common.errors import InputError
from referee.common.text import clean_name, spreadsheet_safe
from referee.contest.submissions.reports import WrittenSource, WrittenSources
from referee.play.bundle.bundle import unpack
from referee.play.bundle.pack import read_stored_zip
from referee.play.bundle.user_mark import marked
from referee.service.interface import Service


def write_sources(service: Service, tournament: str, folder: Path) -> WrittenSources:
    """Write each entry but the house bots to a folder, marked as a user's. Overwrite nothing."""
    report = service.show_tournament(tournament)
    entries = [entry for entry in report.entries if not (entry.house or entry.erased)]
    for entry in entries:
        # The name comes from the server, and becomes a path.
        if os.path.lexists(target := folder / clean_name(entry.name, "bot")):
            raise InputError(f"{target} exists already, and was left as it is. Name a new folder.")
    written = WrittenSources(tournament=report.name, sources=[])
    for entry in entries:
        target = folder / entry.name
        archive = service.source(f"{entry.name}@{entry.version}", report.name).archive
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            unpack(marked(read_stored_zip(archive, entry.name).files), target)
        except OSError as error:
            raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
        written.sources.append(
            WrittenSource(
                bot=entry.name, version=entry.version, owner=entry.owner, folder=str(target)
            )
        )
    return written


def zip_sources(service: Service, tournament: str, scratch: Path) -> Path:
    """Make a zip in the empty folder `scratch`: the entries under code/, and a list of owners."""
    (top := scratch / "sources").mkdir()
    written = write_sources(service, tournament, top / "code")
    with (top / "owners.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [(each.bot, str(each.version), each.owner or "") for each in written.sources]
        csv.writer(file).writerows(
            map(spreadsheet_safe, row) for row in [("bot", "version", "owner"), *rows]
        )
    return Path(shutil.make_archive(str(top), "zip", top))
