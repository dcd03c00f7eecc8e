"""One game with all that is needed to read it, and its JSON."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from arena_sdk import Event, Forfeit, Rules, RulesError
from arena_sdk._bot import cut_note
from arena_sdk._engine import (
    CARDS,
    FAULT_REASONS,
    card_code,
    codes,
    coins,
    decode_events,
    event_json,
    forfeits_in,
)
from arena_sdk._rulefile import rules_from_json, rules_json
from referee.common.errors import InputError
from referee.common.text import name_key
from referee.play.replay.record import GameRecord

FORMAT = 1
_CARD_CODES = {str(card): card_code(card) for card in CARDS}
_REASON_CODES = {reason: code for code, reason in enumerate(FAULT_REASONS, start=1)}
_event_json = lru_cache(maxsize=50_000)(event_json)
_name_key = lru_cache(maxsize=4096)(name_key)
_rules_json = lru_cache(maxsize=16)(rules_json)


@dataclass(frozen=True)
class Replay:
    id: str
    tournament: str | None
    rules: Rules
    number: int
    seats: tuple[str, ...]
    versions: tuple[int | None, ...]
    rng_seeds: tuple[int, ...]
    winner: int | None
    events: Sequence[int]
    # These two go by turn. They are private: a replay has only those that its reader may see.
    notes: Mapping[int, str] = field(default_factory=dict)
    printed: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        game: GameRecord,
        match: int | str,
        rules: Rules,
        lineup: Sequence[tuple[str, int | None]],
        tournament: str | None = None,
        notes: Mapping[int, str] | None = None,
        printed: Mapping[int, str] | None = None,
    ) -> Replay:
        names, versions = zip(*(lineup[position] for position in game.seating), strict=True)
        return cls(
            f"{match}-{game.number}",
            tournament,
            rules,
            game.number,
            names,
            versions,
            tuple(game.rng_seeds),
            game.winner,
            game.events,
            notes or {},
            printed or {},
        )

    @property
    def label(self) -> int | str:
        """The name that commands use for the game: its id in a tournament, or else its number."""
        return self.id if self.tournament else self.number

    @property
    def turn_seats(self) -> list[int]:
        """The seat of each turn, which is a play or a forfeit."""
        fields = map(codes.unpack, self.events)
        return [seat for kind, seat, _, _ in fields if kind in (codes.PLAY, codes.FORFEIT)]

    def lives_between_turns(self) -> Iterator[list[int]]:
        """Yield every seat's lives before each turn, and once more at the end."""
        lives = [self.rules.lives] * len(self.seats)
        for kind, seat, _, value in map(codes.unpack, self.events):
            if kind in (codes.PLAY, codes.FORFEIT):
                yield lives.copy()
            if kind in (codes.BUST, codes.FORFEIT):
                lives[seat] = value if kind == codes.BUST else 0
        yield lives

    def lives_before(self, turn: int) -> list[int]:
        """The lives that each seat had before this turn."""
        return next(itertools.islice(self.lives_between_turns(), turn - 1, None))

    def seat_of(self, bot: str) -> int | None:
        """Find a bot's seat, or None if it did not play. `bot` is NAME or NAME@VERSION."""
        wanted = _name_key(bot)
        for seat, (name, version) in enumerate(zip(self.seats, self.versions, strict=True)):
            key = _name_key(name)
            if wanted in (key, f"{key}@{version}", f"{key}@v{version}"):
                return seat
        return None

    def with_notes_of(self, seat: int | None) -> Replay:
        """Keep only one seat's notes and prints, since another's could reveal its cards.

        With no seat, all are kept.
        """
        if seat is None or not (self.notes or self.printed):
            return self
        own = {turn for turn, mover in enumerate(self.turn_seats, start=1) if mover == seat}
        return replace(
            self,
            notes={turn: text for turn, text in self.notes.items() if turn in own},
            printed={turn: text for turn, text in self.printed.items() if turn in own},
        )

    @property
    def places(self) -> list[int]:
        out: dict[int, int] = {}
        for event in self.events:
            kind, seat, _, lives = codes.unpack(event)
            if kind == codes.FORFEIT or (kind == codes.BUST and not lives):
                out.setdefault(seat, len(self.seats) - len(out))
        return [out.get(seat, 1) for seat in range(len(self.seats))]

    @property
    def plays(self) -> int:
        return codes.count_plays(self.events)

    @property
    def forfeits(self) -> list[Forfeit]:
        return forfeits_in(self.events)

    @property
    def coins(self) -> tuple[int, ...] | None:
        return coins(self.rules, len(self.seats), self.winner) if self.rules.betting else None

    def history(self, seat: int | None = None) -> list[Event]:
        """List the game's events. Given `seat`, the cards that it could not see are hidden."""
        if seat is None:
            return decode_events(self.events)
        self.check_seat(seat)
        return decode_events(map(codes.AS_SEEN_BY[seat], self.events))

    def check_seat(self, seat: int) -> None:
        if not 0 <= seat < len(self.seats):
            seats = ", ".join(f"{number} ({name})" for number, name in enumerate(self.seats))
            raise InputError(f"Game {self.id} has no seat {seat}. Its seats are {seats}.")

    def to_json(self, seat: int | None = None, with_notes: bool = False) -> dict[str, Any]:
        """Convert the game to JSON: the whole of it, or only what one seat saw."""
        data = {
            "kind": "game",
            "format": FORMAT,
            "id": self.id,
            "tournament": self.tournament,
            "number": self.number,
            "rules": _rules_json(self.rules),
            "seats": list(self.seats),
            "versions": list(self.versions),
            "rng_seeds": [x if seat in (None, s) else None for s, x in enumerate(self.rng_seeds)],
            "winner": self.winner,
            "places": self.places,
            **({"coins": list(self.coins)} if self.coins else {}),
            "events": list(map(_event_json, self.history(seat))),
        }
        if with_notes:
            data |= self.with_notes_of(seat)._notes_json()
        return data | ({"checksum": self.checksum()} if seat is None else {"seen_by": seat})

    def _notes_json(self) -> dict[str, Any]:
        seats = self.turn_seats if self.notes or self.printed else []
        return {
            key: [{"turn": t, "seat": seats[t - 1], "text": texts[t]} for t in sorted(texts)]
            for key, texts in (("notes", self.notes), ("printed", self.printed))
            if texts
        }

    def checksum(self) -> str:
        """Hash the game, to show a change that the rules would not, as to a card never played."""
        parts = [self.id, self.seats, self.versions, self.rng_seeds, self.winner, list(self.events)]
        return hashlib.sha256(json.dumps(parts, separators=(",", ":")).encode()).hexdigest()[:16]

    @classmethod
    def from_json(cls, data: Any) -> Replay:
        """Read a game from JSON, or raise `InputError` if malformed. Legality is not checked."""
        try:
            if data["format"] != FORMAT:
                raise InputError(f"It has format {data['format']!r:.20}. Try a newer release.")
            if "seen_by" in data:
                raise InputError("It holds only one seat's view. Save it again with every seat.")
            return cls._parse(data)
        except KeyError as error:
            raise InputError(
                f"It is not a whole replay: {error!s:.60} is missing or wrong."
            ) from None
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"It is not a valid replay: {error!s:.200}") from None

    @classmethod
    def _parse(cls, data: Any) -> Replay:
        rules = parse_rules(data["rules"])
        seats = tuple(_typed(name, str) for name in _typed(data["seats"], list))
        rules.check_seats(len(seats))
        versions = tuple(None if v is None else _typed(v, int) for v in data["versions"])
        rng_seeds = tuple(_typed(seed, int) for seed in data["rng_seeds"])
        if not len(seats) == len(versions) == len(rng_seeds):
            raise ValueError("seats, versions and rng_seeds differ in length.")
        replay = cls(
            _typed(data["id"], str),
            None if data["tournament"] is None else _typed(data["tournament"], str),
            rules,
            _typed(data["number"], int),
            seats,
            versions,
            rng_seeds,
            None if data["winner"] is None else _seat(data["winner"], len(seats)),
            [code for event in data["events"] for code in _event_codes(event, len(seats))],
            _by_turn(data.get("notes", ())),
            _by_turn(data.get("printed", ())),
        )
        turns = [*replay.notes, *replay.printed]
        if turns and not 0 < min(turns) <= max(turns) <= len(replay.turn_seats):
            raise ValueError("it has a note on a turn that was not played.")
        return replay


