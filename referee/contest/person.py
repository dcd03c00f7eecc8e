"""What a roster says of a person, and finding someone by any of it."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Generic, TypeVar

from pydantic import BaseModel, Field

from referee.common.text import name_key
from referee.contest.membership import sign_in_key

T = TypeVar("T")

IDENTIFIERS = {"login": "login", "email": "email", "student_id": "id", "canvas_id": "Canvas id"}
# As a spreadsheet may save 2001: 2,001 or 2001.0.
_FORMATTED_NUMBER = re.compile(r"(?P<whole>\d{1,3}([ ,.]\d{3})+|\d+)([.,]00?)?")


class Person(BaseModel):
    """What a roster says of one person, as public JSON. What it does not give is empty."""

    name: str = ""
    official_name: str = Field(default="", description="If a roster has preferred names too.")
    login: str = ""
    email: str = ""
    student_id: str = ""
    canvas_id: str = ""
    staff: bool | None = Field(default=None, description="Whether their role is a teaching one.")
    columns: dict[str, str] = Field(default_factory=dict, description="Their row, by heading.")

    @property
    def names(self) -> list[str]:
        return [name for name in dict.fromkeys((self.name, self.official_name)) if name]

    def sign_in_keys(self) -> dict[str, str | None]:
        """Give the keys by which they can sign in. A login may be the only email in a roster."""
        email = self.email or (self.login if "@" in self.login else "")
        return {"email_key": sign_in_key(email), "login_key": sign_in_key(self.login)}

    def identifiers(self) -> dict[str, str]:
        """Give the person's login, email and ids by field, in the form used to compare them."""
        values = {field: getattr(self, field) for field in IDENTIFIERS}
        return {field: identifier_key(value) for field, value in values.items() if value}

    def updated_by(self, newer: "Person") -> "Person":
        """Merge in a newer row. What it leaves empty, or only respells, stays as it was."""
        old = self.identifiers()
        changed = [field for field, key in newer.identifiers().items() if old.get(field) != key]
        # A roster with no preferred names does not take one away.
        kept = [self.name] if newer.official_name else self.names
        if newer.name and full_name_key(newer.name) not in map(full_name_key, kept):
            changed.append("name")
        if newer.official_name:
            changed.append("official_name")
        if newer.staff is not None:
            changed.append("staff")
        given = {field: getattr(newer, field) for field in changed}
        return self.model_copy(update=given | {"columns": self.columns | newer.columns})


class Directory(Generic[T]):
    """An index for finding users of any type, each given with their name and roster details."""

    def __init__(self, users: Iterable[tuple[T, str, Person | None]]) -> None:
        self._by_identifier: dict[str, list[T]] = {}
        self._by_name: dict[tuple[str, ...], list[T]] = {}
        for user, name, person in users:
            for key in set(person.identifiers().values()) if person else ():
                self._by_identifier.setdefault(key, []).append(user)
            for words in set(map(name_words, [name, *(person.names if person else ())])) - {()}:
                self._by_name.setdefault(words, []).append(user)

    def with_identifier(self, text: str) -> list[T]:
        return self._by_identifier.get(identifier_key(text), [])

    def with_name(self, text: str) -> list[T]:
        return self._by_name.get(name_words(text), [])

    def find(self, text: str) -> list[T]:
        return self.with_identifier(text) or self.with_name(text)


def identifier_key(text: str) -> str:
    """Normalise an id for comparing. It loses a leading #, and a number is written plainly."""
    key = name_key(text).removeprefix("#")
    if number := _FORMATTED_NUMBER.fullmatch(key):
        key = re.sub(r"\D", "", number["whole"])
    return key.lstrip("0") or key if key.isdecimal() else key


def name_words(name: str) -> tuple[str, ...]:
    """Split a name into sorted plain words, the same for "O'Neil, Zoë" and "Zoe ONeil"."""
    return tuple(sorted(re.findall(r"[^\W_]+", without_accents(re.sub("['’]", "", name)))))


def without_accents(text: str) -> str:
    """Strip a text of its accents, and put it in lower case."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return re.sub(r"[\u0300-\u036f]", "", decomposed)


def full_name_key(name: str) -> str:
    """Make a key that is the same for "Chen, Wei" and "Wei Chen", and not for "Chen Wei"."""
    last, _, first = name.partition(",")
    return name_key(f"{first} {last}")
