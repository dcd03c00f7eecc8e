"""The presenter's view of a final."""

from typing import Any

from fastapi import APIRouter, Response

from referee.contest.results.reports import Standing
from referee.web.render import render
from referee.web.session import OrganisersVisit, Visit
from referee.web.site import site_of
from referee.web.viewer_data import viewer_data

router = APIRouter(include_in_schema=False)


@router.get("/t/{tournament}/present")
def present(visit: OrganisersVisit) -> Response:
    # Once all is played, what is announced must not be even seconds old.
    is_running = visit.service.progress(visit.name).waiting > 0
    standings = visit.service.allowing_lag(is_running).standings(visit.name)
    rated, show = [bot for bot in standings.bots if bot.elo is not None], None
    if len(rated) > 1:
        one, other = sorted(rated[:2], key=lambda bot: bot.name)
        highlights = site_of(visit.request).slow_reports.get(
            "highlights",
            (visit.tournament.id, one.name, one.version, other.name, other.version),
            (one.games, other.games),
            lambda: _highlights(visit, one.name, other.name),
        )
        if highlights is not None:
            places = [_place(bot, visit.tournament.hide_owners) for bot in rated]
            show = {"places": places, "highlights": highlights}
    return render(visit.request, "present.html", standings=standings, rated=rated, show=show)


def _highlights(visit: Visit, one: str, other: str) -> list[dict[str, Any]]:
    return [
        {"title": each.title, "text": each.text, "turn": each.turn}
        | {"replay": viewer_data(each.replay, None, with_notes=False)}
        for each in visit.service.highlights(visit.name, one, other)
    ]


def _place(bot: Standing, hide_owners: bool) -> dict[str, Any]:
    """The whole room sees it, so the owners are hidden here as from any user."""
    owner = "" if hide_owners else bot.team or bot.owner or ""
    place = bot.model_dump(include={"rank", "name", "elo", "high", "rank_low", "rank_high"})
    return place | {"owner": "house bot" if bot.house else owner}
