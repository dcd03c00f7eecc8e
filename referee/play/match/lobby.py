"""The matches that wait in a match host, and when each begins."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.play.match.games import GamesInPlay
from referee.play.match.live import Identity, LiveBot, LiveBots, identity_of
from referee.play.match.messages import Ticket
from referee.play.match.seats import Seats
from referee.play.match.spec import MatchBot, MatchSpec
from referee.play.match.window import Window

# After this long with no memory for its quick bots, a block is starved.
_STARVED_SECONDS = 10.0
# It is starved again after this long, if the memory that was freed for it was not enough.
_STARVED_AGAIN_SECONDS = 1.0


class Seated(NamedTuple):
    """A match that may begin, with a process for each position of its lineup."""

    ticket: Ticket
    spec: MatchSpec
    bots: Sequence[LiveBot]


@dataclass(eq=False)
class _Block:
    games: GamesInPlay
    # By id, each with the processes that it needs.
    matches: dict[int, tuple[MatchSpec, frozenset[Identity]]] = field(default_factory=dict)
    # How many of those matches need each.
    wanted: Counter[Identity] = field(default_factory=Counter)
    # The bots to start before any match begins. The calls would be small until all are live.
    gathering: dict[Identity, MatchBot] = field(default_factory=dict)
    starved_since: float | None = None

    def remove(self, id: int) -> None:
        for identity in self.matches.pop(id)[1]:
            self.wanted[identity] -= 1
            if not self.wanted[identity]:
                del self.wanted[identity]
                self.gathering.pop(identity, None)


class Lobby:
    def __init__(self, live: LiveBots, window: Window) -> None:
        self._live = live
        self._window = window
        self._blocks: dict[int, _Block] = {}
        # The keys of the bots that were found slow. They take no memory from others.
        self.slow_keys: set[str] = set()

    @property
    def wanted(self) -> set[Identity]:
        return set().union(*(block.wanted for block in self._blocks.values()))

    def add(self, number: int, matches: Mapping[int, MatchSpec], games: GamesInPlay) -> None:
        block = self._blocks.setdefault(number, _Block(games))
        for id, spec in matches.items():
            bots = {identity_of(bot, games): bot for bot in spec.lineup}
            block.matches[id] = spec, frozenset(bots)
            block.wanted.update(bots.keys())
            block.gathering |= bots

    def remove(self, ticket: Ticket) -> None:
        if (block := self._blocks.get(ticket.block)) and ticket.id in block.matches:
            block.remove(ticket.id)
            if not block.matches:
                del self._blocks[ticket.block]

    def needing(self, identity: Identity) -> list[Ticket]:
        return [
            Ticket(number, id)
            for number, block in self._blocks.items()
            for id, (_, identities) in block.matches.items()
            if identity in identities
        ]

    def take_starvation(self) -> bool:
        """Say whether a block has long had no memory for its quick bots."""
        long_ago = time.monotonic() - _STARVED_SECONDS
        starved = [b for b in self._blocks.values() if (b.starved_since or long_ago) < long_ago]
        for block in starved:
            block.starved_since = long_ago + _STARVED_AGAIN_SECONDS
        return bool(starved)

    def admit(self, seats: Seats) -> Iterator[Seated]:
        """Start the bots that are missing, and yield each match that can begin now.

        The caller must begin each one before it takes the next. A small block goes first.
        """
        full = seats.full()
        for number, block in sorted(self._blocks.items(), key=lambda each: len(each[1].wanted)):
            if self._is_gathering(block):
                continue
            may_start = True
            for id, (spec, identities) in list(block.matches.items()):
                if spec.games > block.games.free_rows:
                    break
                if not full.isdisjoint(identities):
                    continue
                chosen = seats.choose(spec, block.games)
                bots = [bot for bot in chosen if bot]
                missing = [one for one, bot in zip(spec.lineup, chosen, strict=True) if not bot]
                if not missing and all(bot.is_ready for bot in bots):
                    if seats.room_at(bots) > 0 and not seats.is_jammed(bots):
                        self.remove(Ticket(number, id))
                        yield Seated(Ticket(number, id), spec, bots)
                    elif crowded := seats.wanted_twice(bots):
                        self._try_to_start([crowded.bot], block.games)
                    else:
                        full.update(bot.identity for bot in bots if seats.is_full(bot))
                elif missing and may_start:
                    may_start = self._start_for_match(block, missing, bots)

    def _is_gathering(self, block: _Block) -> bool:
        """Start the block's bots, a few at a time, and say whether it should wait for any."""
        is_waiting = False
        for identity, bot in list(block.gathering.items()):
            if copies := self._live.copies(identity):
                if copies[0].is_worth_waiting_for:
                    is_waiting = True
                else:
                    del block.gathering[identity]
            elif not self._has_start_slot():
                return True
            elif self._try_to_start([bot], block.games):
                is_waiting = True
            else:
                break
        return is_waiting

    def _start_for_match(
        self, block: _Block, missing: Sequence[MatchBot], present: Sequence[LiveBot]
    ) -> bool:
        """Start the bots that a match lacks, and say whether that could be done."""
        if not self._has_start_slot():
            return False
        if not self._try_to_start(missing, block.games):
            if any(bot.cards or not bot.is_ready for bot in self._live):
                is_quick = self.slow_keys.isdisjoint(bot.key for bot in missing)
                block.starved_since = block.starved_since or (
                    time.monotonic() if is_quick else None
                )
                return False
            # Nothing else is in play, and one match always fits.
            self._window.make_room(
                len(missing), block.games.table.limits.memory_size, spared=present
            )
            for bot in missing:
                self._live.start(bot, block.games)
        block.starved_since = None
        return True

    def _try_to_start(self, bots: Sequence[MatchBot], games: GamesInPlay) -> bool:
        wanted = self.wanted
        spared = [bot for bot in self._live if bot.identity in wanted]
        if fits := self._window.make_room(len(bots), games.table.limits.memory_size, spared):
            for bot in bots:
                self._live.start(bot, games)
        return fits

    def _has_start_slot(self) -> bool:
        """Half of a start is spent waiting for Docker."""
        return sum(bot.is_worth_waiting_for for bot in self._live) < 2 * self._live.cores
