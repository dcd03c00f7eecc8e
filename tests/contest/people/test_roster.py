import io
import zipfile

import openpyxl
import pytest

from referee.common.errors import InputError
from referee.contest.people.roster import read_roster
from tests.support.rosters import CANVAS, roster_file

CLEAN = "name,email\nZoë Ash,z@example.org\nBo Li,b@example.org\n"
BOTH = {"Zoë Ash": "z@example.org", "Bo Li": "b@example.org"}


def read(content, **options):
    return read_roster(roster_file(content, **options))


def emails(content, **options):
    return {each.user_name: each.person.email for each in read(content, **options).listings}


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        pytest.param(CLEAN + ",\r\n" * 1_048_000, id="every row of a spreadsheet"),
        CLEAN.replace("name,email", "Full Name , E-Mail").replace("\n", ",,\n,,\n\n"),
        CLEAN.replace("Bo Li", '"Bo\nLi"'),
        CLEAN.replace("Zoë", "Zoe\u0308\u200b"),
        "Class of 99\n\nTerm,Spring\n" + CLEAN,
        "Title\n" * 9 + CLEAN,
        f"```csv\n{CLEAN}```\n",
        "| name | email |\n|---|---|\n| Zoë Ash | z@example.org |\n| Bo Li | b@example.org |",
        'Last name,First name,Email\nAsh,Zoë,z@example.org\n"Li","Bo",b@example.org',
        "Name;Vorname;E-Mail-Adresse\nAsh;Zoë;z@example.org\nLi;Bo;b@example.org",
        "Prénom,Nom,Adresse de courriel\nZoë,Ash,z@example.org\nBo,Li,b@example.org",
        "Nombre,Apellido(s),Dirección de correo\nZoë,Ash,z@example.org\nBo,Li,b@example.org",
        CLEAN.replace("name,email", "姓名,邮箱"),
        CLEAN.replace("name,email", "What is your name?,Your email (at school)"),
    ],
)
def test_a_roster_as_a_spreadsheet_saves_it_reads_like_a_clean_one(saved):
    assert emails(saved) == BOTH


@pytest.mark.parametrize(
    "row",
    [
        "Total,2",
        "Average,",
        "Evening class:,",
        "Group B",
        "Exported on 2030-01-01",
        "name,email",
        ",-",
    ],
)
def test_a_row_that_is_no_person_is_left_out_and_named(row):
    roster = read(CLEAN.replace("Bo Li", f"{row}\nBo Li"))
    assert [each.user_name for each in roster.listings] == list(BOTH)
    assert [each.line for each in roster.reading.skipped] == [3]


def test_a_person_with_no_id_is_kept_and_pointed_out():
    roster = read("First name,Last name,ID number\nSum,Mean,77\nBo,Li,\n")
    assert [each.user_name for each in roster.listings] == ["Sum Mean", "Bo Li"]
    assert roster.reading.warnings[0].endswith("Check that they are people: Bo Li.")


def test_a_canvas_gradebook_gives_its_students_with_all_their_ids_and_columns():
    roster = read(CANVAS)
    first = roster.listings[0].person
    assert [each.person.login for each in roster.listings] == [
        "zash",
        "bli",
        "bli2",
        "inunez",
        "mohara",
    ]
    assert (first.name, first.student_id, first.canvas_id) == ("Ash, Zoë", "U10", "501")
    assert list(first.columns.values()) == ["Ash, Zoë", "501", "U10", "zash", "Morning", "", "71.5"]
    assert [each.line for each in roster.reading.skipped] == [2, 3, 9]
    assert roster.reading.accented == ["Ash, Zoë", "Núñez, Iker"]


def test_gradescope_tells_staff_from_students():
    roster = read("Name,SID,Email,Role\nBo Li,71,b@example.org,Student\nZoë Ash,,z@example.org,TA")
    assert [(each.person.student_id, each.person.staff) for each in roster.listings] == [
        ("71", False),
        ("", True),
    ]


def test_a_long_file_is_read_though_another_separator_would_leave_a_quote_open():
    rows = "".join(f"Student {n};s{n}@example.org\n" for n in range(6000))
    assert len(read(f'name;email;screen\nBo Li;b@example.org;wide, "27\n{rows}').listings) == 6001


def test_of_two_answers_to_a_form_the_later_counts():
    form = """Timestamp,Email Address,Your name,Team,Teammate's email
        1/2/2030 9:00,b@example.org,Bo,Red,z@example.org
        1/3/2030 9:00,B@example.org,Bo Li,Blue,z@example.org"""
    (only,) = read(form, team_column="team").listings
    assert (only.user_name, only.team, only.person.email) == ("Bo Li", "Blue", "b@example.org")
    assert 'the column "Team" may hold them' in read(form).reading.warnings[0]


def test_only_canvas_groups_make_teams_unasked():
    groups = "name,canvas_user_id,user_id,login_id,group_name\nBo Li,502,U11,bli,Red"
    (only,) = read(groups).listings
    assert (only.team, only.person.student_id, only.person.canvas_id) == ("Red", "U11", "502")
    assert read("Name,Group\nBo Li,A").listings[0].team is None


