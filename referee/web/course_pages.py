"""The front page, each course's own, and the list of courses."""

from urllib.parse import urlencode

from fastapi import Request, Response

from referee.common.errors import ArenaError, InputError
from referee.contest.core.access import Role
from referee.contest.courses.reports import CourseReport
from referee.service.local import LocalService
from referee.web.forms import OrganisersForm
from referee.web.render import redirect, render
from referee.web.session import ServiceForVisitor, ServiceInCourse, enter_course, readers_router

router = readers_router()


@router.get("/")
def front_page(request: Request, service: ServiceForVisitor) -> Response:
    """Show the one course that the visitor can mean, or else the list of them."""
    courses = service.list_courses().courses
    own = [each for each in courses if each.role] or [c for c in courses if c.tournaments]
    likely = [each for each in own if not each.archived] or own or courses[:1]
    if len(likely) > 1:
        return _list_page(request, service, courses, {})
    return course(request, enter_course(request, service, likely[0].name))


@router.get("/c/{course}")
def course(request: Request, service: ServiceInCourse) -> Response:
    """Show a course's tournaments and announcements. The newest that takes entries comes first."""
    name = service.caller.course.name
    outlines = sorted(
        service.outlines(name), key=lambda each: (each.practice, each.phase != "open", -each.id)
    )
    return render(
        request,
        "tournaments.html",
        contests=[(outline, service.standings(outline.name)) for outline in outlines],
        announcements=service.list_announcements(name).announcements
        if service.caller.is_in_course
        else [],
    )


@router.get("/courses")
def list_courses(request: Request, service: ServiceForVisitor) -> Response:
    return _list_page(request, service, service.list_courses().courses, {})


@router.post("/courses")
def create(form: OrganisersForm, request: Request, service: ServiceForVisitor) -> Response:
    try:
        made = service.create_course(form.text("name"))
    except InputError as error:
        return _list_page(request, service, service.list_courses().courses, form.fields, error)
    return redirect(f"/new?{urlencode({'course': made.name, 'done': 'course'})}")


@router.post("/c/{course}/archive")
def archive(form: OrganisersForm, service: ServiceInCourse, course: str) -> Response:
    service.caller.require(Role.ORGANISER)
    form.require_confirmation(
        f"This archives {service.caller.course.name}. It can then be read, and takes no bots and "
        "no changes. You can restore it."
    )
    service.archive_course(course)
    return redirect("/courses?done=saved")


@router.post("/c/{course}/restore")
def restore(_: OrganisersForm, service: ServiceForVisitor, course: str) -> Response:
    service.archive_course(course, archived=False)
    return redirect("/courses?done=saved")


def _list_page(
    request: Request,
    service: LocalService,
    courses: list[CourseReport],
    fields: dict[str, str],
    problem: ArenaError | None = None,
) -> Response:
    shown = [each for each in courses if each.role or each.tournaments]
    return render(
        request,
        "courses.html",
        problem,
        courses=sorted(shown, key=lambda each: (each.archived, not each.role)),
        fields=fields,
        may_create=bool(service.caller.courses_as(Role.ORGANISER)),
    )
