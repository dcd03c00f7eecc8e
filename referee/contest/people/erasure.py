"""Erasing a person: their details and their code go, and their games stay under no name."""

import json

from sqlmodel import Session

from referee.common.errors import NeedsConfirmation, NotFound
from referee.common.text import name_key, plural, some_names
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena, clean_up_after
from referee.contest.core.lookup import find_user
from referee.contest.core.operations import operation
from referee.contest.people import removal
from referee.contest.people.redaction import Redactor
from referee.contest.people.reports import ErasedUser
from referee.contest.people.users import RENAMED
from referee.contest.person import Person
from referee.contest.store import bots, courses, credentials, erasing, tournaments, users
from referee.contest.store.tables import Bot, User
from referee.contest.tournaments import planning

NOBODY = "(erased)"
# A shorter id or login is too much like an ordinary number or word.
_TELLING_LENGTH = 4
# The fields of a stored outcome that can name anyone.
_FREE_TEXTS = ("name", "reason", "log", "note", "warnings")


@operation("POST", "/users/{user}/erase", who=Role.ORGANISER, changes=False)
def erase_user(
    arena: Arena, caller: Caller, user: str, confirm: bool = False, course: str | None = None
) -> ErasedUser:
    """Delete a person's details and code, in every course that the caller organises.

    Their games stay, under no name. A bot that they share with a team stays with the team, unless
    it is named after them.
    """
    with arena.database.write() if confirm else arena.database.read() as session:
        found = _find(session, caller.course.id, user)
        proof = credentials.proof_of(found)
        plans = []
        for each in credentials.users_with(session, proof) or [found]:
            there = caller.within(courses.by_id(session, each.course_id))
            if there.organiser and (each.id == found.id or each.course_id != found.course_id):
                removal.require_removable(session, there, each)
                plans.append(_Erasure(session, there, each))
        report = ErasedUser(
            courses=[plan.caller.course.name for plan in plans],
            bots_erased=sum(len(plan.bots) for plan in plans),
            passed_on=[name for plan in plans for name in plan.passed_on],
        )
        if not confirm:
            raise NeedsConfirmation(_what_is_lost(found.name, report))
        proofs = [credentials.proof_of(plan.user) for plan in plans]
        for plan in plans:
            plan.carry_out()
        for proof in proofs:
            erasing.forget_sign_ins(session, proof)
    clean_up_after(arena, caller)
    return report


def _find(session: Session, course_id: int, name: str) -> User:
    """Find a user, or else one who was removed under that name."""
    try:
        return find_user(session, course_id, name)
    except NotFound:
        for user in erasing.removed_users(session, course_id):
            if name_key(name) in map(name_key, (user.name, _plain_name(user))):
                return user
        raise


def _plain_name(user: User) -> str:
    return user.name.removesuffix(users.REMOVED_SUFFIX) if user.removed else user.name


class _Erasure:
    """The erasure of one user from one course."""

    def __init__(self, session: Session, caller: Caller, user: User) -> None:
        self.caller, self.user, self._session = caller, user, session
        self._others = [u for u in users.list_all(session, user.course_id) if u.id != user.id]
        terms = dict.fromkeys(self._terms(), NOBODY)
        names = [other.name for other in self._others]
        own_terms, owned = Redactor(terms, names), bots.owned_by(session, [user.id])
        has_team = removal.heir_of(session, user)
        self.bots = [b for b in owned if not has_team or own_terms.text(b.name) != b.name]
        self.passed_on = [bot.name for bot in owned if bot not in self.bots]
        renamed = {bot.name: _erased_name(bot) for bot in self.bots}
        self._redactor = Redactor(renamed | terms, [*names, *bots.names(session, user.course_id)])

    def _terms(self) -> set[str]:
        """Gather what tells who they are, with the names that they had before."""
        person = users.person_of(self.user) or Person()
        ids = (person.login, person.student_id, person.canvas_id)
        names = {self.user.name, _plain_name(self.user), *person.names}
        start, middle, _ = RENAMED.format(old="\n", new="\n").split("\n")
        for text in erasing.actions_starting(self._session, self.user.course_id, start):
            for name in list(names):
                if text.endswith(ending := f"{middle}{name}."):
                    names.add(text.removeprefix(start).removesuffix(ending))
        # Someone else may have taken over an earlier name.
        names -= {other.name for other in self._others}
        return {*names, person.email, *(each for each in ids if len(each) >= _TELLING_LENGTH)}

    def carry_out(self) -> None:
        session, user = self._session, self.user
        self._withdraw_where_due_to_play()
        for bot in self.bots:
            bot.name = bot.key = _erased_name(bot)
            bot.erased = True
            erasing.delete_code(session, bot)
        if not user.removed:
            removal.remove(session, user)
        user.name = NOBODY
        erasing.delete_details(session, user, kept_bots=self.passed_on)
        erasing.rewrite_texts(session, user.course_id, self._redactor.text)
        erasing.rewrite_outcomes(session, user.course_id, self._redact_outcome)
        erasing.rename_teams(session, user.course_id, self._redactor.text)
        for other in self._others:
            # A roster may have a column for each student's partner.
            if (person := users.person_of(other)) and person.columns:
                own = {other.name, *person.names, person.email, person.login, person.student_id}
                person.columns = {
                    heading: cell if cell in own else self._redactor.text(cell)
                    for heading, cell in person.columns.items()
                }
                other.sqlmodel_update(users.person_columns(person))
        record_action(session, self.caller, "Erased a user.")

    def _withdraw_where_due_to_play(self) -> None:
        """Leave an entry only in a closed tournament that has played all of its games."""
        session, ids = self._session, {bot.id for bot in self.bots}
        for tournament in tournaments.list_all(session, self.user.course_id):
            for entry in tournaments.entries(session, tournament):
                if entry.bot_id not in ids:
                    continue
                is_over = not planning.progress(session, tournament, entry.id).unplayed
                if not (tournament.closed and is_over):
                    tournaments.withdraw(session, tournament, entry.bot_id, bar=False)

    def _redact_outcome(self, text: str) -> str:
        outcome = json.loads(text)
        free = {key: outcome[key] for key in _FREE_TEXTS if key in outcome}
        redacted = self._redactor.values(free)
        return text if redacted == free else json.dumps(outcome | redacted)


def _erased_name(bot: Bot) -> str:
    return f"{bots.ERASED_PREFIX}{bot.id}"


def _what_is_lost(name: str, report: ErasedUser) -> str:
    text = (
        f"This erases {name} for good: their details, their marks, and the code and the name of "
        f"{plural(report.bots_erased, 'bot')}. Their games stay, under no name."
    )
    if len(report.courses) > 1:
        text += f" They are in the courses {some_names(report.courses)}."
    if report.passed_on:
        text += f" Their team keeps {some_names(report.passed_on)}, with its code."
    return text
