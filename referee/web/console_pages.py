"""What a course's staff read and download in the console."""

from collections import Counter

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, StreamingResponse

from referee.common.errors import NotFound
from referee.contest.grades.file_layout import lay_out
from referee.contest.grades.grades_csv import grades_csv
from referee.contest.grades.reports import Member
from referee.service.source_folders import zip_sources
from referee.web.render import attachment, render
from referee.web.scratch import ScratchFolder
from referee.web.session import StaffVisit, Visit
from referee.web.site import site_of

_ROWS_SHOWN = 100

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/console")
def class_list(visit: StaffVisit, status: str = "") -> Response:
    members = visit.service.class_list(visit.name)
    students = [member for member in members if member.user.is_student]
    return render(
        visit.request,
        "console/class.html",
        students=[student for student in students if status in ("", student.status)],
        staff=[member for member in members if not member.user.is_student],
        counts=Counter(student.status for student in students),
        status=status,
        standings={bot.name: bot for bot in visit.service.standings(visit.name).bots},
    )


@router.get("/t/{tournament}/console/users/{user}")
def user(visit: StaffVisit, user: str) -> Response:
    member = find_member(visit, user)
    attempts = visit.service.list_submissions(visit.name, user, _ROWS_SHOWN)
    return render(visit.request, "console/user.html", member=member, attempts=attempts)


def find_member(visit: Visit, user: str) -> Member:
    """Find a member of the class by their exact name, as the console's own links have it."""
    for member in visit.service.class_list(visit.name):
        if member.user.name == user:
            return member
    raise NotFound(f"There is no user {user!r:.80}. They may have been renamed or removed.")


@router.get("/t/{tournament}/console/record")
def record(visit: StaffVisit, limit: int = _ROWS_SHOWN) -> Response:
    return render(
        visit.request,
        "console/record.html",
        attempts=visit.service.list_submissions(visit.name, None, limit),
        actions=visit.service.list_actions(None, limit),
        limit=limit,
    )


@router.get("/t/{tournament}/console/integrity")
def integrity(visit: StaffVisit) -> Response:
    standings = visit.service.standings(visit.name)
    report = site_of(visit.request).slow_reports.get(
        "integrity",
        visit.tournament.id,
        tuple((bot.name, bot.version, bot.owner, bot.team, bot.games) for bot in standings.bots),
        lambda: visit.service.integrity(visit.name),
    )
    return render(visit.request, "console/integrity.html", report=report)


@router.get("/t/{tournament}/console/downloads")
def downloads(visit: StaffVisit) -> Response:
    report = visit.service.grades(visit.name)
    return render(visit.request, "console/downloads.html", grades=report, layout=lay_out(report))


@router.get("/t/{tournament}/console/grades.csv")
def grades(
    visit: StaffVisit, provisional: bool = False, column: str = "", all_columns: bool = False
) -> Response:
    report = visit.service.grades(visit.name)
    data = grades_csv(
        report, provisional=provisional, column=column or None, all_columns=all_columns
    )
    return Response(data, 200, attachment(f"{visit.name}-grades.csv"), "text/csv")


@router.get("/t/{tournament}/console/code.zip")
def code(visit: StaffVisit, folder: ScratchFolder) -> Response:
    file = zip_sources(visit.service, visit.name, folder)
    return FileResponse(file, 200, attachment(f"{visit.name}-code.zip"), "application/zip")


@router.get("/t/{tournament}/console/export.jsonl")
def export(visit: StaffVisit) -> Response:
    lines, headers = visit.service.export(visit.name), attachment(f"{visit.name}.jsonl")
    return StreamingResponse(lines, 200, headers, "application/x-ndjson")
