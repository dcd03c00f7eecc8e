"""A person's place in a course, and how they prove who they are.

A user is one person in one course. The same person in two courses is two users, who share an
email, a login or a token. Whoever proves one of those is each of the users that have it.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

from referee.common.settings import DEFAULT_COURSE


class UserRole(StrEnum):
    """What a user is in their course, from the fewest rights to the most. The names are public."""

    STUDENT = auto()
    ASSISTANT = auto()
    ORGANISER = auto()

    @property
    def with_article(self) -> str:
        return f"a {self}" if self is UserRole.STUDENT else f"an {self}"


@dataclass(frozen=True)
class CourseRef:
    """As much of a course as a check of access needs."""

    id: int
    name: str
    archived: bool = False


# Every arena has it from the start.
MAIN_COURSE = CourseRef(1, DEFAULT_COURSE)


@dataclass(frozen=True)
class Membership:
    course: CourseRef
    user_id: int
    name: str
    role: UserRole
    # The ids of the user's team, who share their bots.
    team_ids: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Proof:
    """What someone showed to sign in: an organiser's token, or an email or a login of theirs."""

    token_hash: str | None = None
    email_key: str | None = None
    login_key: str | None = None


def sign_in_key(text: str) -> str | None:
    """Put an email or a login in the form in which sign-ins compare it. An empty one gives None.

    Only ASCII is put in lower case. Unicode's rules would make two different mailboxes equal.
    """
    return text.strip().encode(errors="replace").lower().decode() or None


def fits_domain(email: str | None, domain: str | None) -> bool:
    """Say whether an email is at the domain, or at one within it. With no domain, any will do."""
    return not domain or f".{(email or '').rpartition('@')[2]}".endswith(f".{domain}")
