"""Asking a bot for the moves of a batch, and saying what is wrong if it gives none.

Turns are sent one at a time, so that each print and each second belongs to a known turn. That
costs more than a simple bot's own thinking. So one that has long been quick, and has never printed,
is sent several turns before its answers are read.
"""

import re
import time

from arena_sdk._bot import cut_note
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.lines import Idioms
from arena_sdk._runtime.lines.program import Program
from arena_sdk._runtime.lines.text import Narrator, Turn, rules_lines
from arena_sdk._runtime.pace import BATCH_SLICE, PRINTING_TURNS, time_for_move
from arena_sdk._runtime.wire import rules_from_wire

_ANSWER = re.compile(r"(?P<move>(?:10|[A2-9JQK])[CDHS] -?\d+)(?P<forgets> forget)?")
_NOTE_MARK = re.compile(r"\s#(?:\s|$)")
# A decision is quick if it takes under the first of these. A wait of the second ends a run of them.
_QUICK_SECONDS, _SLOW_SECONDS = 0.0002, 0.03
# For this many quick decisions in a run, a bot is sent one more turn at once.
_DECISIONS_PER_EXTRA_TURN = 64
_MAX_TURNS_AT_ONCE = 64
_READ_POLL_SECONDS = 0.005
# When a bot's last game ends, it has this long to print something about that.
_LAST_WORDS_SECONDS = 0.02


class BrokenProtocol(Exception):
    """A fault after which the bot's answers can no longer be matched to its turns."""


