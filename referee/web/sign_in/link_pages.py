"""Logging in by a mailed link."""

from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from referee.common.errors import Forbidden, InputError, NotFound, TooOften
from referee.common.text import clean_email
from referee.contest.membership import sign_in_key
from referee.contest.sign_in.reports import LINK_MINUTES
from referee.web.forms import PublicForm
from referee.web.render import never_stored, redirect, render
from referee.web.session import ServiceForVisitor
from referee.web.sign_in.cookies import (
    NextPage,
    invitation_in,
    own_address,
    require_safe_connection,
    with_session,
)
from referee.web.sign_in.login_pages import login_page
from referee.web.site import site_of
from referee.web.throttle import network_of

_MAIL = """\
To log in to Arena 99, open this link:

{link}

It works once, within {minutes} minutes. Do not pass it on.
If you did not ask for it, you need do nothing.
"""

router = APIRouter(include_in_schema=False)


@router.post("/link")
def ask_for_link(form: PublicForm, request: Request) -> Response:
    """Answer before the email is looked up, so that not even the time tells who is enrolled."""
    site, then = site_of(request), own_address(form.text("next"))
    if not (mailer := site.mailer):
        raise NotFound("This server sends no mail. Log in another way.")
    try:
        email = sign_in_key(clean_email(form.text("email"))) or ""
        site.limits.starts.count(network_of(request))
        site.limits.links_per_email.count(email)
    except (InputError, TooOften) as error:
        return login_page(request, then, error)

    def write() -> str | None:
        if not (secret := site.service.make_link(email, invitation_in(then))):
            return None
        query = "" if then == "/" else f"?{urlencode({'next': then})}"
        return _MAIL.format(link=f"{mailer.site_url}/link/{secret}{query}", minutes=LINK_MINUTES)

    mailer.send_later(email, "Your link to log in to Arena 99", write)
    return render(request, "sign_in/link_sent.html", email=email, minutes=LINK_MINUTES)


@router.get("/link/{secret}")
def open_link(
    request: Request, _: ServiceForVisitor, secret: str, then: NextPage = "/"
) -> Response:
    """Show a button. A mail scanner opens every link, but presses nothing."""
    site = site_of(request)
    try:
        with site.limits.trying(request, secret):
            email = site.service.look_at_link(secret)
    except Forbidden as error:
        return login_page(request, then, error)
    values = {"email": email, "secret": secret, "then": own_address(then)}
    return never_stored(render(request, "sign_in/link.html", **values))


@router.post("/link/{secret}")
def use_link(form: PublicForm, request: Request, secret: str) -> Response:
    site, then = site_of(request), own_address(form.text("next"))
    try:
        require_safe_connection(request)
        with site.limits.trying(request, secret):
            session = site.service.use_link(secret, "By a mailed link")
    except Forbidden as error:
        return login_page(request, then, error)
    return with_session(request, redirect(then), session)
