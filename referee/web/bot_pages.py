"""One bot: its page, and what its owner can read and do there."""

from fastapi import Response

from referee.common.errors import Forbidden
from referee.common.limits import DEFAULT_REVIEW_GAMES
from referee.contest.core.access import Role, not_yours
from referee.contest.results.reports import BotReport, GameFilter
from referee.contest.tournaments.reports import hidden_notice
from referee.play.bundle.bundle import zip_of
from referee.play.bundle.pack import read_stored_zip
from referee.play.bundle.user_mark import marked
from referee.web.forms import OrganisersForm, UsersForm
from referee.web.pages import GAMES_PER_PAGE
from referee.web.render import attachment, link, redirect, render
from referee.web.session import AnyVisit, OrganisersVisit, Visit, readers_router
from referee.web.site import site_of

_ATTEMPTS_SHOWN, _LOGS_PER_PAGE = 10, 5

router = readers_router()


@router.get("/t/{tournament}/bots/{name}")
def bot(
    visit: AnyVisit,
    name: str,
    version: int | None = None,
    against: str = "",
    lost: bool = False,
    faults: bool = False,
    after: str | None = None,
) -> Response:
    service = visit.service
    report = service.show_bot(visit.name, name)
    spec = name if version is None else f"{name}@{version}"
    wanted = GameFilter(spec, lost, faults, GAMES_PER_PAGE, after, against or None)
    user = report.owner if service.caller.is_staff else None
    has_attempts = report.yours and report.owner
    return render(
        visit.request,
        "bot.html",
        bot=report,
        attempts=service.list_submissions(visit.name, user, _ATTEMPTS_SHOWN)
        if has_attempts
        else None,
        games=None if report.withheld else service.list_games(visit.name, wanted),
        wanted=wanted,
        version=version,
    )


@router.get("/t/{tournament}/bots/{name}/logs")
def logs(visit: AnyVisit, name: str, after: int | None = None) -> Response:
    report = visit.service.logs(visit.name, name, _LOGS_PER_PAGE, after)
    return render(visit.request, "logs.html", logs=report)


@router.get("/t/{tournament}/bots/{name}/review")
def review(visit: AnyVisit, name: str) -> Response:
    report = _own_bot(visit, name)
    if report.withheld:
        raise Forbidden(hidden_notice(visit.name))
    version = next((each for each in report.versions if each.active), report.versions[-1])
    spec = f"{report.name}@{version.version}"
    if not version.games:
        return render(visit.request, "review.html", bot=report, version=version, review=None)
    found = site_of(visit.request).slow_reports.get(
        "review",
        (visit.tournament.id, spec),
        version.games,
        lambda: visit.service.review(visit.name, spec, DEFAULT_REVIEW_GAMES),
    )
    return render(visit.request, "review.html", bot=report, version=version, review=found)


@router.get("/t/{tournament}/bots/{name}/code.zip")
def code(visit: AnyVisit, name: str, version: int) -> Response:
    archive, _, owner = visit.service.source(f"{name}@{version}", visit.name)
    if visit.service.caller.is_staff and owner not in (None, visit.service.caller.name):
        archive = zip_of(marked(read_stored_zip(archive, name).files))
    return Response(archive, 200, attachment(f"{name}-{version}.zip"), "application/zip")


@router.post("/t/{tournament}/bots/{name}/rollback")
def roll_back(form: UsersForm, visit: AnyVisit, name: str) -> Response:
    version = form.number("version", int)
    report = visit.service.roll_back(visit.name, name if version is None else f"{name}@{version}")
    return redirect(link(visit.name, "bots", report.name, done="entered"))


@router.post("/t/{tournament}/bots/{name}/withdraw")
def withdraw(form: UsersForm, visit: AnyVisit, name: str) -> Response:
    report = _own_bot(visit, name)
    if not report.may_manage:
        raise not_yours(report.name)
    consequence = "Its games stay stored, and count again if it is entered again."
    if visit.service.caller.organiser and report.owner:
        owner = report.team or report.owner
        consequence = f"That bans {owner} here, until an organiser enters a bot for them."
    form.require_confirmation(f"This withdraws {report.name}. {consequence}")
    visit.service.withdraw(visit.name, report.name)
    return redirect(link(visit.name, "bots", report.name, done="withdrawn"))


@router.post("/t/{tournament}/bots/{name}/rematch")
def rematch(form: OrganisersForm, visit: OrganisersVisit, name: str) -> Response:
    report = visit.service.rematch(visit.name, name, form.confirmed)
    return redirect(link(visit.name, "bots", report.bot, done="rematch"))


def _own_bot(visit: Visit, name: str) -> BotReport:
    visit.service.caller.require(Role.USER)
    if not (report := visit.service.show_bot(visit.name, name)).yours:
        raise not_yours(report.name)
    return report
