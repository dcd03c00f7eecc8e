"""How far a tournament is from its precision, and what the rest will cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from referee.contest.results.reports import Precision
from referee.contest.store.tables import Tournament
from referee.contest.tournaments import planning, schedule

if TYPE_CHECKING:
    from referee.contest.results.tally import Tally
    from referee.play.ratings.precision import Forecast


def forecast_of(tournament: Tournament, tally: Tally) -> Forecast | None:
    """Forecast the games to reach the precision. None with no precision, or too few entries."""
    from referee.play.ratings.precision import Forecast

    entries = len(tally.standings)
    if tournament.precision is None or entries < tournament.seats:
        return None
    field = tally.field(schedule.lineup_count(entries, tournament.seats))
    largest = planning.most_games(tournament, entries)
    return Forecast(field, tournament.precision, tournament.games_cap, largest)


def precision_report(tournament: Tournament, tally: Tally) -> Precision | None:
    if tournament.precision is None or not (forecast := forecast_of(tournament, tally)):
        return None
    too_wide = tally.names(forecast.is_wide & ~forecast.is_lopsided)
    return Precision(
        elo=tournament.precision,
        reached=not too_wide,
        too_wide=too_wide,
        lopsided=tally.names(forecast.is_lopsided),
        cap=forecast.cap,
        games_expected=forecast.games_to_play(forecast.last_round()),
        games_at_most=forecast.games_to_play(forecast.cap),
    )
