"""An error in the words of the command line: the flag at fault, and the commands that mend it."""

import shlex
from collections.abc import Collection

from referee.common.errors import ArenaError, Remedy

# Any other field has a flag of its own name.
_FLAGS = {"copy_of": "--from", "source": "--from", "has_heading": "--heading or --no-heading"}
_MODEL_FIT = "arena model fit {rules} --seats {seats}"
WORDS = {
    Remedy.ADD_LANGUAGE: "An organiser can add it: arena languages add {language}",
    Remedy.ALLOW_UNENFORCED_LIMITS: "A server or a worker also takes --allow-unenforced-limits.",
    Remedy.CHECK_UPLOADS: "Let the server finish, or check them with: arena run -t {tournament}",
    Remedy.ENTER_FOR_USER: "To enter a bot for a user: arena submit PATH --owner USER",
    Remedy.FINISH_FINAL: "For grades to hand out: arena final {tournament} -t {source}",
    Remedy.FIT_MODEL: f"To fit one, in a minute or two: {_MODEL_FIT}",
    Remedy.IMPORT_ROSTER: "First: arena users import FILE",
    Remedy.INSTALL_SERVERS_VERSION: "To get the server's version: pip install {wheel}",
    Remedy.LIST_BOTS: "To see what there is: arena standings",
    Remedy.LIST_COURSES: "To see what there is: arena course list",
    Remedy.LIST_GAMES: "To see what there is: arena games",
    Remedy.LIST_INVITATIONS: "To see what there is: arena cluster list",
    Remedy.LIST_TOURNAMENTS: "To see what there is: arena tournament list",
    Remedy.LIST_USERS: "To see who is a user: arena users list",
    Remedy.LOG_OUT: "To work on this machine alone: arena logout",
    Remedy.MOVE_ARENA: "Then copy this arena into it: arena move NEW_URL --from OLD_URL",
    Remedy.MOVE_DEADLINE: "For a later deadline: arena tournament extend {tournament} TIME",
    Remedy.NEW_BOT: "To start one: arena new {path}",
    Remedy.PLAY_FINAL: "For grades to hand out: arena final -t {tournament}",
    Remedy.PLAY_MATCHES: "To play what is left: arena run -t {tournament}",
    Remedy.PLAY_YOURSELF: "To play yourself: arena play me BOT",
    Remedy.REISSUE_TOKEN: "For a new token: arena users reissue {user}",
    Remedy.REJECT_UPLOAD: "To give one up for good: arena reject NUMBER",
    Remedy.REMOVE_USER: "To remove a user: arena users remove NAME",
    Remedy.RENAME_USER: "To rename a user: arena users rename OLD NEW",
    Remedy.REOPEN: "To check them, first: arena tournament reopen {tournament}",
    Remedy.REPLACE_BOT: "To replace it: arena submit PATH --name {bot} -t {tournament}",
    Remedy.RESTORE_COURSE: "Its organiser can undo that: arena course restore {course}",
    Remedy.SAVE_GAMES: "Games are saved by `arena export`, and by --replays.",
    Remedy.SEE_STATUS: "For why the platform set something aside: arena status",
    Remedy.SET_PAST_DEADLINE: (
        "To set it all the same, leave out --deadline, and then run: "
        "arena tournament extend NAME TIME"
    ),
    Remedy.SHORTEN_EXTENSION: (
        "To end one sooner: arena tournament extend {tournament} TIME --user NAME"
    ),
    Remedy.SKIP_DOCKER: "For bots that you trust, --sandbox process runs them with no isolation.",
    Remedy.TAKE_PROVISIONAL: "For these as they stand, add --provisional.",
    Remedy.TAKE_WORKERS: "First: arena serve --cluster-address HOST:PORT",
    Remedy.USE_DOCKER: "Install it, or add --sandbox docker.",
}


def model_fit_command(rules: str, seats: int) -> str:
    return _MODEL_FIT.format(rules=shlex.quote(rules), seats=seats)


def flag_for(field: str) -> str:
    return _FLAGS.get(field, f"--{field.replace('_', '-')}")


def explain(error: ArenaError, flags: Collection[str] = ()) -> str:
    """Word an error for a command with these flags. A field that is none of them is not named."""

    def name_of(field: str) -> str:
        return flag_for(field) if flag_for(field).split()[0] in flags else ""

    return error.explained(WORDS, name_of)