class Session:
    def __init__(self, program: Program, idioms: Idioms, start: pb.Start) -> None:
        """Send the rules, and wait until the bot has read them. Its start-up ends there."""
        self._program = program
        self._limits = start.limits
        self._wants_timing = start.wants_timing
        self._narrator = Narrator(start.seats)
        flush, log = (f", as with {code}" if code else "" for code in (idioms.flush, idioms.log))
        self._how_to_flush = f"Flush standard output after each answer{flush}."
        self._how_to_log = f"Print anything else to standard error{log}."
        self._asked: list[Turn] = []
        self._quick_decisions = 0
        self._has_answered = self._has_printed = False
        program.send(rules_lines(rules_from_wire(start.rules), start.seats))
        self._wait_until_read()

    def answer(self, batch: pb.Batch) -> pb.Answers:
        turns = self._narrator.turns(batch)
        waiting = [index for index, turn in enumerate(turns) if turn.moves]
        now, limits = time.monotonic(), self._limits
        stop_at = now + limits.decision_time * BATCH_SLICE
        # Turns that are left for a later batch earn nothing yet.
        deadline = now + batch.time_left - max(len(waiting) - 1, 0) * limits.clock_increment
        for_move = time_for_move(limits, batch.time_left, len(waiting))
        # However long it then takes within `for_move`, they all fit in one decision's time.
        most = min(int(limits.decision_time / 2 / max(for_move, 1e-6)), _MAX_TURNS_AT_ONCE)
        answers, done = pb.Answers(choices=bytes(len(turns))), 0
        # What was printed between batches belongs to no one turn.
        self._program.wait(0)
        self._program.printed.clear()
        while done < len(waiting) and now < stop_at and len(answers.printed) < PRINTING_TURNS:
            extra = 0 if self._has_printed else self._quick_decisions // _DECISIONS_PER_EXTRA_TURN
            indexes = waiting[done : done + max(min(1 + extra, most), 1)]
            self._asked = [turns[index] for index in indexes]
            self._ask(indexes, f"clock {max(deadline - now, 0):.3f} {for_move:.6f}\n", answers)
            done, now = done + len(indexes), time.monotonic()
        answered = waiting[done] if done < len(waiting) else len(turns)
        for turn in turns[answered:]:
            self._narrator.hold_back(turn)
        self._tell_of_ends([turn for turn in turns[:answered] if not turn.moves])
        del answers.choices[answered:]
        answers.deferred = len(turns) - answered
        return answers

    def describe_silence(self, *, has_read_on: bool = False) -> str:
        """Say which line has had no answer, and the likeliest reason."""
        program = self._program
        if len(program.lines) >= len(self._asked):
            return ""
        turn = self._asked[len(program.lines)]
        logged = program.printed.decode(errors="replace").splitlines()
        strays = [line for line in logged if _read(line)[0] in turn.moves]
        if unfinished := program.unfinished_line.decode(errors="replace"):
            cause = f"It printed {unfinished!r:.100} with no newline. End each answer with one."
        elif strays:
            cause = f"It printed {strays[-1]!r:.100} to standard error. Answer on standard output."
        elif has_read_on:
            cause = f"Answer each such line as soon as it is read. {self._how_to_flush}"
        elif program.has_read_all():
            cause = f"It was still busy, or it had not flushed its answer. {self._how_to_flush}"
        else:
            cause = "It was still busy, and had not gone back to reading."
        return f"{_expectation(turn)}\n{cause}"

    def _ask(self, indexes: list[int], clock: str, answers: pb.Answers) -> None:
        """Send the turns of `_asked`, which have these indexes in the batch. Add their answers."""
        program, asked, choices = self._program, self._asked, answers.choices
        self._require_silence()
        started = time.monotonic()
        program.send("".join([f"{turn.news}{clock}{turn.position}" for turn in asked]))
        if not self._has_answered:
            self._wait_for_first_answer()
        while len(program.lines) < len(asked):
            program.wait(None)
        self._note_time(indexes, time.monotonic() - started, answers)
        for index, turn, data in zip(indexes, asked, program.lines, strict=False):
            if (line := data.decode(errors="replace")) in turn.moves:
                choices[index] = turn.moves.index(line)
            else:
                self._take_unusual(line, turn, index, answers)
        del program.lines[: len(asked)]
        self._asked = []
        self._require_silence()
        if program.printed:
            if len(asked) == 1:
                text = program.printed.decode(errors="replace").removesuffix("\n")
                answers.printed.add(turn=indexes[0], text=cut_note(text))
            self._has_printed = True
            program.printed.clear()

    def _wait_for_first_answer(self) -> None:
        """Wait, but not for a bot that has gone back to reading, since it will never answer.

        A line that means nothing shows that: a bot that is still thinking leaves it unread.
        """
        program, patience = self._program, max(self._limits.decision_time / 2, 0.5)
        has_probed = False
        while not program.lines:
            if program.wait(patience) or not program.has_read_all():
                continue
            if not has_probed:
                program.send("waiting\n")
                has_probed = True
            elif not program.wait(0):
                silence = self.describe_silence(has_read_on=True)
                raise BrokenProtocol(f"The bot gave no answer.\n{silence}")
        self._has_answered = True

    def _note_time(self, indexes: list[int], seconds: float, answers: pb.Answers) -> None:
        if seconds < _QUICK_SECONDS * len(indexes):
            self._quick_decisions += len(indexes)
        elif seconds > _SLOW_SECONDS:
            self._quick_decisions = 0
        if self._wants_timing:
            timing, each = answers.timing, seconds / len(indexes)
            timing.total_time += seconds
            if each >= timing.slowest_time:
                timing.slowest_time, timing.slowest_turn = each, indexes[0]

    def _take_unusual(self, line: str, turn: Turn, index: int, answers: pb.Answers) -> None:
        """Take an answer that is not just a legal move. It may have a note, or be wrong."""
        words, note = _read(line)
        wrong = f"The bot answered {line.strip()!r:.100}.\n{_expectation(turn)}"
        if not (found := _ANSWER.fullmatch(words)):
            raise BrokenProtocol(f"{wrong}\n{self._how_to_log}")
        if found["move"] in turn.moves:
            answers.choices[index] = turn.moves.index(found["move"])
        else:
            answers.faults.add(turn=index, reason=pb.FAULT_REASON_ILLEGAL, message=cut_note(wrong))
        if found["forgets"]:
            answers.forgets.append(index)
        if note:
            answers.notes.add(turn=index, text=cut_note(note))

    def _tell_of_ends(self, ended: list[Turn]) -> None:
        """Send these last, so that what the bot prints about them is not taken for a turn's."""
        if not ended:
            return
        for turn in ended:
            self._narrator.forget(turn)
        self._program.send("".join(turn.news + turn.position for turn in ended))
        if not self._narrator.has_open_games:
            self._wait_until_read()
            self._program.wait(_LAST_WORDS_SECONDS)

    def _wait_until_read(self) -> None:
        while not self._program.has_read_all():
            self._program.wait(_READ_POLL_SECONDS)
            self._require_silence()

    def _require_silence(self) -> None:
        if self._program.lines:
            line = self._program.lines[0].decode(errors="replace").strip()
            raise BrokenProtocol(
                f"The bot printed {line!r:.100} when no answer was due.\n"
                f"Print one line for each line that starts with moves. {self._how_to_log}"
            )


def _read(line: str) -> tuple[str, str]:
    """Split a line into its answer, with single spaces, and its note."""
    answer, *note = _NOTE_MARK.split(line, maxsplit=1)
    return " ".join(answer.split()), "".join(note).strip()


def _expectation(turn: Turn) -> str:
    asked = " ".join(["moves", *turn.moves])
    return f"To the line {asked!r} it must answer one of those pairs, such as {turn.moves[0]!r}."
