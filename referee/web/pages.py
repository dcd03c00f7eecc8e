"""The pages that anyone may read: a tournament's standings, rules and games."""

from dataclasses import replace

from fastapi import Request, Response

from referee.contest.results.reports import GameFilter
from referee.play.replay.narrate import describe_cards, describe_rules
from referee.web.render import render, standings_tables
from referee.web.session import AnyVisit, ServiceForVisitor, readers_router, visit_to
from referee.web.viewer_data import viewer_data

GAMES_PER_PAGE = 25

router = readers_router()


@router.get("/t/{tournament}")
def standings(visit: AnyVisit) -> Response:
    report = visit.service.standings(visit.name)
    if visit.tournament.hide_owners and not visit.service.caller.is_staff:
        # The one name left is the reader's own, and without it all readers share the tables.
        report.bots = [bot.without_owner() for bot in report.bots]
    own = [bot for bot in report.bots if bot.name in visit.tournament.entered]
    tables = standings_tables(report)
    return render(visit.request, "standings.html", standings=report, own=own, tables=tables)


@router.get("/t/{tournament}/head-to-head")
def head_to_head(visit: AnyVisit, bot: str = "") -> Response:
    """Show one bot's results against the field: by default the visitor's, else the leader's."""
    field = visit.service.standings(visit.name).bots
    name = bot or next(iter(visit.tournament.entered or [each.name for each in field[:1]]), None)
    report = visit.service.show_bot(visit.name, name) if name else None
    met = {meeting.opponent: meeting for meeting in report.opponents} if report else {}
    return render(visit.request, "head_to_head.html", field=field, bot=report, met=met)


@router.get("/t/{tournament}/rules")
def rules(visit: AnyVisit) -> Response:
    ruleset = visit.tournament.rules
    sentences, cards = describe_rules(ruleset), describe_cards(ruleset)
    return render(visit.request, "rules.html", sentences=sentences, cards=cards)


@router.get("/t/{tournament}/games")
def games(
    visit: AnyVisit,
    bot: str = "",
    against: str = "",
    lost: bool = False,
    faults: bool = False,
    after: str | None = None,
) -> Response:
    wanted = GameFilter(bot or None, lost, faults, GAMES_PER_PAGE, after, against or None)
    wanted = wanted if bot else replace(wanted, lost=False)
    found = visit.service.list_games(visit.name, wanted)
    names = sorted(each.name for each in visit.service.standings(visit.name).bots)
    return render(visit.request, "games.html", games=found, wanted=wanted, names=names)


@router.get("/games/{game}")
def replay(
    request: Request, service: ServiceForVisitor, game: str, seat: int | None = None
) -> Response:
    found = service.replay(game)
    visit_to(request, service, found.tournament or "")
    return render(request, "replay.html", replay=viewer_data(found, seat, with_notes=True))


@router.get("/status")
def status(request: Request, service: ServiceForVisitor) -> Response:
    return render(request, "status.html", report=service.status())
