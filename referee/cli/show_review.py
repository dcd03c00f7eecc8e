"""Reviews in the terminal. A point is a hundredth of a game."""

from arena_sdk import Card
from referee.cli.output import print_table, say
from referee.cli.show_games import print_heading, print_lines, print_outcome, print_remarks
from referee.common.text import plural
from referee.play.replay.narrate import Line, Narrator, show_cards
from referee.play.replay.replay import Replay
from referee.play.review.reports import CostlyMove, GameReview, Review, ReviewedTurn, StoredReview

_SITUATIONS_SHOWN, _EXAMPLES_SHOWN, _WORST_SHOWN = 10, 3, 5
# From this cost on, the better move is named.
_MARKED = 0.01
_TURNS_BEFORE = 6
_OPINION = "A cost is the reference player's opinion, from what the seat knew. No rating counts it."


def headline(review: Review) -> str:
    error = "" if review.cost_error is None else f" ± {_points(review.cost_error)}"
    name = f"{review.name}@{review.version}" if isinstance(review, StoredReview) else review.name
    return f"{name} gives away {_points(review.cost)}{error} points of winning chance a game."


def print_review(review: Review, company: str) -> None:
    say(headline(review), "bold")
    table = f"{plural(review.games, 'game')} of {review.rules} at {review.seats} seats"
    say(f"It won {review.wins / review.games:.1%} of {table}, {company}.")
    say(f"It found the best move in {review.agreement:.0%} of its {review.choices:,} choices.")
    if review.forgotten_draws:
        say(f"It forgot {plural(review.forgotten_draws, 'draw')}. Those are not judged.", "yellow")
    if review.situations:
        _print_situations(review)
        say("\nThe worst of each of its costliest habits:", "bold")
        for situation in review.situations[:_EXAMPLES_SHOWN]:
            _print_move(situation.worst)
        shown = [situation.worst for situation in review.situations[:_EXAMPLES_SHOWN]]
        if others := [move for move in review.worst[:_WORST_SHOWN] if move not in shown]:
            say("\nIts other worst moves:", "bold")
        for move in others:
            _print_move(move)
    say(f"\n{_OPINION}", "dim")


def _print_situations(review: Review) -> None:
    rows = [(each.name, each.decisions, each.cost) for each in review.situations]
    if len(rest := rows[_SITUATIONS_SHOWN:]) > 1:
        _, decisions, costs = zip(*rest, strict=True)
        rows[_SITUATIONS_SHOWN:] = [(f"{len(rest)} other kinds", sum(decisions), sum(costs))]
    say()
    print_table(
        ["Where it differs from the reference", ">Decisions", ">Points a game"],
        ([name, f"{decisions:,}", _points(cost)] for name, decisions, cost in rows),
    )


def _print_move(move: CostlyMove) -> None:
    made = (
        "forfeited"
        if move.played_count is None
        else f"played {_move(move.played, move.played_count)}"
    )
    say(
        f"{_points(move.cost):>5} points: at {move.count} with {_cards(move.hand)}, it {made}. "
        f"Best was {_move(move.best, move.best_count)}."
    )
    say(f"      {move.command}", "dim")


def print_game(
    replay: Replay, seat: int | None, review: GameReview, luck: list[float] | None
) -> None:
    print_heading(replay, seat)
    _print_turns(replay, seat, review)
    print_outcome(replay, luck)
    costs = zip(replay.seats, review.costs, strict=True)
    each = ", ".join(f"{name} {_points(cost)}" for name, cost in costs if cost is not None)
    say(f"Points of winning chance that each gave away: {each}")
    say(_OPINION, "dim")


def _print_turns(replay: Replay, seat: int | None, review: GameReview) -> None:
    seats = range(len(replay.seats)) if seat is None else [seat]
    by_turn, seen = {turn.turn: turn for turn in review.turns}, replay.with_notes_of(seat)
    say("Under each seat's number is its chance to win. A cost is in points.", "dim")
    say(f"turn count{''.join(f'{each:>5}' for each in seats)}  cost", "dim")

    def columns(line: Line) -> str:
        if not (turn := by_turn.get(line.turn or 0)):
            return " " * (5 * len(seats) + 6)
        chances = "".join(f"{turn.chances[each]:>5.0%}" for each in seats)
        return f"{chances}{_points(turn.cost) if turn.cost else '':>6}"

    for line in Narrator(replay.rules, replay.seats).tell(replay.history(seat)):
        print_lines([line], columns=columns(line))
        if (turn := by_turn.get(line.turn or 0)) and turn.cost >= _MARKED:
            best = _move(turn.moves[0].card, turn.moves[0].count)
            say(f"{'':{18 + 5 * len(seats)}}↑ It {turn.situation}. Best was {best}.", "yellow")
        print_remarks(seen, line.turn, 18 + 5 * len(seats))


def print_turn(replay: Replay, turn: ReviewedTurn) -> None:
    """Print one reviewed turn: what the seat knew, and what each of its moves was worth."""
    name, told = replay.seats[turn.seat], Narrator(replay.rules, replay.seats)
    lines = told.tell(replay.history(turn.seat))
    starts = {line.turn: index for index, line in enumerate(lines)}
    say(f"Game {replay.label}, turn {turn.turn}, as {name} saw it in seat {turn.seat}", "bold")
    say("turn count", "dim")
    print_lines(lines[starts.get(turn.turn - _TURNS_BEFORE, 0) : starts[turn.turn]])
    lives = zip(replay.seats, replay.lives_before(turn.turn), strict=True)
    say(f"\nThe count is {turn.count}, and {name} holds {_cards(turn.hand)}.", "bold")
    say(f"Lives: {', '.join(f'{each} {left}' for each, left in lives)}.")
    print_table(
        ["Move", ">Chance to win", ">Cost", ""],
        (
            [
                _move(move.card, move.count),
                f"{move.chance:.1%}",
                _points(turn.moves[0].chance - move.chance),
                "← played" * (move == turn.played),
            ]
            for move in turn.moves
        ),
    )
    if turn.situation:
        say(f"It {turn.situation}, which costs {_points(turn.cost)} points.")
    print_remarks(replay, turn.turn, 0)
    say(_OPINION, "dim")


def _points(chance: float) -> str:
    return f"{100 * chance:.1f}"


def _cards(cards: list[str]) -> str:
    return show_cards(map(Card.parse, cards))


def _move(card: str, count: int) -> str:
    return f"{_cards([card])} → {count}"
