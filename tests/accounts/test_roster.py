import csv
import io

import pytest

from referee.accounts.roster import read_roster
from referee.errors import InputError

CLEAN = "name,email\nZoë Ash,z@example.org\nBo Li,b@example.org\n"


@pytest.fixture
def read(tmp_path):
    def read(content, column=None):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "roster.csv").write_bytes(data)
        return read_roster(tmp_path / "roster.csv", column).people

    return read


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("name,email", "Full Name , E-Mail").replace("\n", ",,\n,,\n\n"),
        CLEAN + "Total,2\n",
        CLEAN.replace("Bo Li", '"Bo\nLi"'),
        "Class of 99\n\n" + CLEAN,
        'Last name,First name,Email\nAsh,Zoë,z@example.org\n"Li","Bo",b@example.org',
    ],
)
def test_a_roster_as_a_spreadsheet_saves_it_reads_like_a_clean_one(read, saved):
    assert read(saved) == {"Zoë Ash": "z@example.org", "Bo Li": "b@example.org"}


def test_a_bare_list_needs_no_heading_and_a_table_can_be_given_its_column(read):
    assert list(read("ada\nbob\n")) == list(read("1,ada\n2,bob\n", "2")) == ["ada", "bob"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("", "no names"),
        ("1,ada\n2,bob", "which column"),
        ("name\nAda\nADA", "line 3 has ADA, as line 2"),
        ("name,email\n,a@example.org", "line 2.*1 to 64 characters"),
        ("name,email\nAsh, Zoë,z@example.org", "more cells"),
        (b"PK\x03\x04", "workbook"),
        pytest.param("".join(f"u{n}\n" for n in range(20_001)), "20,000 rows", id="long"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, saved, cause):
    with pytest.raises(InputError, match=cause):
        read(saved)


def test_importing_again_adds_only_the_new_and_stores_no_token(arena, tmp_path, home):
    (tmp_path / "roster.csv").write_text(CLEAN)
    first = arena("users", "import", "roster.csv").stdout
    (tmp_path / "roster.csv").write_text(CLEAN + "=1+1,c@example.org\n")
    second = arena("users", "import", "roster.csv").stdout

    rows = [row for output in (first, second) for row in csv.DictReader(io.StringIO(output))]
    assert [row["name"] for row in rows] == ["Zoë Ash", "Bo Li", "'=1+1"]
    stored = b"".join(path.read_bytes() for path in home.glob("arena.db*"))
    assert not any(row["token"].encode() in stored for row in rows)


def test_nobody_is_added_if_the_tokens_cannot_be_written(arena, tmp_path):
    (tmp_path / "roster.csv").write_text(CLEAN)
    arena("users", "import", "roster.csv", "--output", "missing/tokens.csv", status=2)
    assert arena.json("users", "list") == {"users": []}
