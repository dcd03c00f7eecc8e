"""A name for a bot whose author gave none. Bots' names are public, so it never says whose."""

import itertools
import random
import re
from collections.abc import Iterator

from sqlmodel import Session

from referee.common.errors import Forbidden, InputError
from referee.contest.core.access import Caller
from referee.contest.person import IDENTIFIERS, Person, name_words
from referee.contest.store import bots, submissions, tournaments, users
from referee.contest.store.tables import Tournament, User
from referee.contest.submissions.entries import bot_named, require_unclaimed

_ADJECTIVES = """agile bold brave breezy bright brisk calm clever cosmic crafty dapper daring deft
eager electric fearless fleet frosty gallant gentle golden hardy jolly keen lively lucky lunar
mellow merry mighty nimble patient plucky polar quiet rapid shrewd steady swift witty"""
_ANIMALS = """alpaca badger beetle bison cheetah condor cricket dolphin egret falcon ferret gazelle
gecko heron ibex jaguar kestrel koala lemur lynx magpie marmot meerkat narwhal newt ocelot octopus
osprey otter panda pelican penguin puffin quail salmon stoat tapir toucan walrus wombat"""
# A shorter word is part of too many others.
_TELLING_LENGTH = 3


def choose_name(session: Session, tournament: Tournament, owner: Caller, wish: str) -> str:
    """Choose a bot's name: that of the owner's entry or waiting upload, so that this replaces it.

    Failing that it is the wish, a name that they had before, or an invented one.
    """
    entered = [e.name for e in tournaments.entries(session, tournament) if owner.owns(e.owner_id)]
    waiting = reversed(
        submissions.unfinished_of(session, tournament.id, [owner.user_id, *owner.team_ids])
    )
    entered += [
        upload.name
        for upload in waiting
        if owner.owns(upload.user_id) and _is_free(session, upload.name, owner)
    ]
    if entered:
        return wish if wish in entered else entered[0]
    team = [session.get_one(User, id) for id in owner.team_ids]
    wishes = [wish] if wish and not _is_someones_name(session, owner.course.id, wish) else []
    earlier = [bot.name for bot in reversed(bots.owned_by(session, owner.team_ids))]
    return next(
        name
        for name in itertools.chain(wishes, earlier, _invented())
        if not any(_hints_at(name, user) for user in team) and _is_free(session, name, owner)
    )


def _invented() -> Iterator[str]:
    adjectives, animals = _ADJECTIVES.split(), _ANIMALS.split()
    for tries in itertools.count():
        number = f"-{random.randrange(2, 10 * tries)}" if tries > 20 else ""
        yield f"{random.choice(adjectives)}-{random.choice(animals)}{number}"


def _is_someones_name(session: Session, course_id: int, name: str) -> bool:
    return bool(users.directory_of(users.list_all(session, course_id)).find(name))


def _hints_at(name: str, user: User) -> bool:
    person = users.person_of(user) or Person()
    known = [user.name, *person.names, *(getattr(person, field) for field in IDENTIFIERS)]
    own = {word for text in known for word in name_words(text.partition("@")[0])}
    words = name_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    text = " ".join(name_words(name))
    return any(
        word in words or (word in text and len(word) >= (_TELLING_LENGTH if word.isascii() else 2))
        for word in own
    )


def _is_free(session: Session, name: str, owner: Caller) -> bool:
    try:
        require_unclaimed(session, bot_named(session, name, owner), owner)
    except (InputError, Forbidden):
        return False
    return True
