"""Each limit that the manual gives is the figure in the code."""

import re
from pkgutil import resolve_name

import pytest

from referee.common.limits import KB, MB, RANGES, Limits
from tests.support.command import ROOT

# By page, its words. Between braces is a constant of `referee`, or else of `arena_sdk`.
WORDS = {
    "../README.md": [
        "{L.cpus} CPU, {L.memory_size} MB, no network, and {L.clock_increment} ms a decision",
        "2 to {_engine.codes.MAX_SEATS} seats",
        "up to {contest.tournaments.planning.MAX_ENTRIES} entries",
    ],
    "commands.md": [
        "Plays {common.limits.DEFAULT_GAMES} games",
        "`undecided` after {common.limits.DEFAULT_MAX_COMPARE_GAMES} games",
        "up to {play.workbench.compare.MAX_FIELD} bots",
        "Plays {common.limits.DEFAULT_REVIEW_GAMES} games",
        "may have {common.text.MAX_NOTE} characters",
        "newest {common.limits.DEFAULT_RECORD_ROWS} attempts",
        "from {common.limits.MIN_PRECISION} to {common.limits.MAX_PRECISION}",
        "up to {contest.store.results.LOGS_KEPT} matches",
        "up to {contest.people.team_changes.MAX_NAMED_MEMBERS} users",
        "{contest.tournaments.planning.MAX_MATCHES} matches and {common.limits.MAX_GAMES} games",
    ],
    "course-files.md": [
        "{contest.people.roster_file.MAX_SIZE} MB, {contest.people.roster_file.MAX_ROWS} rows",
        "{contest.people.roster_file.MAX_COLUMNS} columns",
        "{contest.people.roster._MAX_CELLS} cells",
        "{contest.people.roster_file.MAX_LINES} lines",
        "up to {play.bundle.layout.MAX_ENTRIES} files",
        "unpack to {contest.hand_ins.download.MAX_TAR_SIZE} MB",
    ],
    "courses.md": [
        "may have {contest.courses.courses.MAX_COURSES} courses",
        "up to {common.text.MAX_ANNOUNCEMENT} characters",
    ],
    "formats.md": [
        "at most {play.replay.files.MAX_EXPANSION} times its size",
        "A line may have {play.replay.files.MAX_LINE} MB",
        "A JSON body may have {common.limits.MAX_REQUEST_SIZE} MB",
        "at most {contest.results.stored_games.PAGE_GAMES} games",
        "about {contest.results.stored_games.PAGE_MATCHES} matches",
        "or {contest.results.stored_games.PAGE_LOGS} logs",
    ],
    "hosting.md": [
        "up to {common.limits.DEFAULT_SUBMISSIONS_PER_HOUR} times an hour",
        "{web.forms.MAX_FORM} MB, one with a roster {common.limits.MAX_REQUEST_SIZE} MB",
    ],
    "integrity.md": [
        "first {contest.integrity.code.MAX_SOURCE_SIZE} KB",
        "up to {contest.integrity.thrown_games.MAX_FINDINGS}.",
    ],
    "languages.md": [
        "up to {play.bundle.source_code.MAX_SOURCE_SIZE} MB of source",
        "less {play.sandbox.launch._OUTSIDE_THE_HEAP} MB",
        "up to {play.sandbox.build.MAX_OUTPUT} KB",
    ],
    "library.md": [
        "up to {L.submission_size} MB",
        "come to {play.workbench.attributes._MAX_SIZE} KB",
    ],
    "line-protocol.md": ["up to {play.match.pace.MAX_GAMES} games by turns"],
    "logging-in.md": [
        "within {contest.sign_in.reports.LINK_MINUTES} minutes",
        "{contest.sign_in.joining.DEFAULT_DAYS} days by default",
        "and {contest.sign_in.joining.MAX_DAYS} at most",
        "has {contest.sign_in.joining.MAX_USERS} users",
        "may have {contest.sign_in.account.MAX_TOKENS} tokens",
    ],
    "marks.md": ["may have {contest.grades.rubric.MAX_SIZE} KB"],
    "organising.md": [
        "up to {contest.submissions.uploads.REFUSALS_KEPT_PER_HOUR} refusals",
        "last {contest.submissions.outcomes.REJECTIONS_KEPT} rejected uploads",
    ],
    "protocol.md": [
        "up to {play.match.wire.MAX_BATCH} turns",
        "may have {play.match.stream.MAX_RESPONSE} MiB",
    ],
    "review.md": [
        "newest {contest.results.stored_games.MAX_JUDGED} stored games",
        "newest {contest.results.stored_review._MAX_MATCHES} matches",
        "at {contest.results.stored_games._MAX_JUDGED_EVENTS} events",
        "or {contest.results.stored_games._MAX_JUDGED_MATCHES} matches",
        "last {play.workbench.review.FILES_KEPT} runs",
        "| {_bot.MAX_NOTE_BYTES} bytes |",
        "| {play.match.notes._MAX_SIZE} characters",
        "{contest.store.notes.LOG_SIZES_KEPT} times that",
        "up to {contest.store.notes.MATCHES_KEPT} matches",
    ],
    "rules.md": [
        "up to {_engine.rules.MAX_CHOICES} amounts within ±{_engine.rules.MAX_ADD}",
        "may have {_rulefile.MAX_FILE_BYTES} KB",
    ],
    "sandbox.md": ["under {contest.store.database._RESERVED_SPACE} MB"],
    "scaling.md": [
        "up to {contest.dispatch.invitations.MAX_INVITATIONS}.",
        "after {cluster.hub.SILENCE_SECONDS} to",
        "within {cluster.worker.REPAIR_SECONDS} s",
        "At a count of {contest.dispatch.losses.SUSPECT_AFTER}, the match",
        "lost a worker for {contest.dispatch.losses.CALM_SECONDS} s",
        "At {contest.dispatch.losses.MAX_LOST_WORKERS}, it is set aside",
        "A join file may have {cluster.join_file.MAX_SIZE} KB",
    ],
    "site.md": [
        "of up to {web.upload.MAX_EDITED} MB",
        "first {contest.results.reports.HEAD_TO_HEAD} bots",
        "over {web.viewer_data.MAX_REVIEWED_TURNS} plays",
        "{common.text.MAX_TITLE} characters, and a description {common.text.MAX_DESCRIPTION}",
        "newest {contest.results.highlights._MAX_GAMES} games",
    ],
    "writing-a-bot.md": [
        "| Start-up | {L.startup_time} s",
        "| One decision | {L.decision_time} s",
        "| {L.clock_increment} ms per decision + {L.clock_per_game} ms per game",
        "and {L.clock_time} s to warm up",
        "by default {L.clock_games}",
        "After {play.match.player._HOPELESS_TIMEOUTS} such games",
        "Up to {play.match.pace.MAX_GAMES} live at once",
        "| {L.waiting_factor} times each",
        "| Memory | {L.memory_size} MB",
        "| CPUs | {L.cpus} |",
        "| Processes and threads | {L.processes} |",
        "| {L.scratch_size} MB each",
        "per match | {L.crashes} |",
        "| {L.log_size} KB, head and tail",
        "| {L.submission_size} MB unpacked, {L.submission_files} files",
        "| Its wheels | {L.wheels_size} MB",
        "| {L.build_time} s, {L.build_memory} MB of memory, {L.build_size} MB of output",
        "at most {play.match.sizing.MAX_GAMES_PER_MATCH} games",
        "logs of {contest.store.results.LOGS_KEPT} matches",
        "At most {play.bundle.settings_files._MAX_TOML_BYTES} KB",
        "At most {play.bundle.ignore.MAX_BYTES} KB",
        "up to {common.text.MAX_NAME} characters",
        "may list {play.bundle.layout.MAX_ENTRIES} files",
        "{play.bundle.pack._MAX_NAME_CHARACTERS} characters in their paths",
        "unpack to about {play.bundle.pack.TAR_SIZE_FACTOR} times",
        "plays {play.tasks.check.GAMES} games against",
        "up to {play.bundle.requirements.MAX_REQUIREMENTS} packages",
        "packages in {play.bundle.dependencies._MAX_BYTES} MB",
        "up to {_engine.rollouts.MAX_SAMPLES} samples",
        "up to {vector._MAX_GAMES} games",
    ],
}
UNITS = {" KB": KB, " MB": MB, " MiB": MB, " ms": 0.001}
FIGURE = re.compile(r"\{([\w.]+)\}( KB| MB| MiB| ms)?")


def figure(found):
    """`L` stands for the default limits of a bot."""
    name, unit = found[1], found[2] or ""
    if name.startswith("L."):
        value = getattr(Limits(), name[2:])
    else:
        package = "referee" if (ROOT / "referee" / name.partition(".")[0]).is_dir() else "arena_sdk"
        value = resolve_name("{}.{}:{}".format(package, *name.rsplit(".", 1)))
    return f"{value / UNITS.get(unit, 1):,.10g}{unit}"


@pytest.mark.parametrize("page", WORDS)
def test_the_page_gives_the_codes_figures(page):
    text = (ROOT / "docs" / page).read_text()
    wanted = [FIGURE.sub(figure, words) for words in WORDS[page]]
    assert [words for words in wanted if words not in text] == []


def test_every_limit_of_a_bot_is_among_them():
    assert set(re.findall(r"\{L\.(\w+)", " ".join(WORDS["writing-a-bot.md"]))) >= set(RANGES)
