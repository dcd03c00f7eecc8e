"""Handing queued mail to the server that sends it."""

from sqlalchemy import delete
from sqlmodel import col

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.reports import OutgoingMail
from referee.contest.core.scoping import whole_arena
from referee.contest.store import outbox
from referee.contest.store.tables import Mail, now

_AT_ONCE = 20
RETRY_SECONDS = 600


@operation(who=Role.LOCAL, scope=whole_arena)
def take_mails(arena: Arena, caller: Caller) -> list[OutgoingMail]:
    """Take some mails to send. Any that is not finished within ten minutes is handed out again."""
    with arena.database.read() as session:
        if not outbox.due(session, 1):
            return []
    with arena.database.write() as session:
        found = outbox.due(session, _AT_ONCE)
        for mail, _ in found:
            mail.due = now() + RETRY_SECONDS
        return [OutgoingMail(**mail.model_dump(), address=address or "") for mail, address in found]


@operation(who=Role.LOCAL, scope=whole_arena)
def finish_mail(arena: Arena, caller: Caller, id: int) -> None:
    """Forget a mail that was sent, or that the mail server has refused for good."""
    with arena.database.write() as session:
        session.execute(delete(Mail).where(col(Mail.id) == id))
