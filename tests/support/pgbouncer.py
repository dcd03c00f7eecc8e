"""A real PgBouncer in transaction mode, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import make_url

from scripts.scratch_postgres import free_port
from tests.support.command import wait_until

SETTINGS = """
[databases]
* = host=127.0.0.1 port={url.port}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


@contextmanager
def through_pgbouncer(database_url):
    """Yields the URL that leads to the same database through it."""
    if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("PgBouncer is not installed.")
    url, port = make_url(database_url), free_port()
    # It refuses to run as root.
    user = "nobody" if os.getuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.ini").write_text(SETTINGS.format(url=url, port=port))
        Path(folder, "users.txt").write_text(f'"{url.username}" "{url.password}"\n')
        if user:
            shutil.chown(folder, user)
        with subprocess.Popen(
            [program, "--quiet", "settings.ini"], cwd=folder, user=user
        ) as pooler:
            try:
                wait_until(lambda: is_open(port))
                yield url.set(port=port).render_as_string(hide_password=False)
            finally:
                pooler.kill()


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
