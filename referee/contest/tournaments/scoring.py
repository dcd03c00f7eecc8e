"""Which luck model a new tournament gets."""

import base64
import hashlib

from sqlmodel import Session

from arena_sdk import Rules
from referee.common.errors import InputError
from referee.contest.core.lookup import rules_of
from referee.contest.store import tournaments
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.options import TournamentSettings
from referee.contest.tournaments.reports import Scoring
from referee.play.models import catalogue


def scoring_of(tournament: Tournament) -> Scoring:
    return "luck" if tournament.model_hash else "wins"


def model_hash(model: bytes) -> str:
    return hashlib.sha256(model).hexdigest()


def choose_model(
    session: Session, new: Tournament, options: TournamentSettings, other: Tournament | None
) -> bytes | None:
    """Choose the luck model. None means scoring by wins, by choice or for want of a model."""
    if (options.scoring or (scoring_of(other) if other else "luck")) == "wins":
        return None
    rules = rules_of(new)
    if options.luck_model is not None:
        return decode_model(options.luck_model, rules, new.seats)
    is_same_table = other and (rules_of(other), other.seats) == (rules, new.seats)
    copied = tournaments.luck_model(session, other) if other and is_same_table else None
    return copied or catalogue.read_luck_model(rules, new.seats)


def decode_model(text: str, rules: Rules, seats: int) -> bytes:
    """Decode a luck model from base64. Raise `InputError` unless it is one for that many seats."""
    from referee.play.models.luck import load_luck_model

    try:
        model = base64.b64decode(text, validate=True)
    except ValueError:
        raise InputError("The luck model is not valid base64.") from None
    load_luck_model(model, rules, seats)
    return model
