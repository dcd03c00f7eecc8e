"""Mail that waits to be sent. Any command can queue it, and a server with mail set up sends it."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, insert
from sqlmodel import Session, col, select

from referee.contest.store.tables import Mail, User, now

# Older mail is dropped, so that none piles up where no server sends it.
KEPT_SECONDS = 24 * 3600


def queue(session: Session, to: Collection[User], subject: str, text: str, path: str) -> int:
    """Queue a mail for each of the users who has an email and is not revoked. Say how many."""
    session.execute(delete(Mail).where(col(Mail.created) <= now() - KEPT_SECONDS))
    common = {"subject": subject, "text": text, "path": path, "created": now(), "due": now()}
    rows = [common | {"user_id": user.id} for user in to if user.email_key and user.token_hash]
    if rows:
        session.connection().execute(insert(Mail), rows)
    return len(rows)


def due(session: Session, most: int) -> Sequence[tuple[Mail, str | None]]:
    """List the oldest mails that are due, each with its address."""
    query = select(Mail, User.email_key).join(User).where(col(User.email_key).is_not(None))
    query = query.where(Mail.due <= now(), Mail.created > now() - KEPT_SECONDS)
    return session.exec(query.order_by(col(Mail.id)).limit(most)).all()
