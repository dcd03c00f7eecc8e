import subprocess
import sys


def test_no_name_can_pass_for_an_entry_of_the_log_or_reach_the_terminal():
    script = (
        "from referee.cli.server_log import start_log; start_log()('100%s\\n2030 INFO \\x1b[2J')"
    )

    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr

    assert log.split(" ", 1)[1] == "INFO 100%s\n    2030 INFO \\x1b[2J\n"
