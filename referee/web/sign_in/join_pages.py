"""Joining a course by an invitation."""

from fastapi import APIRouter, Request, Response

from referee.common.errors import ArenaError, Forbidden, InputError
from referee.contest.membership import fits_domain
from referee.service.local import LocalService
from referee.web.forms import PublicForm
from referee.web.render import course_link, never_stored, redirect, render
from referee.web.session import ServiceForVisitor
from referee.web.sign_in.cookies import require_safe_connection, with_session
from referee.web.site import site_of
from referee.web.throttle import network_of

router = APIRouter(include_in_schema=False)


@router.get("/join/{secret}")
def invitation(request: Request, service: ServiceForVisitor, secret: str) -> Response:
    return _page(request, service, secret, {})


@router.post("/join/{secret}")
def join(form: PublicForm, request: Request, service: ServiceForVisitor, secret: str) -> Response:
    site = site_of(request)
    site.limits.starts.count(network_of(request))
    try:
        require_safe_connection(request)
        joined = service.join(secret, form.text("name"), "By an invitation")
    except (InputError, Forbidden) as error:
        return _page(request, service, secret, form.fields, error)
    if not joined.session:
        return redirect(f"{course_link(joined.course)}?done=joined")
    request.state.caller = site.service.for_session(joined.session).caller
    page = never_stored(render(request, "sign_in/joined.html", joined=joined))
    return with_session(request, page, joined.session)


def _page(
    request: Request,
    service: LocalService,
    secret: str,
    fields: dict[str, str],
    problem: ArenaError | None = None,
) -> Response:
    with site_of(request).limits.trying(request, secret):
        terms = service.open_invitation(secret)
    if any(each.course.name == terms.course for each in service.caller.memberships):
        return redirect(course_link(terms.course))
    proof = service.caller.proof
    return render(
        request,
        "sign_in/join.html",
        problem,
        terms=terms,
        secret=secret,
        fields=fields,
        known_as=proof and (proof.email_key or proof.login_key),
        may_join=fits_domain(proof.email_key if proof else None, terms.domain),
    )
