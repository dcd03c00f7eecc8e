"""Marks: the organiser's rubric and the spread that it gives, and each student's own mark."""

from fastapi import APIRouter, Response

from referee.common.errors import InputError, NotFound
from referee.contest.grades import rubric
from referee.contest.grades.grades_csv import grades_csv
from referee.contest.grades.marking import mark_class
from referee.web.forms import OrganisersForm
from referee.web.render import attachment, link, redirect, render
from referee.web.session import AnyVisit, OrganisersVisit, Visit

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/mark")
def own_mark(visit: AnyVisit) -> Response:
    return render(visit.request, "mark.html", mark=visit.service.my_mark(visit.name))


@router.get("/t/{tournament}/console/marks")
def marks(visit: OrganisersVisit) -> Response:
    return _page(visit)


@router.post("/t/{tournament}/console/marks")
def save(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    """Save the rubric that was chosen as a file, or else the one that was typed."""
    text = form.fields.get("rubric", "")
    try:
        if file := form.file("file"):
            text = rubric.decode_rubric(file.file.read(rubric.MAX_SIZE + 1), "The rubric")
        visit.service.save_rubric(visit.name, text.replace("\r\n", "\n"))
    except InputError as error:
        return _page(visit, text, error)
    return _done(visit, "saved")


@router.post("/t/{tournament}/console/marks/release")
def release(form: OrganisersForm, visit: OrganisersVisit) -> Response:
    """Release by the rubric that the page showed, even if a colleague has saved another since."""
    text = form.fields.get("rubric", "").replace("\r\n", "\n")
    visit.service.release_marks(visit.name, text, form.confirmed)
    return _done(visit, "released")


@router.post("/t/{tournament}/console/marks/withhold")
def withhold(_: OrganisersForm, visit: OrganisersVisit) -> Response:
    visit.service.withhold_marks(visit.name)
    return _done(visit, "withheld")


@router.get("/t/{tournament}/console/marks.csv")
def download(visit: OrganisersVisit, provisional: bool = False) -> Response:
    if not (text := visit.service.show_rubric(visit.name).rubric):
        raise NotFound(f"{visit.name} has no rubric yet.")
    grades = visit.service.grades(visit.name)
    marking = mark_class(grades, text)
    data = grades_csv(grades, provisional=provisional, marking=marking)
    return Response(data, 200, attachment(f"{visit.name}-marks.csv"), "text/csv")


def _page(visit: Visit, refused: str = "", problem: InputError | None = None) -> Response:
    saved, grades = visit.service.show_rubric(visit.name), visit.service.grades(visit.name)
    marking = None
    if saved.rubric and not problem:
        try:
            marking = mark_class(grades, saved.rubric)
        except InputError as error:
            problem = error
    return render(
        visit.request,
        "console/marks.html",
        problem,
        text=refused or saved.rubric or rubric.EXAMPLE,
        marking=marking,
        released=saved.released,
        headings=grades.mark_columns,
    )


def _done(visit: Visit, what: str) -> Response:
    return redirect(link(visit.name, "console", "marks", done=what))
