"""What a course's staff do to one user in the console."""

from fastapi import APIRouter, Response

from referee.common.errors import InputError
from referee.contest.person import Person
from referee.web.console_pages import find_member
from referee.web.forms import Form, OrganisersForm, StaffForm
from referee.web.render import link, redirect
from referee.web.roster_forms import role_in, tokens_page
from referee.web.session import OrganisersVisit, StaffVisit, Visit

router = APIRouter(include_in_schema=False)


@router.post("/t/{tournament}/console/users/{user}/token")
def reissue(form: OrganisersForm, visit: OrganisersVisit, user: str) -> Response:
    form.require_confirmation(
        f"This gives {user} a new token. The old one stops working, and they are logged out."
    )
    token = visit.service.reissue_token(user)
    return tokens_page(visit, {token.name: token.token})


@router.post("/t/{tournament}/console/users/{user}/revoke")
def revoke(form: OrganisersForm, visit: OrganisersVisit, user: str) -> Response:
    _require_someone_else(visit, user)
    form.require_confirmation(f"This shuts {user} out, however they log in. Their bots stay.")
    visit.service.revoke_token(user)
    return _saved(visit, user)


@router.post("/t/{tournament}/console/users/{user}/extension")
def extend(form: StaffForm, visit: StaffVisit, user: str) -> Response:
    if not (deadline := form.deadline()):
        raise InputError("Give the time at which the extension ends.")
    current = find_member(visit, user).extension or visit.tournament.deadline
    if _was_edited(form, "deadline", current.isoformat() if current else ""):
        visit.service.set_deadline(visit.name, deadline, user)
    return _saved(visit, user)


@router.post("/t/{tournament}/console/users/{user}/team")
def change_team(form: OrganisersForm, visit: OrganisersVisit, user: str) -> Response:
    """Set a user's team, or clear it if empty. `correct` does it in this closed tournament too."""
    member, corrected = find_member(visit, user), visit.name if form.flag("correct") else None
    team, current = form.text("team"), (member.team if corrected else member.user.team) or ""
    if _was_edited(form, "team", current):
        visit.service.change_team(team or current, [user], leave=not team, tournament=corrected)
    return _saved(visit, user)


@router.post("/t/{tournament}/console/users/{user}/rename")
def rename(form: OrganisersForm, visit: OrganisersVisit, user: str) -> Response:
    # The address has the name that the page showed, so this fails if a colleague has changed it.
    find_member(visit, user)
    return _saved(visit, visit.service.rename_user(user, form.text("name")).name)


@router.post("/t/{tournament}/console/users/{user}/details")
def edit(form: OrganisersForm, visit: OrganisersVisit, user: str) -> Response:
    found = find_member(visit, user).user
    person = found.person or Person()
    edits = form.edits({"role": found.role, "email": person.email, "login": person.login})
    edits.require_no_clash()
    if "role" in edits.edited:
        _require_someone_else(visit, user)
    visit.service.edit_user(
        user,
        role=role_in(form) if "role" in edits.edited else None,
        email=form.text("email") if "email" in edits.edited else None,
        login=form.text("login") if "login" in edits.edited else None,
    )
    return _saved(visit, user)


def _was_edited(form: Form, field: str, current: str) -> bool:
    edits = form.edits({field: current})
    edits.require_no_clash()
    return bool(edits.edited)


@router.post("/t/{tournament}/console/users/{user}/remove")
def remove(form: OrganisersForm, visit: OrganisersVisit, user: str) -> Response:
    _require_someone_else(visit, user)
    visit.service.remove_user(user, form.confirmed)
    return redirect(link(visit.name, "console", done="removed"))


@router.post("/t/{tournament}/console/users/{user}/erase")
def erase(form: OrganisersForm, visit: OrganisersVisit, user: str) -> Response:
    _require_someone_else(visit, user)
    visit.service.erase_user(user, form.confirmed)
    return redirect(link(visit.name, "console", done="erased"))


def _require_someone_else(visit: Visit, user: str) -> None:
    if user == visit.service.caller.name:
        raise InputError("That would lock you out. Ask another organiser to do it.")


def _saved(visit: Visit, user: str) -> Response:
    return redirect(link(visit.name, "console", "users", user, done="saved"))