def test_ids_that_only_count_the_rows_identify_nobody():
    roster = read("ID,Name\n1,Bo Li\n2,Zoë Ash")
    assert [each.person.identifiers() for each in roster.listings] == [{}, {}]
    assert roster.reading.columns == ["ID (row number)", "Name"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Łucja Żak", "cp1250"),
        ("Zoë Núñez", "cp1252"),
        ("Ольга Орлова", "cp1251"),
        ("Ayşe Çağlar", "cp1254"),
        ("Renée Süß", "mac_roman"),
        ("王小明", "gb18030"),
    ],
)
def test_where_readings_differ_in_a_name_it_asks_and_offers_the_right_one(name, encoding):
    saved = f"Name;Email\r\n{name};a@example.org\r\nBo Li;b@example.org\r\n".encode(encoding)
    with pytest.raises(InputError, match=rf"{encoding} \(.*\): {name}"):
        read(saved)
    assert list(emails(saved, encoding=encoding)) == [name, "Bo Li"]


def test_where_they_differ_in_no_name_it_does_not_ask():
    assert list(emails("Name,Room\nBo Li,Café\n".encode("cp1252"))) == ["Bo Li"]


def test_a_workbook_is_read_from_its_sheet_of_students_with_its_numbers_as_written():
    first = [["Spring"], [], ["Name", "Student number"], ["Zoë Ash", 20300017]]
    saved = workbook(Notes=[["Do not share"]], Morning=first, Evening=[["Name"], ["Bo Li"]])

    roster = read(saved)

    assert [(each.line, each.person.student_id) for each in roster.listings] == [(4, "20300017")]
    assert "and not Evening" in roster.reading.warnings[0]
    assert roster.reading.warning_fields == {roster.reading.warnings[0]: "sheet"}
    assert list(emails(saved, sheet="evening")) == ["Bo Li"]


def test_a_small_workbook_cannot_take_all_the_memory():
    saved, buffer = workbook(One=[["Name"], ["Bo Li"]]), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'r="A2"', b'r="XFD1048576"'))
    with pytest.raises(InputError, match="too large"):
        read(buffer.getvalue())


def test_a_bare_list_needs_no_heading_and_a_table_can_be_given_its_column():
    assert (
        list(emails("ada\nbob\n")) == list(emails("1,ada\n2,bob\n", column="2")) == ["ada", "bob"]
    )
    assert "ada, is taken for a person" in read("ada\nbob\n").reading.warnings[0]
    assert list(emails("Class of 99\nName\nada\n")) == ["ada"]


def test_a_heading_in_an_unknown_language_is_never_taken_for_a_person():
    table = CLEAN.replace("name,email", "Jina,Barua pepe")
    assert emails(table, column="1") == emails(table, column="jina") == BOTH
    with pytest.raises(InputError, match="whether that is a heading"):
        read("Jina\nZoë Ash\nBo Li")
    assert list(emails("Jina\nZoë Ash\nBo Li", has_heading=True)) == list(BOTH)
    assert list(emails("Jina\nZoë Ash\nBo Li", has_heading=False)) == ["Jina", *BOTH]


@pytest.mark.parametrize(
    ("saved", "options", "cause"),
    [
        ("", {}, "no names"),
        ("name,email\n", {}, "no names"),
        ("1,ada\n2,bob", {}, "which column"),
        (CLEAN, {"team_column": "Team"}, "no column 'Team'. It begins: name, email"),
        (CLEAN, {"encoding": "klingon"}, "no encoding 'klingon'"),
        (CLEAN, {"encoding": "ascii"}, "not in the encoding ascii"),
        ("name\nAda\nADA", {}, "line 3 has ADA, as line 2"),
        (CLEAN + "Cy Orr,b@example.org", {}, "line 4 has the email b@example.org, as line 3"),
        ("name,email\nAsh, Zoë,z@example.org", {}, "more cells"),
        (CLEAN.replace("z@", '"z@'), {}, "line 2 has a quote that is never closed"),
        (CLEAN.replace("Zoë", '"Zoë').replace("Li", 'Li"'), {}, "Check its quotes"),
        ("name,id\nBo Li,2.03E+11", {}, "a spreadsheet has rounded"),
        ("name\nBo Li\0\n", {}, "is not text"),
        (b"PK\x03\x04", {}, "cannot be read as a workbook"),
        pytest.param("".join(f"u{n}\n" for n in range(20_001)), {}, "20,000 rows", id="long"),
        pytest.param(
            'name,email\n"Bo Li,b@example.org' + "\nAda; Countess,a@example.org" * 6000,
            {},
            "Look for a stray quote",
            id="quote in a long file",
        ),
        pytest.param("name\n" + "\n" * 9_000_000 + "ada", {}, "1,100,000 lines", id="blank"),
        pytest.param("name" + ",x" * 2000, {}, "2,000 columns", id="wide"),
        pytest.param("name" + ",x" * 999 + "\nu" * 2001, {}, "2,000,000 cells", id="many cells"),
        pytest.param("n" * (10 * 2**20 + 1), {}, "10 MB", id="large"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(saved, options, cause):
    with pytest.raises(InputError, match=cause):
        read(saved, **options)


@pytest.mark.parametrize("saved", ["2001", "0002001", "#2001", "2001.0", '"2,001"', "2 001"])
def test_an_id_is_the_same_however_a_spreadsheet_writes_its_number(saved):
    (only,) = read(f"Name,SID\nBo Li,{saved}").listings
    assert only.person.identifiers() == {"student_id": "2001"}


@pytest.mark.parametrize(
    ("identifier", "field"),
    [("b@example.org", "email"), ("Bo Li", "name"), ("U711", "student_id"), ("bli", "login")],
)
def test_github_classrooms_identifiers_are_told_by_their_looks(identifier, field):
    roster = read(f"```\nIDENTIFIER,GitHub username\n{identifier},heron\n```")
    assert roster.reading.fields == {field: "identifier"}
