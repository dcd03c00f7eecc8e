"""What the headings of a roster mean, as course systems write them in widely used languages."""

import re
from collections.abc import Sequence
from functools import lru_cache

from referee.contest.course_systems.known import assignment_in, respelled, systems_with
from referee.contest.person import without_accents

# The heading is among this many first rows.
TITLE_ROWS = 10
_MAX_HEADING = 200

# A column of these names the users, even if the file has full names too.
USERNAMES = ("username", "user", "login", "loginid", "userid", "netid", "handle")
# By field. Where a file has several of one field's headings, the first here counts.
_HEADINGS = {
    "name": """name fullname student studentname displayname participant names students
        vollstandigername teilnehmer nom nomcomplet etudiant eleve nombre nombrecompleto estudiante
        alumno nome nomecompleto aluno studente naam volledigenaam namn navn nimi imieinazwisko
        nazwiskoiimie adsoyad adısoyadı фио 姓名 氏名 名前 이름 성명""",
    "first_name": """firstname first givenname givennames forename forenames fname vorname prenom
        voornaam imie fornamn fornavn etunimi jmeno имя 名""",
    "preferred_name": """preferredfirstname preferredname preferredgivenname preferredfullname
        preffirstname prefname chosenfirstname chosenname livedname knownas goesby rufname
        prenomusuel roepnaam""",
    "last_name": """lastname last surname familyname lname nachname familienname nomdefamille
        apellido apellidos sobrenome apelido cognome achternaam nazwisko efternamn etternavn
        efternavn sukunimi prijmeni фамилия 姓""",
    "login": f"""sisloginid {" ".join(USERNAMES)} anmeldename benutzername nomdutilisateur
        nombredeusuario usuario nomeutente gebruikersnaam nazwauzytkownika логин""",
    "email": """email emailaddress emailaddr emailid mail emailadresse
        adressedecourriel courriel adresseemail adressemail direcciondecorreo correo
        correoelectronico enderecodeemail indirizzoemail emailadres adresemail epost epostadress
        sahkoposti адресэлектроннойпочты 邮箱 电子邮件地址 メールアドレス 이메일""",
    "student_id": """sisuserid studentid studentidnumber studentnumber studentno idnumber sid
        emplid universityid campusid registrationnumber rollnumber rollno
        orgdefinedid idnummer matrikelnummer numerodidentification numeroetudiant numerodeid
        matricula matricola studentnummer numerid nrindeksu 学号 学籍番号 학번 id""",
    "role": "role roles",
}
# As a form asks for it.
_QUESTION = re.compile(r"^(what is |what's |please |enter )*your ")
# Words that a registrar adds to a heading, as in FAMILY_NAME_OF_STUDENT.
_FILLERS = set(
    """of the s student students stu pupil learner candidate participant legal official primary
    registered""".split()  # noqa: SIM905
)
# "Campus email" is an email, but "Campus name" is not a student's.
_FILLERS_OF_EMAILS = {"campus", "college", "institutional", "preferred", "school", "university"}
_SYNONYMS = {
    "firstname": {"first", "given", "forename"},
    "lastname": {"last", "family", "surname"},
}


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """Strip a heading of its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", without_accents(heading))


_WORDS = {field: list(map(plain, words.split())) for field, words in _HEADINGS.items()}
_KNOWN = frozenset(word for words in _WORDS.values() for word in words)
_IDENTIFYING = (_KNOWN - set(_WORDS["role"])) | {"section", "identifier"}


def count_known(cells: Sequence[str]) -> int:
    """Count the cells that are known headings. A course system's own count as two at least."""
    count = sum(_heading_key(cell) in _KNOWN for cell in cells)
    return 2 if count < 2 <= len(cells) and systems_with(respelled(cells)) else count


def identifies(heading: str) -> bool:
    """Say whether a course system may need this column to know whose row it is."""
    return _heading_key(heading) in _IDENTIFYING


def find_fields(headings: Sequence[str]) -> dict[str, int]:
    """Find the column index of each field that the file has."""
    keys = list(map(_heading_key, headings))
    # A heading that has to be shortened counts only if there is none that is known as it stands.
    exact = [
        key if key == plain(heading) else "" for key, heading in zip(keys, headings, strict=True)
    ]
    return {
        field: each.index(word)
        for field, words in _WORDS.items()
        for each in (keys, exact)
        for word in reversed(words)
        if word in each
    }


def find_team_column(headings: Sequence[str]) -> str | None:
    """Find the heading of a column that may hold teams, if there is one."""
    return next((each for each in headings if _heading_key(each) in ("team", "teamname")), None)


@lru_cache(maxsize=4096)
def _heading_key(heading: str) -> str:
    """The same for "Email", "STUDENT_EMAIL" and "What is your email (at school)?"."""
    if len(heading) > _MAX_HEADING or assignment_in(heading) is not None:
        return ""
    text = re.sub(r"\([^()]*\)", "", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)).lower()
    text = _QUESTION.sub("", text.strip())
    if plain(text) in _KNOWN:
        return plain(text)
    words = [word for word in re.findall(r"[^\W_]+", text) if word not in _FILLERS]
    if (key := plain("".join(words))) in _KNOWN:
        return key
    key = plain("".join(word for word in words if word not in _FILLERS_OF_EMAILS))
    if key in _WORDS["email"]:
        return key
    return _part_of_name(words) if "/" in text else plain(text)


def _part_of_name(words: Sequence[str]) -> str:
    """Read a heading with two words for one thing, such as "Preferred/First Name"."""
    others = set(words) - {"name", "names", "preferred"}
    for key, synonyms in _SYNONYMS.items():
        if others and others <= synonyms:
            return key
    return plain("".join(words))
