"""Uploads that wait for their check, and checks that need no sandbox."""

from referee.contest.store.tables import Submission, now
from referee.contest.submissions import outcomes
from referee.contest.submissions.processing import record_check
from referee.contest.submissions.reports import Upload
from referee.play.bundle.bundle import Bundle, File
from referee.play.tasks.messages import CheckResult
from tests.support.bots import GREEDY


def as_user(service, name):
    return service.for_token(service.add_user(name).token)


def upload(service, name, remark="", tournament="cup", source=GREEDY, owner=None, **files):
    """As the server takes one in. Returns its id."""
    files = {"bot.py": f"{source}# {remark}\n"} | files
    bundle = Bundle({path: File(text.encode()) for path, text in files.items()}, name)
    permit = service.allow_upload(tournament, Upload(name, owner), per_hour=1000, arrived=now())
    return service.receive_upload(permit, bundle.to_zip(), sent=now()).id


def set_aside(service, id):
    """As when the platform fails its check three times."""
    with service.arena.database.write() as session:
        outcomes.set_aside(session, id, "The platform failed.")


def finish_check(service, id, refusal=None):
    with service.arena.database.read() as session:
        submission = session.get_one(Submission, id)
    if submission.state == "waiting":
        record_check(service.arena, submission, CheckResult(refusal=refusal))
    return service.show_submission(id)


def checks_that_end(service, refusal=None):
    """A stand-in for `wait_for_checks`, under which every check passes, or is refused."""

    def wait_for_checks(arena, caller, reports, show=None):
        return [finish_check(service, report.id, refusal) for report in reports]

    return wait_for_checks
