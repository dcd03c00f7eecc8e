"""The people in a class list, as a course system or a spreadsheet saves it."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field

from referee.common.errors import InputError
from referee.common.text import name_key, some_names, some_people
from referee.contest.people.encodings import LEGACY
from referee.contest.people.full_names import full_name, preferred_full_name
from referee.contest.people.headings import count_known, find_team_column, plain
from referee.contest.people.layout import Layout, find_layout
from referee.contest.people.reports import RosterReading, SkippedRow
from referee.contest.people.roster_file import MAX_ROWS, RosterFile
from referee.contest.people.sheet import Row, Sheet, sheet_readers
from referee.contest.people.typed_lists import addressee_in
from referee.contest.person import IDENTIFIERS, Person, name_words

_MAX_IDENTIFIER = 320
_MAX_CELLS = 2_000_000
_DOUBTFUL_NAMES_SHOWN = 3
# Each as `plain` gives it.
_NO_VALUE = {"", "0", "na", "none", "null", "tbd", "tba", "unknown"}
_NOT_PEOPLE = set(
    """pointspossible studenttest teststudent total totals grandtotal subtotal sum count average
    averages overallaverage classaverage mean median summe gesamt durchschnitt moyenne promedio
    totale totaal razem""".split()  # noqa: SIM905
)
_STAFF = set(
    """ta teachingassistant instructor teacher noneditingteacher editingteacher lecturer professor
    tutor reader grader observer designer manager""".split()  # noqa: SIM905
)
# In a row that has nothing else, these are the marks of a note or of the title of a section.
_REMARK = re.compile(
    r"[\d:#*=`<]|^(group|section|team|class|course|note|notes|end|wait ?list|waiting)\b",
    re.IGNORECASE,
)
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Listing:
    """One person in a roster."""

    row: Row
    person: Person
    # What a new user would be called.
    user_name: str
    # None if the roster has no teams, and empty if this person is in none.
    team: str | None

    @property
    def line(self) -> int:
        return self.row.line


@dataclass
class Roster:
    filename: str
    reading: RosterReading
    listings: list[Listing] = field(default_factory=list)

    def where(self, line: int) -> str:
        return f"{self.filename}, line {line}"

    def skip(self, row: Row, reason: str) -> None:
        text = ", ".join(filter(None, row.cells))[:80]
        self.reading.skipped.append(SkippedRow(line=row.line, text=text, reason=reason))


def read_roster(file: RosterFile) -> Roster:
    """Read the people in a roster. If its encoding is in doubt and changes a name, it asks."""
    rosters, failures = [], []
    for read_sheet in sheet_readers(file):
        try:
            rosters.append(_read_people(read_sheet(), file))
        except InputError as error:
            failures.append(error)
    if not rosters:
        raise failures[0]
    _require_same_names(rosters)
    return rosters[0]


def _require_same_names(rosters: list[Roster]) -> None:
    """`rosters` are the readings of one file."""
    # By encoding, and then by line.
    readings = {roster.reading.encoding or "": _names_by_line(roster) for roster in rosters}
    lines = sorted({line for names in readings.values() for line in names})
    differing = (n for n in lines if len({names.get(n) for names in readings.values()}) > 1)
    if not (shown := list(itertools.islice(differing, _DOUBTFUL_NAMES_SHOWN))):
        return
    options = "\n".join(
        f"  {encoding} ({LEGACY[encoding]}): "
        + "; ".join(_non_ascii(names[line]) for line in shown if line in names)
        for encoding, names in readings.items()
    )
    raise InputError(
        f"{rosters[0].filename} is not UTF-8, and its names can be read in more than one way. "
        f"Give the encoding in which they look right, or save it as CSV UTF-8.\n{options}",
        field="encoding",
    )


def _names_by_line(roster: Roster) -> dict[int, tuple[str, ...]]:
    """All that is stored to name the people of each line."""
    names = defaultdict[int, list[str]](list)
    for each in roster.listings:
        ids = each.person.identifiers().values()
        names[each.line] += [*each.person.names, each.user_name, each.team or "", *ids]
    return {line: tuple(found) for line, found in names.items()}


def _non_ascii(names: tuple[str, ...]) -> str:
    return some_names([f"{each:.64}" for each in dict.fromkeys(names) if not each.isascii()], 5)


def _read_people(sheet: Sheet, file: RosterFile) -> Roster:
    if not sheet.rows:
        raise InputError(f"{file.filename} has no names in it.")
    layout = find_layout(sheet.rows, file)
    if len(layout.body) * len(layout.headings) > _MAX_CELLS:
        raise InputError(
            f"{file.filename} has more than {_MAX_CELLS:,} cells. Delete some columns."
        )
    roster = Roster(file.filename, _describe(sheet, layout))
    for row in layout.title:
        roster.skip(row, "above the heading")
    listings = [listing for row in layout.body if (listing := _read_row(row, layout, roster))]
    if len(listings) > MAX_ROWS:
        raise InputError(f"{file.filename} has more than {MAX_ROWS:,} rows.")
    if not listings:
        raise InputError(f"{file.filename} has no names in it.")
    roster.listings = _merge_repeats(listings, roster)
    names = (listing.person.name or listing.user_name for listing in roster.listings)
    roster.reading.accented = [name for name in names if not name.isascii()]
    warnings = _warnings(roster.listings, sheet, layout)
    roster.reading.warnings += warnings
    roster.reading.warning_fields = {text: field for text, field in warnings.items() if field}
    return roster


def _describe(sheet: Sheet, layout: Layout) -> RosterReading:
    return RosterReading(
        encoding=sheet.encoding,
        encoding_guessed=sheet.is_encoding_guessed,
        sheet=sheet.name,
        columns=layout.headings,
        fields={field: layout.headings[index] for field, index in layout.fields.items()},
    )


def _read_row(row: Row, layout: Layout, roster: Roster) -> Listing | None:
    cells = _cells_by_field(row, layout)
    given = {field: cells[field] for field in IDENTIFIERS if _is_identifier(field, cells[field])}
    name = full_name(cells["first_name"], cells["name"], cells["last_name"])
    official = name if "preferred_name" in layout.fields and name != cells["last_name"] else ""
    if plain(cells["preferred_name"]) not in _NO_VALUE:
        name = preferred_full_name(cells["preferred_name"], name, cells["last_name"])
    user_name = cells["user_name"] or name or next(iter(given.values()), "")
    if reason := _why_no_person(row, layout, name or user_name, given):
        roster.skip(row, reason)
        return None
    _check_whole(row, layout, max(name, official, key=len), given, roster.where(row.line))
    columns = {heading: row.cell(index) for index, heading in enumerate(layout.headings)}
    staff = plain(cells["role"]) in _STAFF if cells["role"] else None
    person = Person(name=name, official_name=official, **given, staff=staff, columns=columns)
    team = cells["team"] if plain(cells["team"]) not in _NO_VALUE else ""
    return Listing(row, person, user_name, team if "team" in layout.fields else None)


def _cells_by_field(row: Row, layout: Layout) -> defaultdict[str, str]:
    cells = defaultdict(str, {field: row.cell(index) for field, index in layout.fields.items()})
    if layout.system:
        for kind in ("user_name", *IDENTIFIERS):
            cells[kind] = cells[kind].removeprefix(layout.system.id_prefix)
    for kind in ("name", "email"):
        if addressee := addressee_in(cells[kind]):
            if cells["user_name"] == cells[kind]:
                cells["user_name"] = ""
            cells[kind] = ""
            cells["email"] = cells["email"] or addressee.email
            if not (cells["first_name"] or cells["last_name"]):
                cells["name"] = cells["name"] or addressee.name
    return cells


def _is_identifier(field: str, cell: str) -> bool:
    return plain(cell) not in _NO_VALUE and (field != "email" or "@" in cell)


def _why_no_person(row: Row, layout: Layout, name: str, given: dict[str, str]) -> str | None:
    if not plain(name):
        return "no name"
    if layout.heading and row.cells == layout.heading.cells:
        return "the heading again"
    test_login = layout.system.test_login if layout.system else None
    if test_login and test_login.fullmatch(given.get("login", "")):
        return "the course's test student"
    # A label may be followed by a number, or stand in a first column that is not the names'.
    first_cell = "" if 0 in layout.fields.values() else row.cell(0)
    labels = (re.sub(r" [\d.,]+$", "", name[:100]), first_cell)
    if "email" not in given and not _NOT_PEOPLE.isdisjoint(map(plain, labels)):
        return "not a person"
    is_alone = len(layout.headings) > 1 and sum(map(bool, row.cells)) == 1 and " " in name
    if len(layout.headings) > 1 and row.cells == [name] and count_known(row.cells):
        return "the heading again"
    if name.startswith(("#", "`")) or (is_alone and (_REMARK.search(name) or name.count(" ") > 5)):
        return "a remark"
    return None


def _check_whole(row: Row, layout: Layout, name: str, given: dict[str, str], where: str) -> None:
    if layout.heading and len(row.cells) > len(layout.heading.cells):
        raise InputError(f"{where} has more cells than there are headings. Quote its commas.")
    if "@" in name and re.search(r"[,;|]", name):
        raise InputError(f"{where} has several cells where its name should be. Check its quotes.")
    for kind, value in given.items():
        if _ROUNDED_NUMBER.fullmatch(value):
            raise InputError(
                f"{where} has the {IDENTIFIERS[kind]} {value}, which a spreadsheet has rounded. "
                "Import the file as it was downloaded."
            )
    if max(map(len, [name, *given.values()])) > _MAX_IDENTIFIER:
        raise InputError(f"{where} has a name or an id of over {_MAX_IDENTIFIER} characters.")


def _merge_repeats(listings: list[Listing], roster: Roster) -> list[Listing]:
    """Of one person's rows the last counts, as it does when they answer a form again."""
    kept: list[Listing] = []
    places: dict[tuple[str, str], int] = {}
    for listing in listings:
        keys = list(listing.person.identifiers().items()) or [("name", name_key(listing.user_name))]
        shared = {places[key]: key[0] for key in keys if key in places}
        for place, kind in shared.items():
            _require_same_person(kept[place], listing, kind, len(shared) == 1, roster)
        place = next(iter(shared), len(kept))
        if shared:
            earlier = kept[place]
            roster.skip(earlier.row, f"the same person as line {listing.line}")
            person = earlier.person.updated_by(listing.person)
            kept[place] = Listing(listing.row, person, listing.user_name, listing.team)
        else:
            kept.append(listing)
        places |= dict.fromkeys(keys, place)
    return kept


