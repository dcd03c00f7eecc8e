"""The marks that a rubric gives for a tournament's grades. It needs no arena."""

import statistics
from collections import Counter

from referee.common.text import plural
from referee.contest.grades.reports import Grade, Grades, Mark, Marking, MarkPart, MarkRange
from referee.contest.grades.rubric import Rubric, parse_rubric

_RANGES = 10


def mark_class(grades: Grades, text: str, filename: str = "The rubric") -> Marking:
    """Read a rubric's TOML, and work out each student's mark by it."""
    rubric = parse_rubric(text, grades.house_bots, filename)
    marks = {student.user: mark_student(student, rubric) for student in grades.students}
    points, width = [mark.points for mark in marks.values()], rubric.out_of / _RANGES
    counts = Counter(min(int(round(each / width, 6)), _RANGES - 1) for each in points)
    return Marking(
        tournament=grades.tournament,
        column=rubric.column,
        out_of=rubric.out_of,
        marks=marks,
        mean=round(statistics.mean(points), 2) if points else None,
        median=round(statistics.median(points), 2) if points else None,
        spread=[
            MarkRange(low=round(n * width, 2), high=round((n + 1) * width, 2), students=counts[n])
            for n in range(_RANGES)
        ],
        provisional=grades.provisional,
    )


def mark_student(grade: Grade, rubric: Rubric) -> Mark:
    """Add up one student's mark. With no bot it is 0, and lateness takes it no lower than that."""
    if not grade.bot:
        return Mark(points=0, out_of=rubric.out_of, parts=[_part("No bot was entered.", 0)])
    parts = [_part("A bot was entered.", rubric.entered)] if rubric.entered else []
    for house_bot, points in rubric.beats.items():
        reason, share = {
            "yes": (f"It beats {house_bot}.", 1),
            "unsure": (f"The games cannot tell it from {house_bot}.", rubric.unsure),
            "no": (f"It does not beat {house_bot}.", 0),
        }[grade.beats[house_bot]]
        parts.append(_part(reason, share * points))
    if rubric.bands:
        parts.append(_band_part(grade, rubric))
    if grade.days_late and rubric.per_late_day:
        lost = min(grade.days_late * rubric.per_late_day, sum(part.points for part in parts))
        parts.append(_part(f"It was {plural(grade.days_late, 'day')} late.", 0 - lost))
    total = round(sum(part.points for part in parts), 2)
    return Mark(points=total if total > 0 else 0, out_of=rubric.out_of, parts=parts)


def _band_part(grade: Grade, rubric: Rubric) -> MarkPart:
    """Go by the rating as the standings show it, in whole Elo."""
    if grade.elo is None:
        return _part("It has no rating.", 0)
    elo = round(grade.elo)
    if reached := [band for band in rubric.bands if elo >= band.elo]:
        return _part(f"Its rating of {elo} reaches {reached[-1].elo:g}.", reached[-1].points)
    return _part(f"Its rating of {elo} is below {rubric.bands[0].elo:g}.", 0)


def _part(reason: str, points: float) -> MarkPart:
    return MarkPart(reason=reason, points=round(points, 2))
