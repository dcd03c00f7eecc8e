"""Adding people in the console: by a roster, one by one, or by an invitation."""

import base64
from collections.abc import Mapping, Sequence
from typing import Annotated

from fastapi import APIRouter, Depends, Response

from referee.common.errors import InputError
from referee.common.limits import MAX_REQUEST_SIZE
from referee.common.text import plural, printable
from referee.contest.core.access import Role
from referee.contest.membership import UserRole
from referee.contest.people.import_text import describe_import, token_rows, tokens_csv
from referee.contest.people.reports import RosterReport
from referee.contest.people.roster_file import MAX_SIZE, RosterFile, check_size
from referee.contest.person import Person
from referee.service.user_import import import_users
from referee.web.address import site_address
from referee.web.forms import Form, OrganisersForm, form_of_size
from referee.web.render import link, never_stored, redirect, render
from referee.web.session import OrganisersVisit, Visit

RosterForm = Annotated[Form, Depends(form_of_size(MAX_REQUEST_SIZE, Role.ORGANISER))]

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/console/roster")
def roster(visit: OrganisersVisit) -> Response:
    return render(visit.request, "console/roster.html", fields={})


@router.post("/t/{tournament}/console/roster")
def import_roster(form: RosterForm, visit: OrganisersVisit) -> Response:
    """Preview a roster or, once that is confirmed, import it and show the new tokens.

    The preview's form holds the file, so that the server keeps nothing meanwhile.
    """
    file, tokens = _roster_in(form), dict[str, str]()
    try:
        if form.confirmed:
            report = import_users(visit.service, file, lambda _, new: tokens.update(new))
            return tokens_page(visit, tokens, describe_import(report))
        return _preview(visit, form, file, visit.service.import_roster(file))
    except InputError as error:
        return _preview(visit, form, file, None, error)


def _roster_in(form: Form) -> RosterFile:
    if upload := form.file("file"):
        filename, data = upload.filename or "", upload.file.read(MAX_SIZE + 1)
    elif "data" in form.fields:
        try:
            filename, data = form.text("filename"), base64.b64decode(form.text("data"))
        except ValueError:
            raise InputError("The roster was damaged on its way. Choose it again.") from None
    else:
        raise InputError("Choose the roster's file.")
    check_size(data, filename := printable(filename[:200]))
    return RosterFile(
        data=data,
        filename=filename,
        column=form.text("column") or None,
        team_column=form.text("team_column") or None,
        encoding=form.text("encoding") or None,
        sheet=form.text("sheet") or None,
        has_heading={"yes": True, "no": False}.get(form.text("has_heading")),
    )


def _preview(
    visit: Visit,
    form: Form,
    file: RosterFile,
    report: RosterReport | None,
    error: InputError | None = None,
) -> Response:
    return render(
        visit.request,
        "console/preview.html",
        error,
        fields=form.fields,
        filename=file.filename,
        data=base64.b64encode(file.data).decode(),
        report=report,
        lines=describe_import(report) if report else [],
    )


@router.post("/t/{tournament}/console/users")
def add_user(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    role, email = role_in(form), form.text("email") or None
    token = visit.service.add_user(form.text("name"), role=role, email=email)
    return tokens_page(visit, {token.name: token.token})


def role_in(form: Form) -> UserRole:
    try:
        return UserRole(form.text("role") or UserRole.STUDENT)
    except ValueError:
        raise InputError(f"A role is one of {', '.join(UserRole)}.", field="role") from None


@router.post("/t/{tournament}/console/invitations")
def invite(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    try:
        made = visit.service.invite(form.text("domain") or None, form.deadline())
    except InputError as error:
        return render(visit.request, "console/roster.html", error, fields=form.fields)
    address = site_address(visit.request) + made.path
    return never_stored(
        render(visit.request, "console/invitation.html", made=made, address=address)
    )


@router.post("/t/{tournament}/console/invitations/end")
def end_invitations(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    form.require_confirmation("This stops every invitation from working. Those who joined stay.")
    visit.service.end_invitations()
    return redirect(link(visit.name, "console", "roster", done="ended"))


@router.post("/t/{tournament}/console/tokens")
def reissue_unused(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    """Reissue the tokens of students who never tried, if their file is lost. Skip revoked ones."""
    users = [m.user for m in visit.service.class_list(visit.name) if m.status == "never tried"]
    names = [user.name for user in users if user.is_student and not user.revoked]
    form.require_confirmation(
        f"This gives new tokens to the {plural(len(names), 'student')} who have never tried to "
        f"enter {visit.name}. Any that you have sent them stop working."
    )
    return tokens_page(visit, {name: visit.service.reissue_token(name).token for name in names})


def tokens_page(visit: Visit, tokens: Mapping[str, str], lines: Sequence[str] = ()) -> Response:
    """Show new tokens. They are not stored, so the file to download is part of the page."""
    people = {user.name: user.person or Person() for user in visit.service.list_users(None).users}
    rows = token_rows(((name, people[name].email, people[name].login) for name in tokens), tokens)
    file = base64.b64encode(tokens_csv(rows).encode("utf-8-sig")).decode()
    page = render(visit.request, "console/tokens.html", rows=rows, file=file, lines=lines)
    return never_stored(page)