def _require_same_person(
    earlier: Listing, later: Listing, kind: str, is_only_one: bool, roster: Roster
) -> None:
    if kind == "name":
        raise InputError(
            f"{roster.where(later.line)} has {later.user_name}, as line {earlier.line} does. "
            "If they are two people, add a column of ids or emails. If not, delete one of the rows."
        )
    old, new = earlier.person.identifiers(), later.person.identifiers()
    words, other_words = (set(name_words(each.person.name)) for each in (earlier, later))
    agree = all(old[each] == new[each] for each in old.keys() & new.keys())
    if not (is_only_one and agree and (words <= other_words or other_words <= words)):
        raise InputError(
            f"{roster.where(later.line)} has the {IDENTIFIERS[kind]} "
            f"{getattr(later.person, kind)}, as line {earlier.line} does, but they differ in "
            "another id or in the name. Correct one of the rows, or delete it."
        )


def _warnings(listings: list[Listing], sheet: Sheet, layout: Layout) -> dict[str, str | None]:
    """Word each doubt about the reading, with the field of `RosterFile` that settles it."""
    warnings: dict[str, str | None] = {}
    if sheet.other_rosters:
        others = some_names(sheet.other_rosters)
        warnings[f"Only the sheet {sheet.name} was read, and not {others}."] = "sheet"
    if not layout.heading:
        first = listings[0].user_name
        text = f"No heading was found, so the first row, {first}, is taken for a person."
        warnings[text] = "has_heading"
    bare = [listing.user_name for listing in listings if not listing.person.identifiers()]
    if 0 < len(bare) < len(listings):
        text = (
            "These have no id, login or email, so they are known by name alone. Check that they "
            f"are people: {some_people(bare)}."
        )
        warnings[text] = None
    if "team" not in layout.fields and (column := find_team_column(layout.headings)):
        warnings[f'No teams were made, though the column "{column}" may hold them.'] = "team_column"
    return warnings
