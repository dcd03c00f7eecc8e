"""What is the index's failure, and what is the bot's."""

import hashlib

import pytest

from referee.common.errors import Rejected
from referee.play.bundle.index import IndexFailed
from tests.support.wheels import install

STATUSES = (401, 403, 429, 500, 503)
WRONG = "0" * 64


@pytest.mark.parametrize("is_file", [False, True], ids=["listing", "file"])
@pytest.mark.parametrize("status", STATUSES)
def test_an_error_from_the_index_is_never_a_missing_package(index_server, status, is_file):
    index_server.add("fox")
    index_server.failure = lambda asks_for_file: status if asks_for_file == is_file else None
    for wanted, cause in (({"requirements": ["fox"]}, status), ({"pins": ["fox==1.0"]}, "index")):
        with pytest.raises(IndexFailed, match=str(cause)):
            install(**wanted)


def test_a_package_that_the_index_lacks_is_the_bots_fault(index_server):
    with pytest.raises(Rejected, match="fox was not found"):
        install(["fox"])


def test_a_wheel_must_have_one_of_its_pinned_hashes_even_if_it_is_cached(index_server):
    right = hashlib.sha256(index_server.add("fox").read_bytes()).hexdigest()
    index_server.add("owl")
    lines = [f"fox==1.0 \\\n --hash=sha256:{WRONG} \\\n --hash sha256:{right.upper()}", "owl"]
    assert sorted(install(lines).pins) == ["fox==1.0", "owl==1.0"]

    for line in (
        f"fox==1.0 --hash=sha256:{right[:-1]}{'1' if right[-1] == '0' else '0'}",
        f"fox @ https://example.org/fox-1.0-py3-none-any.whl#sha256={WRONG}",
    ):
        with pytest.raises(Rejected, match=r"wheel of fox==1\.0 .* none of the hashes"):
            install([line])


def test_a_hash_that_cannot_be_checked_is_refused(index_server):
    index_server.add("fox")
    with pytest.raises(Rejected, match="'md5:abc' for fox, which is not a SHA-256"):
        install(["fox==1.0 --hash=md5:abc"])
