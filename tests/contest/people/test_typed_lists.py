"""Lists of people as they are typed or pasted, and as registrars head them."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.common.errors import InputError
from referee.contest.people.roster import read_roster
from referee.contest.person import name_words
from tests.support.rosters import enrol, roster_file, user_names

BOTH = [(("ash", "zoe"), "z@example.org"), (("bo", "li"), "b@example.org")]


def people(text, **options):
    listings = read_roster(roster_file(text, **options)).listings
    return [(name_words(each.user_name), each.person.email) for each in listings]


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Ash <z@example.org>\nBo Li <b@example.org>\n",
        'To: "Ash, Zoë" <z@example.org>, "Li, Bo" <b@example.org>',
        "Ash, Zoë <z@example.org>; Li, Bo <b@example.org>;",
        "To: Zoë Ash <z@example.org>, Bo Li\r\n <b@example.org>",
        "Students\n\n1. Zoë Ash (z@example.org)\n2. Bo Li (b@example.org)",
        "Name <Email>\n- Zoë Ash - z@example.org\n- Bo Li: b@example.org",
        "z@example.org (Zoë Ash)\nb@example.org (Bo Li)",
        "'Zoë Ash' [mailto:z@example.org]\nBo Li <b@example.org>",
        "Student,Section\nZoë Ash <z@example.org>,A\nBo Li <b@example.org>,B",
        "Section,Email\nA,Zoë Ash <z@example.org>\nB,Bo Li <b@example.org>",
        "FAMILY_NAME_OF_STUDENT,GIVEN_NAME_OF_STUDENT,STUDENT_EMAIL\n"
        "Ash,Zoë,z@example.org\nLi,Bo,b@example.org",
        "StudentLastName,StudentFirstName,Campus Name,Campus Email,Parent Email\n"
        "Ash,Zoë,North,z@example.org,p@example.org\nLi,Bo,North,b@example.org,p@example.org",
        "Course Name,Family name / Surname,Preferred/First Name,MI,E-mail\n"
        "AI,Ash,Zoë,T,z@example.org\nAI,Li,Bo,,b@example.org",
        "Legal First Name,Preferred Name,Last Name,Email\n"
        "Zoë,,Ash,z@example.org\nRobert,Bo,Li,b@example.org",
        'Name,Preferred Name,Email\nZo Ash,Zoë Ash,z@example.org\n"Li, Robert",Bo,b@example.org',
    ],
)
def test_names_and_emails_are_read_as_people_write_them(text):
    assert people(text) == BOTH


def test_a_list_of_addresses_may_be_said_to_have_no_heading():
    assert people("Zoë Ash <z@example.org>\nBo Li <b@example.org>", has_heading=False) == BOTH


@pytest.mark.parametrize(
    "text",
    [
        "Ash, Zoë\nLi, Bo\n",
        "Name (last, first)\nAsh, Zoë\nLi, Bo",
        "Surname, First name\nAsh, Zoë\nLi, Bo",
        "• ASH, Zoë\n• LI, Bo",
        "1) Zoë Ash\n2) Bo Li",
    ],
)
def test_a_line_is_one_name_even_with_its_surname_first(text):
    assert people(text) == [(words, "") for words, _ in BOTH]


def test_addresses_alone_may_share_a_line():
    emails = [email for _, email in people("z@example.org, b@example.org; c@example.org")]
    assert emails == ["z@example.org", "b@example.org", "c@example.org"]


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Ash, Bo Li\nCy Orr, Pim Vos",
        "z@example.org,zoe@example.net\nb@example.org,bo@example.net",
        "Zoë, 710\nBo, 711",
        "Zoë, Owls\nBo, Owls\nCy, Owls",
        "Owls,Zoë Ash <z@example.org>\nLarks,Bo Li <b@example.org>",
    ],
)
def test_lines_that_may_hold_more_than_a_name_are_not_guessed_at(text):
    with pytest.raises(InputError, match="which column holds the names"):
        people(text)


def test_someone_is_called_by_their_preferred_name_and_found_by_both(local):
    enrol(local, "First Name,Preferred First Name,Last Name,Email\nRobert,Bo,Li,b@example.org")
    report, _ = enrol(local, 'Name,Email\n"Li, Robert",b@example.org')
    assert (report.added, user_names(local)) == ([], ["Bo Li"])
    assert local.change_team("Owls", ["Robert Li"]).members == ["Bo Li"]

    enrol(local, "First Name,Preferred First Name,Last Name,Email\nRobert,,Li,b@example.org")
    assert user_names(local) == ["Robert Li"]


def test_ids_that_were_stored_with_brightspaces_sign_still_match(local):
    enrol(local, "Student ID,Name\n#0710,Zoë Ash")
    report, _ = enrol(local, "OrgDefinedId,Last Name,First Name\n#0710,Ash-Li,Zoë")
    assert (report.added, user_names(local)) == ([], ["Zoë Ash-Li"])


FIRSTS = ["Bo", "Zoë", "Anna-Lee", "Jean Luc", "Ольга", "D'Arcy", "J. R.", "Łucja"]
LASTS = ["Li", "O'Hara", "de Vos", "Núñez", "van der Berg", "Ash-Orr", "Орлова"]
NAMES = st.lists(
    st.tuples(st.sampled_from(FIRSTS), st.sampled_from(LASTS)), min_size=1, max_size=6, unique=True
)


@given(
    names=NAMES,
    form=st.sampled_from(
        ["{0} {1} <{2}>", '"{1}, {0}" <{2}>', "{1}, {0} <{2}>", "{0} {1} ({2})", "{0} {1} {2}"]
    ),
    between=st.sampled_from(["\n", "\r\n", ", ", "; ", ",\n ", ";\n\n"]),
)
def test_a_list_of_addresses_gives_back_each_name_with_its_email(names, form, between):
    listed = [(first, last, f"o'{n}+x@example.org") for n, (first, last) in enumerate(names)]
    text = between.join(form.format(*each) for each in listed)
    assert people(text) == [(name_words(f"{first} {last}"), email) for first, last, email in listed]


@given(names=NAMES)
def test_a_list_with_surnames_first_is_never_misread(names):
    with suppress(InputError):
        found = people("\n".join(f"{last}, {first}" for first, last in names))
        assert found == [(name_words(f"{first} {last}"), "") for first, last in names]
