"""The task of a block: make its bots ready, play its matches, and hand over each as it ends."""

from collections.abc import Callable, Mapping, Set
from contextlib import closing

from referee.common.errors import PlatformError, Rejected
from referee.common.ticks import Tick
from referee.play.match.pool import Host
from referee.play.match.spec import MatchBot, MatchResult, MatchSpec
from referee.play.sandbox.base import SandboxProvider
from referee.play.tasks.messages import BlockOrder
from referee.play.tasks.stock import BotStock


class BlockTask:
    """A failure that concerns only some matches is raised when all the others have been played."""

    def __init__(self, order: BlockOrder, stock: BotStock, tick: Tick) -> None:
        self._order = order
        self._stock = stock
        self._tick = tick
        self._failure: Exception | None = None

    def play(
        self, host: Host, dropped: Set[int], hand_over: Callable[[Mapping[int, MatchResult]], None]
    ) -> None:
        """`dropped` has the ids that are no longer wanted. Another thread may add to it."""
        host.note_matches_to_come(self._order.matches_to_come)
        if specs := self._specs():
            with closing(host.submit(specs)) as block:
                while block.pending:
                    self._tick()
                    block.drop(block.pending.intersection(dropped))
                    results = {}
                    for id, outcome in block.take().items():
                        if isinstance(outcome, Exception):
                            self._failure = self._failure or outcome
                        else:
                            results[id] = outcome
                    if results:
                        hand_over(results)
        if self._failure:
            raise self._failure

    def _specs(self) -> dict[int, MatchSpec]:
        """Describe the matches whose bots could be prepared."""
        order, specs = self._order, {}
        ready: dict[tuple[SandboxProvider, str], MatchBot | None] = {}
        for id, match in order.matches.items():
            bots = [order.bots[key] for key in match.lineup]
            provider = self._stock.providers.choose({bot.name: bot.owner for bot in bots})
            for key in match.lineup:
                if (provider, key) not in ready:
                    ready[provider, key] = self._prepare(provider, key)
            seated = tuple(filter(None, (ready[provider, key] for key in match.lineup)))
            if len(seated) == len(match.lineup):
                specs[id] = MatchSpec(order.table, seated, match.deal_key, match.first, match.games)
        return specs

    def _prepare(self, provider: SandboxProvider, key: str) -> MatchBot | None:
        self._tick()
        bot = self._order.bots[key]
        try:
            prepared = self._stock.prepare(provider, bot, self._tick)
        except (PlatformError, Rejected, OSError) as error:
            self._failure = self._failure or error
            return None
        # No house bot searches, so the form makes no difference to one.
        if not bot.is_house:
            prepared = self._stock.in_tournaments_form(self._order.tournament, prepared)
        return MatchBot(key, prepared)
