"""The whole pipeline: fit the reference player, fit the luck model, and try both on fresh games."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena_sdk import Rules
from referee.play.models.luck import load_luck_model
from referee.play.models.network import Network
from referee.play.models.self_play import Style, self_play
from referee.play.models.training import Trainer, Watch, work_of

# The reference player levels off sooner than the luck model.
_REFERENCE_SHARE = 0.25
_TRIAL_SHARE = 0.05


@dataclass(frozen=True)
class Trial:
    """How the models did on games that they were not fitted on."""

    seats: int
    games: int
    # How many times fewer games give the same error, once luck is taken out.
    gain: float
    # The reference player's share of wins, with hoarder in every other seat.
    reference_wins: float


@dataclass(frozen=True)
class FittedModels:
    reference: bytes
    luck: bytes
    trials: list[Trial]


def fit_models(
    rules: Rules, tables: Sequence[int], plays: int, seed: int, watch: Watch
) -> FittedModels:
    """Fit one pair of networks for all of `tables`, from about `plays` moves of self-play."""
    rng = np.random.default_rng(seed)
    trainer = Trainer(rules, tables, rng)
    luck_share = 1 - _REFERENCE_SHARE - _TRIAL_SHARE
    reference = trainer.fit_reference(
        int(_REFERENCE_SHARE * plays), lambda done: watch(_REFERENCE_SHARE * done)
    ).to_bytes()
    player = Network.from_bytes(reference)
    luck = trainer.fit_luck(
        player, int(luck_share * plays), lambda done: watch(_REFERENCE_SHARE + luck_share * done)
    ).to_bytes()
    trials = []
    for seats in tables:
        share = _TRIAL_SHARE / len(tables)
        trials.append(try_models(rules, seats, reference, luck, share * plays, seed + 1))
        watch(1 - share * (len(tables) - len(trials)))
    return FittedModels(reference, luck, trials)


def try_models(
    rules: Rules, seats: int, reference: bytes, luck: bytes, plays: float, seed: int
) -> Trial:
    """Test both models on games where the reference takes each seat in turn among hoarders."""
    rng = np.random.default_rng(seed)
    trainer, player = Trainer(rules, [seats], rng), Network.from_bytes(reference)
    model, games = load_luck_model(luck, rules, seats), trainer.games_per_batch(seats)
    is_reference = (np.arange(seats) + np.arange(games)[:, None] // seats) % seats == 0
    styles = np.where(is_reference, Style.REFERENCE, Style.HOARDER)
    wins, lucks = [], []
    while plays > 0:
        played = self_play(trainer.rules, player, styles, rng)
        wins.append(played.results(seats)[is_reference])
        lucks.append(model.luck(played.events, played.lengths)[is_reference])
        plays -= work_of(played)
    won = np.concatenate(wins)
    spread = np.cov(won, np.concatenate(lucks)) + 1e-9 * np.eye(2)
    gain = spread[0, 0] * spread[1, 1] / np.linalg.det(spread)
    return Trial(seats, len(won), float(gain), float(won.mean()))
