"""Games, replays and logs in the terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from referee.cli.output import print_table, say, show_faults
from referee.replay.narrate import Line, Narrator
from referee.replay.replay import Replay
from referee.results.reports import Games, Logs
from referee.text import plural, printable

_STYLES = {"round": "bold", "loss": "red", "note": "dim"}


def print_games(games: Games) -> None:
    if not games.games:
        say(f"{games.tournament} has no such games. To play some: arena demo, or arena submit PATH")
        return
    print_table(
        ["Game", "Seats", "Winner", ">Plays", "Forfeits"],
        (
            [
                game.id,
                ", ".join(game.seats),
                "nobody" if game.winner is None else game.seats[game.winner],
                game.plays,
                ", ".join(f"{game.seats[fault.seat]}: {fault.reason}" for fault in game.faults),
            ]
            for game in games.games
        ),
    )
    if games.next:
        say(f"There are more. Add: --after {games.next}", "dim")
    say(f"To see one: arena replay {games.games[0].id}", "dim")


def print_replay(
    replay: Replay, seat: int | None = None, luck: Sequence[float] | None = None
) -> None:
    events = replay.history(seat)
    seats = zip(replay.seats, replay.versions, strict=True)
    say(f"Game {replay.id}, {replay.rules.name}", "bold")
    say(
        "Seats: "
        + ", ".join(f"{n} {name}{f'@{v}' if v else ''}" for n, (name, v) in enumerate(seats))
    )
    if seat is not None:
        say(f"As seat {seat} saw it.")
    say("turn count", "dim")
    print_lines(Narrator(replay.rules, replay.seats).tell(events))
    if replay.winner is None:
        say(
            f"Nobody wins: the game was stopped at {plural(replay.rules.max_plays, 'play')}.",
            "bold",
        )
    else:
        say(f"{replay.seats[replay.winner]} wins.", "bold")
    if len(replay.seats) > 2:
        places = sorted(zip(replay.places, replay.seats, strict=True))
        say("Places: " + ", ".join(f"{place} {name}" for place, name in places))
    if replay.coins:
        say(
            "Coins: "
            + ", ".join(f"{n} {c:+}" for n, c in zip(replay.seats, replay.coins, strict=True))
        )
    if luck:
        each = ", ".join(f"{n} {gain:+.0%}" for n, gain in zip(replay.seats, luck, strict=True))
        say(f"Luck, as the chance to win that each gained from its own cards: {each}")


def print_lines(lines: Iterable[Line], stderr: bool = False) -> None:
    for line in lines:
        numbers = f"{line.turn or '':>4} {'' if line.count is None else line.count:>5}"
        hand = f"  [{line.hand}]" if line.hand else ""
        say(f"{numbers}  {line.text}{hand}", _STYLES.get(line.kind, ""), stderr)


def print_logs(logs: Logs) -> None:
    if not logs.matches:
        say(f"{logs.name}@{logs.version} has no output and no faults in {logs.tournament}.")
    for match in logs.matches:
        say(f"Match {match.match} against {', '.join(match.opponents)}", "bold")
        if match.text:
            say(quoted(match.text))
        if match.fault_counts:
            say(f"Faults: {show_faults(match.fault_counts)}.")
        if len(match.faults) < sum(match.fault_counts.values()):
            say(f"Here are the first {len(match.faults)}.")
        for fault in match.faults:
            say(f"Game {fault.game}, turn {fault.turn}: {fault.reason}", "red")
            say(quoted(fault.message))
            say(f"  To see it again: {fault.reproduce}")
    if any(match.faults for match in logs.matches):
        say("Those commands run the bot in your own process, with no sandbox.", "dim")
    if logs.next:
        say(f"There are more. Add: --after {logs.next}", "dim")


def quoted(text: str) -> str:
    """Prefix each line of a bot's output, so that it cannot be mistaken for the arena's."""
    return textwrap.indent(printable(text).rstrip("\n"), "  | ", lambda line: True)
