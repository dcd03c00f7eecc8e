"""`arena marks`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument

from referee.cli import confirmation, context, output
from referee.cli.options import Json, TournamentName, Yes, group
from referee.common.settings import DEFAULT_TOURNAMENT
from referee.common.text import plural

if TYPE_CHECKING:
    from referee.contest.grades.reports import Grades, Mark, Marking

app = group("Work out marks by a rubric, release them, and see your own.")

_LONGEST_BAR = 40

RubricFile = Annotated[Path, Argument(metavar="FILE", help="A rubric, in TOML.")]


class Marked(NamedTuple):
    marking: "Marking"
    rubric: str


def marks_by(file: Path, grades: "Grades") -> Marked:
    """Read a rubric's file, and work out the marks that follow from it."""
    from referee.contest.grades.marking import mark_class
    from referee.contest.grades.rubric import read_rubric_file

    text = read_rubric_file(file)
    return Marked(mark_class(grades, text, str(file)), text)


@app.command()
def show(
    file: RubricFile, tournament: TournamentName = DEFAULT_TOURNAMENT, as_json: Json = False
) -> None:
    """Show the marks that a rubric gives, and their spread. It changes nothing."""
    marking, _ = marks_by(file, context.organiser_service().grades(tournament))
    output.print_report(marking, as_json, _print_marking)
    if marking.provisional:
        output.warn("\n".join(["These marks are provisional.", *marking.provisional]))


@app.command()
def release(
    file: RubricFile,
    yes: Yes = False,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Show each student their own mark, and how it came about."""
    arena = context.organiser_service()
    _, text = marks_by(file, arena.grades(tournament))
    marking = confirmation.after_asking(partial(arena.release_marks, tournament, text), yes)
    output.print_report(marking, as_json, f"Released {plural(len(marking.marks), 'mark')}.")


@app.command()
def withhold(tournament: TournamentName = DEFAULT_TOURNAMENT) -> None:
    """Take released marks out of students' sight."""
    context.organiser_service().withhold_marks(tournament)
    output.say(f"Students see no marks in {tournament}.")


@app.command()
def mine(tournament: TournamentName = DEFAULT_TOURNAMENT, as_json: Json = False) -> None:
    """Show your own mark, once it is released."""
    output.print_report(context.service().my_mark(tournament), as_json, _print_mark)


def _print_mark(mark: "Mark") -> None:
    output.print_table(["", ">"], [(part.reason, f"{part.points:g}") for part in mark.parts])
    output.say(f"Your mark is {mark.points:g} out of {mark.out_of:g}.", "bold")


def _print_marking(marking: "Marking") -> None:
    if not marking.marks:
        output.say("There are no students. To add them: arena users import FILE")
        return
    output.print_table(
        ["Student", ">Mark", "How it came about"],
        (
            (name, f"{mark.points:g}", " ".join(part.reason for part in mark.parts))
            for name, mark in marking.marks.items()
        ),
    )
    output.say()
    scale = min(_LONGEST_BAR / max(each.students for each in marking.spread), 1)
    output.print_table(
        [">From", ">Students", ""],
        (
            (f"{each.low:g}", each.students, "#" * round(scale * each.students))
            for each in reversed(marking.spread)
        ),
    )
    output.say(
        f"Of {marking.out_of:g} points, the mean is {marking.mean:g}, and the median is "
        f"{marking.median:g}.",
        "bold",
    )
