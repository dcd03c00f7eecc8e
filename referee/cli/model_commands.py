"""`arena model`."""

from typing import Annotated

from typer import Argument, Option

from referee.cli import output, progress, show_workbench
from referee.cli.options import Json, group

app = group("Fit the models that take luck out of results, and that review moves.")


@app.command()
def fit(
    spec: Annotated[
        str, Argument(metavar="RULES", help="A preset with any variations, or a file.")
    ],
    seats: Annotated[int, Option(metavar="K", help="Bots at a table.")] = 2,
    effort: Annotated[
        float | None,
        Option(metavar="X", help="Fit X times as long, even if it was fitted before."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Fit and keep the reference player and the luck model, for a table that has none."""
    from arena_sdk import load_rules
    from referee.play.workbench.model_fit import fit_table

    rules = load_rules(spec)
    with progress.progress_bar("Stopped. Nothing was kept.", unit="moves of self-play") as show:
        report = fit_table(rules, seats, effort, show)
    output.print_report(report, as_json, show_workbench.print_model_fit)
