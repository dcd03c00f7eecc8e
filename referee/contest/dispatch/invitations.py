"""Making and revoking the files with which workers join."""

from referee.cluster.join_file import JoinFile
from referee.cluster.tls import new_identity
from referee.common.errors import InputError, NotFound, Remedy
from referee.common.extras import require_extra
from referee.common.text import clean_name, name_key
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.core.timestamps import to_datetime
from referee.contest.dispatch.reports import InvitationReport, Invitations
from referee.contest.store import cluster
from referee.contest.store.tables import Invitation

MAX_INVITATIONS = 1000


@operation("POST", "/cluster/invitations", who=Role.ORGANISER_OF_ALL, scope=whole_arena, status=201)
def invite_worker(arena: Arena, caller: Caller, name: str) -> JoinFile:
    """Make the file with which a worker joins. It is a secret, and cannot be shown again."""
    name = clean_name(name, "worker")
    with arena.database.read() as session:
        own = cluster.find(session)
    if not own or not own.address:
        raise InputError(
            "This arena has never taken workers from other machines, so the file would have no "
            "address in it.",
            Remedy.TAKE_WORKERS,
        )
    require_extra("cluster")
    identity = new_identity()
    with arena.database.write() as session:
        if taken := session.get(Invitation, name_key(name)):
            raise InputError(
                f"{taken.name} is invited already. Choose another name, or revoke that one first."
            )
        if len(cluster.invitations(session)) >= MAX_INVITATIONS:
            raise InputError(
                f"An arena may have at most {MAX_INVITATIONS:,} invitations. Revoke one first. "
                "Any number of workers can join with the same file."
            )
        session.add(Invitation(key=name_key(name), name=name, certificate=identity.certificate))
        record_action(session, caller, f"Invited the worker {name}.")
    return JoinFile(
        name=name,
        address=own.address,
        hub_certificate=own.certificate,
        certificate=identity.certificate,
        key=identity.key,
    )


@operation("DELETE", "/cluster/invitations/{name}", who=Role.ORGANISER_OF_ALL, scope=whole_arena)
def revoke_worker(arena: Arena, caller: Caller, name: str) -> InvitationReport:
    """Stop a join file from working, and cut off every worker that has joined with it."""
    with arena.database.write() as session:
        if not (found := session.get(Invitation, name_key(name))):
            raise NotFound(f"No worker called {name!r:.80} is invited.", Remedy.LIST_INVITATIONS)
        session.delete(found)
        record_action(session, caller, f"Revoked the invitation of the worker {found.name}.")
        return _report(found)


@operation("GET", "/cluster/invitations", who=Role.ORGANISER_OF_ALL, scope=whole_arena)
def list_invitations(arena: Arena, caller: Caller) -> Invitations:
    """List the join files that have not been revoked."""
    with arena.database.read() as session:
        own = cluster.find(session)
        return Invitations(
            address=own.address if own else None,
            invitations=list(map(_report, cluster.invitations(session))),
        )


def _report(invitation: Invitation) -> InvitationReport:
    return InvitationReport(name=invitation.name, created=to_datetime(invitation.created))
