"""`arena review`: play a bot against the reference player, and judge its moves."""

import hashlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from pydantic import Field

from referee.common import settings
from referee.common.errors import Rejected
from referee.common.limits import check_games
from referee.common.text import ProgressCallback
from referee.play.models.catalogue import require_models
from referee.play.replay.files import replay_writer
from referee.play.replay.replay import Replay
from referee.play.review.reports import Review, StoredReview
from referee.play.review.summary import Summary
from referee.play.workbench.played_games import PlayedGames
from referee.play.workbench.series import ParticipantReport, PlaySetup, play_in_shares

REFERENCE = "reference"
FILES_KEPT = 50


class ReviewReport(Review):
    seed: str
    bot: ParticipantReport
    stored: StoredReview | None = Field(
        default=None, description="When logged in: of the entry with its name, if that is yours."
    )


def review(
    setup: PlaySetup,
    seats: int,
    games: int,
    keep: Callable[[PlayedGames], None],
    show: ProgressCallback = lambda done, total: None,
    replays: Path | None = None,
    rules_spec: str | None = None,
) -> ReviewReport:
    """Play a bot against the reference player, and judge its moves.

    `replays` is where `keep` saves the games. Without it, those that the report cites are saved.
    """
    check_games(games)
    setup.require_bots("review")
    reference = require_models(setup.rules, seats, rules_spec).reference.read_bytes()
    spec = setup.spec_at(seats=seats, reference=reference)
    bot = ParticipantReport(name=setup.participants[0].name)
    others = [REFERENCE, *(f"{REFERENCE}#{copy}" for copy in range(2, seats + 1))]
    names = [bot.name, *(name for name in others if name != bot.name)][:seats]
    summary = Summary(bot.name, setup.rules, seats)
    with closing(play_in_shares(setup, spec, games, show)) as results:
        for result in results:
            bot.add(result.bots[0])
            setup.require_started(0, result.bots[0])
            if reason := result.bots[0].start_error:
                raise Rejected(f"{bot.name} cannot be reviewed. {reason}")
            keep(played := PlayedGames.of(result, setup.rules, names))
            summary.add(played.replays())
    file = replays or _save(summary.games_shown())
    return ReviewReport(**dict(summary.report(file)), seed=setup.seed, bot=bot)


def _save(replays: list[Replay]) -> Path:
    """Under a name that comes from the games, beside the files of the last reviews."""
    folder = settings.private_folder("reviews")
    games = repr([(replay.checksum(), replay.notes, replay.printed) for replay in replays])
    path = folder / f"{hashlib.sha256(games.encode()).hexdigest()[:8]}.jsonl"
    with replay_writer(path) as write:
        for replay in replays:
            write(replay)
    # Another review may be doing the same.
    with suppress(FileNotFoundError):
        saved = folder.glob("[0-9a-f]" * 8 + ".jsonl")
        for old in sorted(saved, key=lambda file: file.stat().st_mtime)[:-FILES_KEPT]:
            old.unlink()
    return path
