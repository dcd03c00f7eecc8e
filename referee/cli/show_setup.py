"""Rules, tournaments and the state of the platform in the terminal."""

import shlex

from arena_sdk import Rules
from referee.cli.output import local_time, print_filled_columns, print_table, say, warn
from referee.common.limits import Limits
from referee.common.text import plural
from referee.contest.dispatch.reports import Status
from referee.contest.results.reports import Verification
from referee.contest.tournaments.reports import TournamentReport, Tournaments
from referee.play.replay.narrate import describe_cards, describe_rules

_GAPS_SHOWN = 5
_SCORINGS = {"luck": "luck: results with the luck of the cards taken out", "wins": "wins"}


def print_rules(rules: Rules) -> None:
    say(rules.name, "bold")
    for sentence in describe_rules(rules):
        say(sentence)
    say()
    print_table(["Card", "Effect"], describe_cards(rules).items())


def print_tournaments(listing: Tournaments) -> None:
    if not listing.tournaments:
        say("There are no tournaments yet. Try: arena demo, or arena tournament create NAME")
        return
    is_mixed = len({each.course for each in listing.tournaments}) > 1
    print_filled_columns(
        [
            {
                "Tournament": each.name,
                "Course": each.course if is_mixed else "",
                "Rules": each.rules["name"],
                ">Seats": str(each.seats),
                ">Entries": str(len(each.entries)),
                ">Games played": f"{each.progress.games_done:,} of {each.progress.games:,}",
                "State": each.state,
            }
            for each in listing.tournaments
        ]
    )


def print_tournament(report: TournamentReport) -> None:
    progress = report.progress
    entries = ", ".join(f"{entry.name}@{entry.version}" for entry in report.entries)
    facts = {
        "Title": report.title,
        "State": report.state,
        "Rules": f"{report.rules['name']}, {report.seats} seats",
        "Scoring": _SCORINGS[report.scoring],
        "Precision": report.precision and f"±{report.precision:g} Elo",
        "Games per lineup": f"{report.games_per_lineup:,}{' so far' * bool(report.precision)}",
        "Played": f"{progress.games_done:,} of {plural(progress.games, 'game')}",
        "Entries": entries or "none",
        "Languages": ", ".join(report.languages or ()),
        "Bots per user": report.bots_per_user,
        "Owners": "hidden from other users" if report.hide_owners else "shown to every user",
        "Deadline": report.deadline and local_time(report.deadline),
        "Extensions": "\n".join(
            f"{user}: {local_time(time)}" for user, time in report.extensions.items()
        ),
        "Seed's hash": report.seed_hash,
        "Seed": report.seed
        or f"secret until the tournament is closed{' and revealed' * report.hidden}",
        "Luck model's hash": report.model_hash,
        **Limits().override(report.limits).describe(),
    }
    say(report.name, "bold")
    print_table(["", ""], [(key, value) for key, value in facts.items() if value])
    if report.description:
        say(f"\n{report.description}\n")
    if report.practice:
        say("Its seed was chosen and could be guessed, so it is for practice only.")
    if report.entries_needed:
        needed = plural(report.entries_needed, "more entry", "more entries")
        say(f"A table of {report.seats} needs {needed}.")


def warn_of_shown_owners(report: TournamentReport, listing: Tournaments) -> None:
    for other in listing.giving_away_owners_of(report):
        warn(
            f"{other} shows whose each bot is, and a bot has the same name in {report.name}.\n"
            f"To hide them there too: arena tournament edit {shlex.quote(other)} --hide-owners"
        )


def print_status(status: Status) -> None:
    if status.workers:
        print_table(["Worker", ">Jobs"], [(worker.name, worker.jobs) for worker in status.workers])
    elif not status.needs_workers:
        say("No worker has joined. `arena run` and `arena serve` play the matches.")
    else:
        say("No worker is alive. To start one: arena worker", "red")
    matches = plural(status.matches_waiting, "match", "matches")
    say(f"Waiting: {matches}, {plural(status.submissions_waiting, 'submission')}.")
    if status.failed:
        say(f"Set aside: {status.matches_failed:,}. To try them again: arena retry -t NAME", "red")
        rows = [(m.tournament, m.match, ", ".join(m.bots), m.error or "") for m in status.failed]
        print_table(["Tournament", ">Match", "Bots", "Cause"], rows)
    if status.failed_submissions:
        say("These uploads could not be checked. To try them again: arena retry -t NAME", "red")
        uploads = [(s.tournament, s.submission, s.bot, s.error) for s in status.failed_submissions]
        print_table(["Tournament", ">Submission", "Bot", "Cause"], uploads)


def print_verification(report: Verification) -> None:
    for problem in report.problems:
        say(f"Game {problem.game}: {problem.message}" if problem.game else problem.message, "red")
    if report.ok:
        say(f"Checked {plural(report.games, 'game')}: each follows the rules.", "green")
        if report.seed_hash:
            _print_schedule_and_seed(report)
    else:
        say(
            f"Failed: {plural(report.problem_count, 'problem')} in {plural(report.games, 'game')}.",
            "bold",
        )
        if report.games_to_play:
            say("If the missing games were never played, the organiser can play them: arena run")
    if report.withdrawn:
        say(f"Withdrawn, and left out of the ratings: {', '.join(report.withdrawn)}.")
    for each in report.rematches:
        games = plural(each.games, "game")
        say(f"Rematch: {games} of {each.bot}@{each.version}, on {local_time(each.time)}.")


def _print_schedule_and_seed(report: Verification) -> None:
    entries = plural(report.entries or 0, "entry", "entries")
    if report.games_to_play:
        say("None is doubled, and the standings follow from them.", "green")
        games = "at least " * report.sampled + plural(report.games_to_play, "game")
        say(f"It is open, and its {entries} have {games} still to play.", "bold")
        for gap in report.to_play[:_GAPS_SHOWN]:
            say(f"  {gap}")
    else:
        say("None is missing or doubled, and the standings follow from them.", "green")
        lineups = "Each sampled lineup" if report.sampled else "Every lineup"
        say(f"{lineups} of the {entries} has games 1 to {report.games_per_lineup:,}.", "green")
        if report.sampled:
            say("Each pair has its meetings. Which lineups were sampled cannot be checked.")
    if report.extra_games:
        extra = plural(report.extra_games, "more game")
        say(f"Some lineups have {extra} in all, from before a precision lowered that number.")
    if report.luck_checked:
        say("Each game's luck was worked out again, with the tournament's own model.", "green")
    if report.shuffles_checked and report.erased_games:
        games = plural(report.erased_games, "game")
        say(f"Shuffles follow from bots' names, so those in {games} of erased bots are unchecked.")
        say(f"Every other one comes from the seed whose hash is {report.seed_hash}.", "green")
    elif report.shuffles_checked:
        say(f"Every shuffle comes from the seed whose hash is {report.seed_hash}.", "green")
    else:
        say("The shuffles can be checked when the tournament is closed and its seed is known.")