def parse_rules(data: Any) -> Rules:
    """Read rules from JSON. Equal rulesets come back as one object, and share its move tables."""
    if not isinstance(data, dict):
        raise RulesError("The rules must be an object.")
    return _parse_rules(json.dumps(data))


@lru_cache(maxsize=16)
def _parse_rules(text: str) -> Rules:
    return rules_from_json(json.loads(text))


def _by_turn(notes: Any) -> dict[int, str]:
    return {_typed(note["turn"], int): cut_note(_typed(note["text"], str)) for note in notes}


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"{value!r:.40} should be of type {kind.__name__}.")
    return value


def _seat(value: Any, seats: int) -> int:
    if type(value) is not int or not 0 <= value < seats:
        raise ValueError(f"there is no seat {value!r:.20}.")
    return value


def _event_codes(event: Any, seats: int) -> list[int]:
    kind = event["type"]
    if kind == "shuffle":
        return [codes.SHUFFLE]
    seat = _seat(event["dealer" if kind == "round" else "seat"], seats)
    match kind:
        case "play":
            card, count = _CARD_CODES[event["card"]], _typed(event["count"], int)
            return [codes.pack(codes.PLAY, seat, card, count)]
        case "draw":
            return [codes.pack(codes.DRAW, seat, _CARD_CODES[event["card"]])]
        case "deal":
            return [codes.pack(codes.DEAL, seat, _CARD_CODES[card]) for card in event["cards"]]
        case "round":
            return [codes.pack(codes.ROUND, seat)]
        case "forget":
            return [codes.pack(codes.FORGET, seat)]
        case "bust":
            return [codes.pack(codes.BUST, seat, 0, _typed(event["lives"], int))]
        case "forfeit":
            return [codes.pack(codes.FORFEIT, seat, 0, _REASON_CODES[event["reason"]])]
    raise ValueError(f"there is no event {kind!r:.20}.")
