"""Games, replays and logs in the terminal."""

import shlex
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from referee.cli.output import print_table, say, show_faults
from referee.common.text import plural, printable
from referee.contest.results.reports import GameFilter, Games, Logs
from referee.play.replay.narrate import Line, Narrator
from referee.play.replay.replay import Replay

_STYLES = {"round": "bold", "loss": "red", "note": "dim"}


def print_games(games: Games, wanted: GameFilter, file: Path | None = None) -> None:
    if not games.games:
        advice = "" if file else " To play some: arena demo, or arena submit PATH"
        say(f"{file or games.tournament} has no such games.{advice}")
        return
    print_table(
        ["Game", "Seats", "Winner", ">Plays", *[">Cost"] * wanted.costliest, "Forfeits"],
        (
            [
                game.id,
                ", ".join(game.seats),
                "nobody" if game.winner is None else game.seats[game.winner],
                game.plays,
                *([] if game.cost is None else [f"{100 * game.cost:.1f}"]),
                ", ".join(f"{game.seats[fault.seat]}: {fault.reason}" for fault in game.faults),
            ]
            for game in games.games
        ),
    )
    if games.judged:
        judged = plural(games.judged, "game")
        say(
            f"A cost is the points of winning chance that {games.bot} gave away. {judged} judged.",
            "dim",
        )
    if games.next:
        say(f"There are more. Add: --after {shlex.quote(games.next)}", "dim")
    if wanted.lost and not wanted.costliest:
        say("Many losses are bad luck. For those that its own moves cost, add: --costliest", "dim")
    words = ["arena", "replay", *([str(file), "--game"] if file else []), games.games[0].id]
    say(f"To see one: {shlex.join(words)}{' --review' * wanted.costliest}", "dim")


def print_replay(
    replay: Replay, seat: int | None = None, luck: Sequence[float] | None = None
) -> None:
    print_heading(replay, seat)
    say("turn count", "dim")
    seen = replay.with_notes_of(seat)
    for line in Narrator(replay.rules, replay.seats).tell(replay.history(seat)):
        print_lines([line])
        print_remarks(seen, line.turn, 12)
    print_outcome(replay, luck)


def print_heading(replay: Replay, seat: int | None) -> None:
    seats = zip(replay.seats, replay.versions, strict=True)
    say(f"Game {replay.id}, {replay.rules.name}", "bold")
    say(
        "Seats: "
        + ", ".join(f"{n} {name}{f'@{v}' if v else ''}" for n, (name, v) in enumerate(seats))
    )
    if seat is not None:
        say(f"As seat {seat} saw it.")


def print_outcome(replay: Replay, luck: Sequence[float] | None) -> None:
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


def print_lines(lines: Iterable[Line], stderr: bool = False, columns: str = "") -> None:
    """Print lines of a narrated game. `columns` go between a line's count and its text."""
    for line in lines:
        numbers = f"{line.turn or '':>4} {'' if line.count is None else line.count:>5}"
        hand = f"  [{line.hand}]" if line.hand else ""
        say(f"{numbers}{columns}  {line.text}{hand}", _STYLES.get(line.kind, ""), stderr)


def print_remarks(replay: Replay, turn: int | None, indent: int) -> None:
    """Print what a bot printed and noted at one turn."""
    if turn:
        print_note(replay.printed.get(turn, ""), indent, "printed")
        print_note(replay.notes.get(turn, ""), indent)


def print_note(note: str, indent: int, label: str = "note") -> None:
    """Print a bot's note, with each line labelled so that it cannot pass for the arena's."""
    for line in printable(note).splitlines():
        say(f"{'':{indent}}{label}: {line}", "cyan")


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
