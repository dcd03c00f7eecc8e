"""A match host's floor in the test's own process, so that messages can arrive in one step."""

import asyncio

from referee.play.match.floor import Floor
from referee.play.match.messages import Ended, NewBlock, Orders
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import PLENTY, bot, round_robin


async def play_in_steps(*steps):
    """Each step is a budget and some matches. Return the outcomes of the last."""
    sent = asyncio.Queue()
    floor = Floor(sent.put_nowait)
    playing = asyncio.create_task(floor.run())
    try:
        for number, (budget, matches) in enumerate(steps):
            floor.receive(Orders(2, budget))
            floor.receive(NewBlock(number, matches))
            outcomes = {}
            async with asyncio.timeout(60):
                while len(outcomes) < len(matches):
                    if isinstance(message := await sent.get(), Ended):
                        outcomes |= message.outcomes[number]
        return outcomes
    finally:
        playing.cancel()
        await asyncio.wait([playing])


def test_a_match_that_gives_way_in_the_step_that_deals_it_is_played_later():
    first = round_robin(ProcessProvider(print), [bot("greedy")] * 3, 2)
    second = {pair: spec._replace(first=3) for pair, spec in first.items()}

    outcomes = asyncio.run(play_in_steps((PLENTY, first), (1, second)))

    assert [len(result.winners) for result in outcomes.values()] == [2, 2, 2]
