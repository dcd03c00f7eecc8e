"""The states of an attempt to enter a bot. Their names are stored, and are public in JSON."""

from enum import StrEnum, auto


class UploadState(StrEnum):
    # Its files are still coming in.
    RECEIVING = auto()
    # It is stored, and waits for its check.
    WAITING = auto()
    # The platform could not check it. It is kept, with its time, and can be queued again.
    SET_ASIDE = auto()
    ACCEPTED = auto()
    # It is the same as the bot's entry.
    UNCHANGED = auto()
    REJECTED = auto()
    # A newer upload of the same bot passed its check first.
    SUPERSEDED = auto()
    # It did not come in whole, or its sender stopped its check.
    FAILED = auto()


ENTERED = (UploadState.ACCEPTED, UploadState.UNCHANGED)
# Its archive must be kept.
MAY_BE_CHECKED = (UploadState.WAITING, UploadState.SET_ASIDE)
