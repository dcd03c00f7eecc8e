"""Standings as a table or as CSV."""

import csv
import sys

from rich.text import Text

from referee.cli.output import (
    notify,
    print_filled_columns,
    print_table,
    say,
    show_faults,
)
from referee.common.limits import Limits
from referee.common.text import duration, plural, some_names, spreadsheet_safe
from referee.contest.results.reports import Meeting, Standing, Standings
from referee.contest.tournaments.reports import TournamentReport, hidden_notice
from referee.play.replay.replay import parse_rules

_HEAD_TO_HEAD = 10
_CSV_COLUMNS = ("rank", "name", "owner", "version", "elo", "low", "high", "games", "wins")
_LAST_CSV_COLUMNS = ("raw_elo", "luck", "rank_low", "rank_high")


def print_standings(standings: Standings) -> None:
    bots, progress = standings.bots, standings.progress
    title = f"{standings.tournament}: {standings.rules}, {standings.seats} seats"
    say(f"{title}, {plural(progress.games_done, 'game')}{', closed' * standings.closed}", "bold")
    if standings.withheld:
        say(hidden_notice(standings.tournament))
        return
    print_filled_columns([_cells(bot) for bot in bots])
    if any(bot.ahead_of_next is False for bot in bots):
        say("≈ Cannot yet be told apart from the next bot down. More games may settle it.", "dim")
    if any(bot.luck is not None for bot in bots):
        say("Luck is the share of games that the cards gave or took. Elo leaves it out.", "dim")
    if standings.head_to_head and len(bots) <= _HEAD_TO_HEAD:
        _print_head_to_head(standings)
    if standings.entries_needed:
        needed = plural(standings.entries_needed, "more entry", "more entries")
        say(f"A table of {standings.seats} needs {needed}. To enter a bot: arena submit PATH")
    for sentence in standings.precision.describe() if standings.precision else ():
        say(sentence)
    if progress.matches:
        say(progress.describe())
    if progress.waiting:
        waiting = plural(progress.waiting, "match", "matches")
        say(f"{waiting} still to be played, by `arena run` or the server.")
    if progress.matches_failed:
        say(f"{plural(progress.matches_failed, 'match', 'matches')} set aside. See: arena status")


def print_close_calls(standings: Standings, top: int) -> None:
    """Name the bots that missed the cut, though they may belong above it."""
    names = [bot.name for bot in standings.bots[top:] if (bot.rank_low or bot.rank) <= top]
    if names:
        notify(f"Left out, though they may truly be in the best {top}: {some_names(names)}.")


def print_forecast(standings: Standings, tournament: TournamentReport) -> None:
    """Print how many games, and how much time, it will take to reach the precision."""
    from referee.play.match.sizing import whole_clock_seconds

    if not (precision := standings.precision) or not (games := precision.games_expected):
        return
    rules, limits = parse_rules(tournament.rules), Limits().override(tournament.limits)
    seconds = whole_clock_seconds(rules, tournament.seats, limits, games)
    notify(
        f"To reach ±{precision.elo:g} Elo will take about {plural(games, 'more game')}: "
        f"{duration(seconds)} of one core, if every bot used its whole clock. It stops at "
        f"{plural(precision.cap, 'game')} a lineup, which is {precision.games_at_most:,} more."
    )


def print_csv(standings: Standings) -> None:
    if standings.withheld:
        notify(hidden_notice(standings.tournament))
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*_CSV_COLUMNS, "faults", "coins", *_LAST_CSV_COLUMNS])
    for bot in standings.bots:
        cells = [
            *(getattr(bot, column) for column in _CSV_COLUMNS),
            sum(bot.faults.values()),
            bot.coins,
            *(getattr(bot, column) for column in _LAST_CSV_COLUMNS),
        ]
        writer.writerow([spreadsheet_safe(c) if isinstance(c, str) else c for c in cells])


def _cells(bot: Standing) -> dict[str, str]:
    rated = bot.elo is not None
    return {
        ">#": str(bot.rank),
        "Bot": f"{bot.name}@{bot.version}",
        "Owner": bot.team or bot.owner or "",
        ">Elo": f"{bot.elo:.0f}" if rated else "-",
        " ": "≈" if bot.ahead_of_next is False else "",
        "95% interval": f"{bot.low:.0f} to {bot.high:.0f}" if rated else "",
        ">Places": bot.places,
        ">Games": f"{bot.games:,}",
        ">Won": f"{bot.wins / bot.games:.1%}" if bot.games else "",
        ">Luck": "" if bot.luck is None else f"{bot.luck:+z.1%}",
        ">Raw Elo": "" if bot.luck is None else f"{bot.raw_elo:.0f}",
        ">Coins": "" if bot.coins is None else f"{bot.coins:+,}",
        "Faults": show_faults(bot.faults),
    }


def _print_head_to_head(standings: Standings) -> None:
    met = {(meeting.bot, meeting.opponent): meeting for meeting in standings.head_to_head}
    bots = standings.bots
    say("\nHead to head: of the games that either won, the share of the bot in the row", "bold")
    print_table(
        [">", "", *(f">#{bot.rank}" for bot in bots)],
        [
            [bot.rank, bot.name, *(_share(met.get((bot.name, o.name))) for o in bots)]
            for bot in bots
        ],
    )


def _share(meeting: Meeting | None) -> Text:
    if meeting is None:
        return Text("·", "dim")
    return Text(f"{meeting.share:.0%}", "green" if meeting.share > 0.5 else "")
