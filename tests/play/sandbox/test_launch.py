"""Bots in other languages that do not start."""

import json
import platform

import pytest

from referee.common.limits import Limits
from referee.play.bundle.pack import read_archive
from tests.support.bots import BOTS, bot, play, zip_of

OTHER_CPU, ITS_NUMBER = ("aarch64", 183) if platform.machine() == "x86_64" else ("x86_64", 62)
ON_TCP = """
    import socket
    listener = socket.create_server(("127.0.0.1", 0))
    listener.accept()
"""


def elf(machine):
    return b"\x7fELF\2\1\1".ljust(16, b"\0") + b"\2\0" + machine.to_bytes(2, "little") + bytes(44)


def script(*lines):
    return "\n".join(["#!/bin/sh", *lines])


FLAWS = {
    "another CPU": (["./run"], elf(ITS_NUMBER), f"run is built for Linux {OTHER_CPU}, and bots"),
    "macOS": (["./run"], b"\xcf\xfa\xed\xfe" + bytes(60), "run is built for macOS, and bots run"),
    "Windows": ([".\\run"], b"MZ" + bytes(60), "run is built for Windows"),
    "CRLF": (["./run"], b"#!/bin/sh\r\nexec true\r\n", "Windows line endings (CRLF)"),
    "no first line": (["./run"], "exec true", "must start with a line such as #!/bin/sh"),
    "no such program": (["java", "-jar", "run"], "", "ARENA_BASE_IMAGE"),
    "no such interpreter": (["./run"], "#!/usr/bin/env node", "ARENA_BASE_IMAGE"),
    "no such library": (
        ["./run"],
        script("echo 'run: libssl.so.3: cannot open shared object file'", "exit 127"),
        "lacks the system library libssl.so.3",
    ),
    "ends at once": (["./run"], script(), "before it listened. A bot must listen at $ARENA_BOT"),
}


def with_command(command, program):
    return {"bot.toml": f"command = {json.dumps(command)}", "run": program}


@pytest.mark.parametrize("flaw", FLAWS)
def test_the_refusal_says_what_is_wrong(submit, flaw):
    command, program, cause = FLAWS[flaw]
    assert cause in submit(with_command(command, program)).reason


def test_a_bot_that_listens_elsewhere_is_told_where_to(submit):
    reason = submit(with_command(["python3", "run"], ON_TCP), startup_time=1).reason
    assert "never listened. A bot must listen at $ARENA_BOT_ADDRESS" in reason


def test_a_crash_report_keeps_the_start_of_the_output_and_its_end(submit):
    dump = "python3 -c \"for n in range(50_000): print('goroutine', n)\""
    log = submit(with_command(["./run"], script("echo panic: oops", dump, "exit 2"))).log

    assert log.startswith("panic: oops\ngoroutine 0\n")
    assert log.endswith("goroutine 49999")
    assert len(log.splitlines()) == 41


def test_a_zip_with_no_unix_modes_just_runs(docker):
    files = with_command(["./run"], script("exec ./inner"))
    files["inner"] = (BOTS / "without_sdk.py").read_text()
    bundle = read_archive(zip_of(files, **dict.fromkeys(files)), "windows", Limits())

    result = play(docker, [bundle, bot("greedy")], 2).bots[0]

    assert (result.start_error, result.faults) == (None, [])
