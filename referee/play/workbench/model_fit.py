"""`arena model fit`: the models for one table, kept in ARENA_HOME."""

import time
from typing import Literal

from pydantic import BaseModel

from arena_sdk import Rules
from referee.common import settings
from referee.common.limits import check_range
from referee.common.text import ProgressCallback
from referee.play.models import catalogue, fitting

_PLAYS = 8_000_000
_MIN_EFFORT, _MAX_EFFORT = 0.01, 100
# For trying the models that a table has already.
_TRIAL_PLAYS = 200_000


class ModelReport(BaseModel):
    rules: str
    seats: int
    source: Literal["shipped", "kept", "fitted"]
    file: str
    seconds: float
    # These three are as in `Trial`.
    games: int
    gain: float
    reference_wins: float


def fit_table(
    rules: Rules, seats: int, effort: float | None, show: ProgressCallback
) -> ModelReport:
    """Fit and keep the models for a table, and report how they do on fresh games.

    Models that are shipped are only tried. So are kept ones, unless an `effort` is given.
    """
    rules.check_seats(seats)
    if effort is not None:
        check_range("effort", effort, _MIN_EFFORT, _MAX_EFFORT)
    started, shipped = time.monotonic(), catalogue.find_shipped(rules, seats)
    source: Literal["shipped", "kept", "fitted"] = "shipped" if shipped else "kept"
    files = shipped or catalogue.fitted_files(rules, seats)
    if shipped or (effort is None and files.luck.is_file()):
        reference, luck = files.reference.read_bytes(), files.luck.read_bytes()
        trial = fitting.try_models(rules, seats, reference, luck, _TRIAL_PLAYS, seed=1)
    else:
        settings.make_home()
        plays = int(_PLAYS * (effort or 1))
        fitted = fitting.fit_models(
            rules, [seats], plays, seed=0, watch=lambda done: show(done * plays, plays)
        )
        files.write(fitted.reference, fitted.luck)
        source, trial = "fitted", fitted.trials[0]
    return ModelReport(
        rules=rules.name,
        seats=seats,
        source=source,
        file=str(files.luck),
        seconds=round(time.monotonic() - started, 1),
        games=trial.games,
        gain=round(trial.gain, 2),
        reference_wins=round(trial.reference_wins, 4),
    )
