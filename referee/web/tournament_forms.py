"""Creating a tournament in the console, and changing it."""

from typing import Any

from fastapi import APIRouter, Request, Response

from arena_sdk._rulefile import PRESETS, load_rules, rules_json
from referee.common.errors import ArenaError, InputError
from referee.contest.core.access import Role
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from referee.contest.tournaments.reports import Outline, closing_notice
from referee.service.local import LocalService
from referee.web.forms import Form, OrganisersForm
from referee.web.render import link, redirect, render
from referee.web.session import OrganisersVisit, ServiceForVisitor, Visit, enter_course

_SUGGESTED = {"precision": "20", "house_bots": "on"}

router = APIRouter(include_in_schema=False)


@router.get("/new")
def new(request: Request, service: ServiceForVisitor, course: str = "") -> Response:
    return _new_page(request, _as_organiser(request, service, course), _SUGGESTED)


@router.post("/new")
def create(form: OrganisersForm, request: Request, service: ServiceForVisitor) -> Response:
    service = _as_organiser(request, service, form.text("course"))
    try:
        report = service.create_tournament(_options_in(form, service.caller.course.name))
    except InputError as error:
        return _new_page(request, service, form.fields, error)
    return redirect(link(report.name, "console", "settings", done="created"))


def _as_organiser(request: Request, service: LocalService, course: str) -> LocalService:
    """Enter the course that is named, or else one that the visitor organises."""
    service.caller.require_somewhere(Role.ORGANISER)
    usual = service.caller.somewhere_as(Role.ORGANISER).course.name
    service = enter_course(request, service, course or usual)
    service.caller.require(Role.ORGANISER)
    return service


def _options_in(form: Form, course: str) -> TournamentOptions:
    # Anything else would be read as a path on the server.
    if (rules := form.text("rules")) and rules not in PRESETS:
        raise InputError(f"The rules must be one of {', '.join(PRESETS)}.", field="rules")
    return TournamentOptions(
        form.text("name"),
        course=course,
        title=form.text("title"),
        description=form.fields.get("description"),
        rules=rules_json(load_rules(rules)) if rules else None,
        seats=form.number("seats", int),
        precision=form.number("precision", float),
        deadline=form.deadline(),
        house_bots=form.flag("house_bots"),
        copy_of=form.text("copy_of") or None,
        top=form.number("top", int),
        hide_owners=not form.flag("show_owners"),
        hidden=form.flag("hidden") or None,
    )


def _new_page(
    request: Request,
    service: LocalService,
    fields: dict[str, str],
    problem: ArenaError | None = None,
) -> Response:
    others = [outline.name for outline in service.outlines(service.caller.course.name)]
    values = {"fields": fields, "presets": list(PRESETS), "others": others}
    return render(request, "console/new.html", problem, **values)


@router.get("/t/{tournament}/console/settings")
def settings(visit: OrganisersVisit) -> Response:
    current = _settings_of(visit.tournament)
    return _settings_page(visit, current, loaded=current)


@router.post("/t/{tournament}/console/settings")
def edit(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    """Save the fields that were edited. The others keep what a colleague may have put there."""
    current = _settings_of(visit.tournament)
    edits = form.edits(current)
    try:
        edits.require_no_clash()
        typed: dict[str, Any] = {
            "title": form.text("title"),
            "description": form.fields.get("description"),
            "deadline": form.deadline(),
            "precision": form.number("precision", float),
            "bots_per_user": form.number("bots_per_user", int),
            "hide_owners": form.flag("hide_owners"),
        }
        changes = TournamentChanges(
            **{name: typed[name] for name in edits.edited},
            no_deadline="deadline" in edits.edited and typed["deadline"] is None,
        )
        visit.service.edit_tournament(visit.name, changes)
    except InputError as error:
        fields = current | {name: form.fields.get(name, "") for name in edits.edited}
        if "deadline" in edits.edited:
            fields["zone"] = form.text("zone")
        # A field that clashed goes on clashing, until the page is loaded afresh.
        loaded = current | {name: form.text(f"loaded_{name}") for name in edits.clashing}
        return _settings_page(visit, fields, loaded, error)
    return _done(visit, "saved")


def _settings_of(tournament: Outline) -> dict[str, str]:
    return {
        "title": tournament.title,
        "description": tournament.description,
        "deadline": tournament.deadline.isoformat() if tournament.deadline else "",
        "precision": f"{tournament.precision:g}" if tournament.precision else "",
        "bots_per_user": str(tournament.bots_per_user),
        "hide_owners": "on" if tournament.hide_owners else "",
    }


def _settings_page(
    visit: Visit, fields: dict[str, str], loaded: dict[str, str], problem: ArenaError | None = None
) -> Response:
    report = visit.service.show_tournament(visit.name)
    return render(
        visit.request,
        "console/settings.html",
        problem,
        fields=fields,
        loaded=loaded,
        progress=report.progress,
        showing_owners=visit.service.list_tournaments(report.course).giving_away_owners_of(report),
    )


@router.post("/t/{tournament}/console/close")
def close(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    form.require_confirmation(closing_notice(visit.name, visit.tournament.hidden))
    visit.service.close_tournament(visit.name)
    return _done(visit, "closed")


@router.post("/t/{tournament}/console/reopen")
def reopen(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    visit.service.reopen_tournament(visit.name, None, form.confirmed)
    return _done(visit, "reopened")


@router.post("/t/{tournament}/console/hide")
def hide(_: OrganisersForm, visit: OrganisersVisit) -> Response:
    visit.service.edit_tournament(visit.name, TournamentChanges(hidden=True))
    return _done(visit, "hidden")


@router.post("/t/{tournament}/console/reveal")
def reveal(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    form.require_confirmation(f"This shows the results of {visit.name} to everyone.")
    visit.service.reveal_tournament(visit.name)
    return redirect(link(visit.name, done="revealed"))


@router.post("/t/{tournament}/console/retry")
def retry(_: OrganisersForm, visit: OrganisersVisit) -> Response:
    visit.service.retry(visit.name)
    return _done(visit, "retried")


@router.post("/t/{tournament}/console/regrade")
def regrade(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    report = visit.service.regrade(visit.name, form.text("user") or None)
    return render(visit.request, "console/regraded.html", report=report)


@router.post("/t/{tournament}/console/submissions/{id}/reject")
def reject(form: OrganisersForm, visit: OrganisersVisit, id: int) -> Response:
    visit.service.reject_upload(id, form.confirmed)
    return redirect("/status")


@router.post("/t/{tournament}/console/delete")
def delete(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    visit.service.delete_tournament(visit.name, form.confirmed)
    return redirect("/?done=deleted")


def _done(visit: Visit, what: str) -> Response:
    return redirect(link(visit.name, "console", "settings", done=what))
