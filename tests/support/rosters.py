"""Rosters of invented people, and importing them."""

from referee.contest.people.roster_file import RosterFile
from referee.service.user_import import import_users

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bots (880),Final Score
,,,,,Manual Posting,
"    Points Possible",,,,,20.00,(read only)
"Ash, Zoë",501,U10,zash,Morning,,71.5
"Li, Bo",502,U11,bli,Morning,,64
"Li, Bo",503,U12,bli2,Evening,,88
"Núñez, Iker",504,U13,inunez,Evening,,
"O'Hara, Maeve",505,U14,mohara,Evening,,90
"Student, Test",599,,5d41402abc4b2a76b9719d911017c592aaaaaaaa,Morning,,
"""


def roster_file(content, **options):
    return RosterFile(data=content.encode() if isinstance(content, str) else content, **options)


def enrol(service, content, **options):
    """Returns the report, and the new users' tokens by name."""
    tokens = {}
    report = import_users(
        service, roster_file(content, **options), lambda _, new: tokens.update(new)
    )
    return report, tokens


def user_names(service):
    return [user.name for user in service.list_users(None).users]
