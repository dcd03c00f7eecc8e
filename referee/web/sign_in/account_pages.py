"""A visitor's own account: their tokens, their sessions, their mail, and `arena login`."""

from fastapi import APIRouter, Request, Response

from referee.common.errors import InputError, TooOften
from referee.contest.core.access import Role
from referee.web.forms import UsersForm
from referee.web.render import never_stored, redirect, render
from referee.web.session import ServiceForVisitor
from referee.web.site import site_of

router = APIRouter(include_in_schema=False)


@router.get("/account")
def account(request: Request, service: ServiceForVisitor) -> Response:
    return render(request, "sign_in/account.html", account=service.show_account(), made=None)


@router.post("/account/tokens")
def make_token(form: UsersForm, request: Request, service: ServiceForVisitor) -> Response:
    made = service.make_token(form.text("label"))
    page = render(request, "sign_in/account.html", account=service.show_account(), made=made)
    return never_stored(page)


@router.post("/account/credentials/{id}/revoke")
def revoke(_: UsersForm, service: ServiceForVisitor, id: int) -> Response:
    service.revoke_credential(id)
    return redirect("/account?done=revoked")


@router.post("/account/mail")
def set_mail(form: UsersForm, service: ServiceForVisitor) -> Response:
    service.set_mail(form.flag("announcements"), form.flag("rejections"))
    return redirect("/account?done=saved")


@router.get("/confirm")
def ask_for_code(request: Request, service: ServiceForVisitor) -> Response:
    """The code is typed, and is in no link, since a stranger could send a link to their own."""
    service.caller.require(Role.SIGNED_IN)
    return render(request, "sign_in/code.html")


@router.post("/confirm")
def confirm(form: UsersForm, request: Request, service: ServiceForVisitor) -> Response:
    try:
        site_of(request).limits.codes_per_person.count(service.caller.user_id)
        service.confirm_login(form.text("code"))
    except (InputError, TooOften) as error:
        return render(request, "sign_in/code.html", error)
    return redirect("/account?done=confirmed")
