"""What the headings of a roster mean, as course systems write them in widely used languages."""

import re
from collections.abc import Sequence
from functools import lru_cache

from referee.contest.person import without_accents

# The heading is among this many first rows.
TITLE_ROWS = 10

# A column of these names the users, even if the file has full names too.
USERNAMES = ("username", "user", "login", "loginid", "userid", "netid", "handle")
# By field. Where a file has several of one field's headings, the first here counts.
_HEADINGS = {
    "name": """name fullname student studentname displayname participant names students
        vollstandigername teilnehmer nom nomcomplet etudiant eleve nombre nombrecompleto estudiante
        alumno nome nomecompleto aluno studente naam volledigenaam namn navn nimi imieinazwisko
        nazwiskoiimie adsoyad adısoyadı фио 姓名 氏名 名前 이름 성명""",
    "first_name": """firstname first givenname givennames forename vorname prenom voornaam imie
        fornamn fornavn etunimi jmeno имя 名""",
    "last_name": """lastname last surname familyname nachname familienname nomdefamille apellido
        apellidos sobrenome apelido cognome achternaam nazwisko efternamn etternavn efternavn
        sukunimi prijmeni фамилия 姓""",
    "login": f"""sisloginid {" ".join(USERNAMES)} anmeldename benutzername nomdutilisateur
        nombredeusuario usuario nomeutente gebruikersnaam nazwauzytkownika логин""",
    "email": """email emailaddress mail studentemail universityemail schoolemail emailadresse
        adressedecourriel courriel adresseemail adressemail direcciondecorreo correo
        correoelectronico enderecodeemail indirizzoemail emailadres adresemail epost epostadress
        sahkoposti адресэлектроннойпочты 邮箱 电子邮件地址 メールアドレス 이메일""",
    "student_id": """sisuserid studentid studentidnumber studentnumber studentno idnumber sid
        orgdefinedid idnummer matrikelnummer numerodidentification numeroetudiant numerodeid
        matricula matricola studentnummer numerid nrindeksu 学号 学籍番号 학번 id""",
    "canvas_id": "canvasuserid",
    "role": "role roles",
}
# As a form asks for it.
_QUESTION = re.compile(r"^(what is |what's |please |enter )*your ")
# As Canvas and Moodle head the marks of an assignment.
_MARKS = re.compile(r"\((\d+|real|percentage|letter|feedback)\)$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """Strip a heading of its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", without_accents(heading))


_WORDS = {field: list(map(plain, words.split())) for field, words in _HEADINGS.items()}
_KNOWN = frozenset(word for words in _WORDS.values() for word in words)
# Canvas refuses a file without its Section. Moodle's worksheet goes by its Identifier, and
# Brightspace wants its column that ends each line.
_IDENTIFYING = (_KNOWN - set(_WORDS["role"])) | {
    "section", "integrationid", "rootaccount", "identifier", "endoflineindicator",
}  # fmt: skip


def count_known(cells: Sequence[str]) -> int:
    return sum(_heading_key(cell) in _KNOWN for cell in cells)


def holds_marks(heading: str) -> bool:
    return bool(_MARKS.search(heading))


def identifies(heading: str) -> bool:
    """Say whether a course system may need this column to know whose row it is."""
    return _heading_key(heading) in _IDENTIFYING


def find_fields(headings: Sequence[str]) -> dict[str, int]:
    """Find the column index of each field that the file has."""
    keys = list(map(_heading_key, headings))
    fields = {
        field: keys.index(word)
        for field, words in _WORDS.items()
        for word in reversed(words)
        if word in keys
    }
    # Canvas has an id of its own, and its list of groups calls the student's id a user id.
    if "id" in keys and {"sisloginid", "sisuserid"} & set(keys):
        fields["canvas_id"] = keys.index("id")
        if fields["student_id"] == fields["canvas_id"]:
            del fields["student_id"]
    if {"canvasuserid", "userid"} <= set(keys):
        fields["student_id"] = keys.index("userid")
    if {"canvasuserid", "groupname"} <= set(keys):
        fields["team"] = keys.index("groupname")
    return fields


def find_team_column(headings: Sequence[str]) -> str | None:
    """Find the heading of a column that may hold teams, if there is one."""
    return next((each for each in headings if _heading_key(each) in ("team", "teamname")), None)


def _heading_key(heading: str) -> str:
    """The same for "Email" and "What is your email (at school)?"."""
    if holds_marks(heading):
        return ""
    return plain(_QUESTION.sub("", re.sub(r"\([^()]*\)", "", heading[:200].lower()).strip()))
