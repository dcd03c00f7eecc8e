"""The ways out of an error, as links to the site's pages. One that has no page is left out."""

from urllib.parse import quote

from referee.common.errors import ArenaError, Remedy
from referee.contest.core.access import Caller

_FOR_ANYONE = {
    Remedy.LIST_BOTS: ("See the bots", "/t/{tournament}"),
    Remedy.LIST_COURSES: ("See the courses", "/courses"),
    Remedy.LIST_GAMES: ("See the games", "/t/{tournament}/games"),
    Remedy.REPLACE_BOT: ("Replace or withdraw it on its page", "/t/{tournament}/bots/{bot}"),
}
_FOR_ORGANISERS = _FOR_ANYONE | {
    Remedy.ADD_LANGUAGE: ("Add it", "/t/{tournament}/console/languages"),
    Remedy.CHECK_UPLOADS: ("Follow the checks", "/status"),
    Remedy.FINISH_FINAL: ("Follow the final", "/t/{source}/console/final?name={tournament}"),
    Remedy.LIST_USERS: ("See the class", "/t/{tournament}/console"),
    Remedy.MOVE_DEADLINE: ("Move the deadline", "/t/{tournament}/console/settings"),
    Remedy.PLAY_FINAL: ("Play a final", "/t/{tournament}/console/final"),
    Remedy.PLAY_MATCHES: ("Follow the matches", "/t/{tournament}"),
    Remedy.REISSUE_TOKEN: ("Give them a new token", "/t/{tournament}/console/users/{user}"),
    Remedy.REJECT_UPLOAD: ("Retry or reject what was set aside", "/status"),
    Remedy.REMOVE_USER: ("Find the user to remove", "/t/{tournament}/console"),
    Remedy.RENAME_USER: ("Find the user to rename", "/t/{tournament}/console"),
    Remedy.REOPEN: ("Reopen it first", "/t/{tournament}/console/settings"),
    Remedy.RESTORE_COURSE: ("Restore it", "/courses"),
    Remedy.SHORTEN_EXTENSION: ("Find whose extension to shorten", "/t/{tournament}/console"),
    Remedy.TAKE_PROVISIONAL: ("Download them as they stand", "/t/{tournament}/console/downloads"),
}


def links_out(error: ArenaError, visitor: Caller, tournament: str | None) -> dict[str, str]:
    """Map link texts to addresses for an error's remedies. `tournament` is the page's, if any."""
    names = {"tournament": tournament or ""} | error.about
    about = {key: quote(name, safe="") for key, name in names.items()}
    known = _FOR_ORGANISERS if visitor.organiser else _FOR_ANYONE
    links = (known[each] for each in error.remedies if each in known)
    return {
        text: path.format(**about)
        for text, path in links
        if about["tournament"] or "{tournament}" not in path
    }
