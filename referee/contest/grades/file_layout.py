"""Which of the roster's columns and rows a file of grades has, for the system that takes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.common.errors import InputError
from referee.common.text import name_key, some_names, some_people
from referee.contest.course_systems.known import assignment_in, systems_with
from referee.contest.course_systems.system import GradesForm
from referee.contest.grades.reports import Grade, Grades


@dataclass(frozen=True)
class FileLayout:
    form: GradesForm
    # The columns before ours. One of them may be `marks`.
    columns: list[str]
    # The assignment's column, which is left empty.
    marks: str | None
    # The roster's other columns that could be chosen for the marks.
    choices: list[str]
    students: list[Grade]
    # Says who is not among the students, and why.
    warning: str | None


def lay_out(grades: Grades, column: str | None = None, *, all_columns: bool = False) -> FileLayout:
    """Lay the file out in the form of the course system that the roster came from."""
    marks = None if column is None else _heading_meant(grades, column)
    form = _form_for(grades, marks)
    needed = _needed_columns(grades, form)
    last = form.last_column[0] if form.last_column else None
    taken = {*needed, last, *grades.id_columns}
    if marks and marks in taken:
        raise InputError(f"The file has a column {marks!r:.80} already. Name the assignment's.")
    if marks and marks not in grades.columns and assignment_in(marks) is None:
        marks += form.marks_suffix
    marks = form.marks_column or marks
    if all_columns:
        needed = [*needed, *grades.columns] if form.columns else [*grades.columns, *needed]
    columns = [each for each in dict.fromkeys([*needed, marks]) if each and each != last]
    choices = grades.mark_columns if form.marks_column else grades.columns
    students, warning = _rows(grades, () if all_columns else form.row_ids)
    return FileLayout(
        form, columns, marks, [c for c in choices if c not in taken], students, warning
    )


def _needed_columns(grades: Grades, form: GradesForm) -> list[str]:
    """List the columns by which the course system knows a student, in its order if it has one."""
    if form.columns:
        return [each for each in form.columns if each in grades.columns or each in form.required]
    known_by = {*grades.id_columns, *form.row_ids}
    return [each for each in grades.columns if each in known_by] + list(form.required)


def _rows(grades: Grades, row_ids: Sequence[str]) -> tuple[list[Grade], str | None]:
    """Keep the students who have one of these ids, and word a warning about any others."""
    kept, others = [], []
    for student in grades.students:
        if not row_ids or any(map(student.roster.get, row_ids)):
            kept.append(student)
        else:
            others.append(student.user)
    warning = (
        f"The file leaves out those who have no {some_names(row_ids, separator=' or ')}, "
        f"since one such row stops the import: {some_people(others)}."
    )
    return kept, warning if others else None


def _heading_meant(grades: Grades, given: str) -> str:
    """Find the roster's column by its heading or its assignment's name. Any other is a new one."""
    key = name_key(given)
    if not key:
        raise InputError("The assignment's column needs a heading.")
    found = [each for each in grades.columns if name_key(each) == key][:1] or [
        each for each in grades.mark_columns if _is_named(each, key)
    ]
    if len(found) > 1:
        options = some_names([f"{each!r:.100}" for each in found], separator=" or ")
        raise InputError(f"{given!r:.80} could be the column {options}. Give the whole heading.")
    return found[0] if found else given


def _is_named(heading: str, key: str) -> bool:
    """Moodle puts the kind of activity first, as in "Assignment: Bots"."""
    name = assignment_in(heading) or ""
    return key in (name_key(name), name_key(name.partition(": ")[2]))


def _form_for(grades: Grades, marks: str | None) -> GradesForm:
    """Choose among the systems whose rosters were imported, by the column that is asked for."""
    forms = []
    for system in systems_with(grades.columns):
        if form := system.grades_form:
            has_ending = marks and system.marks_ending and system.marks_ending.search(marks[-200:])
            if has_ending or (marks and marks == form.marks_column):
                return form
            forms.append(form)
    return forms[0] if forms else GradesForm()
