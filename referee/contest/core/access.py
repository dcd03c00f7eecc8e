"""Who is calling, and the roles that an operation can ask of them."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

from referee.common.errors import ArenaError, Forbidden, Remedy, Unauthenticated
from referee.contest.membership import MAIN_COURSE, CourseRef, Membership, Proof, UserRole

ONLY_LOCAL = "That can only be done on a machine that has the arena's database."


class Role(Enum):
    """Who may call an operation. Each value is how the API's reference says it."""

    ANYONE = "anyone"
    SIGNED_IN = "anyone who is signed in"
    USER = "any user of the course"
    # These two operations call `require_owner` or `require_reader`, once they know whose it is.
    OWNER = "its owner, their team and organisers"
    READER = "its owner, their team, assistants and organisers"
    STAFF = "assistants and organisers"
    ORGANISER = "organisers"
    ORGANISER_OF_ALL = "an organiser of every course"
    LOCAL = "a command on a machine that has the database"


@dataclass(frozen=True)
class Caller:
    """Someone who calls an operation, as they stand in one course."""

    # These four are empty if they are not in that course.
    user_id: int | None = None
    name: str | None = None
    role: UserRole | None = None
    team_ids: frozenset[int] = frozenset()
    course: CourseRef = MAIN_COURSE
    # The tournament by which the course was found, so that it need not be looked up again.
    tournament: str | None = None
    # Their places in all courses.
    memberships: tuple[Membership, ...] = ()
    proof: Proof | None = None
    # The session, or the token of their own, that they came with.
    credential_id: int | None = None
    # Runs the command on a machine that has the database, and so needs no token.
    is_local: bool = False
    # Reads a page, and takes ratings that are seconds old rather than wait for a fit.
    may_lag: bool = False

    @property
    def organiser(self) -> bool:
        return self.role is UserRole.ORGANISER

    @property
    def is_staff(self) -> bool:
        return self.role in (UserRole.ASSISTANT, UserRole.ORGANISER)

    @property
    def is_in_course(self) -> bool:
        return self.role is not None

    @property
    def is_signed_in(self) -> bool:
        return self.is_in_course or bool(self.memberships)

    def within(self, course: CourseRef, tournament: str | None = None) -> Self:
        """Give the same caller, with the rights that they have in this course."""
        own = next((each for each in self.memberships if each.course.id == course.id), None)
        role = own.role if own else None
        return replace(
            self,
            user_id=own.user_id if own else None,
            name=own.name if own else None,
            role=UserRole.ORGANISER if self.is_local else role,
            team_ids=own.team_ids if own else frozenset(),
            course=course,
            tournament=tournament,
        )

    def courses_as(self, role: Role) -> list[CourseRef]:
        """List the caller's courses in which they have the role."""
        courses = (each.course for each in self.memberships)
        return [course for course in courses if not self.within(course).refusal(role)]

    def somewhere_as(self, role: Role) -> Self:
        """Give the caller in a course where they have the role, or else as they are."""
        courses = self.courses_as(role) if self.refusal(role) else []
        return self.within(courses[0]) if courses else self

    def owns(self, owner_id: int | None) -> bool:
        """Say whether the caller shares this owner's bots. A non-user has the ownerless ones."""
        return owner_id == self.user_id or owner_id in self.team_ids

    def may_manage(self, owner_id: int | None) -> bool:
        return self.organiser or (owner_id is not None and self.owns(owner_id))

    def may_read(self, owner_id: int | None) -> bool:
        """Say whether the caller may see this owner's attempts, logs and code."""
        return self.is_staff or self.may_manage(owner_id)

    def refusal(self, role: Role) -> ArenaError | None:
        """Say why the caller lacks the role, or give None if they have it."""
        if role is Role.ANYONE or (role is Role.SIGNED_IN and self.is_signed_in):
            return None
        if not self.is_signed_in:
            return Unauthenticated("You need to log in for that.")
        if role is Role.LOCAL and not self.is_local:
            return Forbidden(ONLY_LOCAL)
        if not self.is_in_course:
            return Forbidden(
                f"That is in the course {self.course.name}, and you are not.",
                Remedy.LIST_TOURNAMENTS,
            )
        if role is Role.STAFF and not self.is_staff:
            return Forbidden("Only an organiser or an assistant may do that.")
        if role in (Role.ORGANISER, Role.ORGANISER_OF_ALL) and not self.organiser:
            return Forbidden("Only an organiser may do that.")
        return None

    def require(self, role: Role) -> None:
        """Refuse a caller who lacks the role."""
        if error := self.refusal(role):
            raise error

    def require_somewhere(self, role: Role) -> None:
        """Refuse a caller who has the role in no course, before it is known which one is meant."""
        self.somewhere_as(role).require(role)

    def require_owner(self, bot: str, owner_id: int | None) -> None:
        self.require(Role.USER)
        if not self.may_manage(owner_id):
            raise not_yours(bot)

    def require_reader(self, bot: str, owner_id: int | None) -> None:
        if not self.is_staff:
            self.require_owner(bot, owner_id)


def not_yours(bot: str) -> Forbidden:
    return Forbidden(f"{bot} is not yours. Only its owner and the organiser may do that.")


def why_archived(course: CourseRef) -> Forbidden | None:
    """Say why a course takes no change, or give None if it is not archived."""
    if not course.archived:
        return None
    return Forbidden(
        f"The course {course.name} is archived. It can be read, and not changed.",
        Remedy.RESTORE_COURSE,
        course=course.name,
    )


ANONYMOUS = Caller()
# Whoever can open the database can do anything with it.
LOCAL_ORGANISER = Caller(role=UserRole.ORGANISER, is_local=True)
