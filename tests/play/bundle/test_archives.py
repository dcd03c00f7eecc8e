"""Bots that come as a tar, or in an archive that cannot be read."""

import random
import tarfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.common.errors import Rejected
from referee.common.limits import MB, Limits
from referee.play.bundle import layout
from referee.play.bundle.pack import pack, read_archive, read_file
from tests.support.bots import GREEDY, tar_of, write_files, zip_of

FILES = {"bot.py": GREEDY, "données/été.txt": "1"}
SMALL = Limits(submission_size=MB, submission_files=5)


def special(kind, target=""):
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, target
    return info


@pytest.mark.parametrize(
    ("name", "compression"),
    [
        ("mybot.tar", ""),
        ("mybot.tar.gz", "gz"),
        ("mybot.TGZ", "gz"),
        ("mybot.tar.bz2", "bz2"),
        ("mybot.tar.xz", "xz"),
        ("mybot.zip", "gz"),
    ],
)
def test_a_tar_is_the_same_bot_as_its_folder(tmp_path, name, compression):
    entries = {f"./hw/{path}": text for path, text in FILES.items()}
    entries |= {"./hw": special(tarfile.DIRTYPE), "./hw/._bot.py": "junk", "./hw/.git/HEAD": "x"}
    entries |= {"./hw/.venv/bin/python": special(tarfile.SYMTYPE, "/usr/bin/python3")}
    data = tar_of(entries, compression)

    bundle = pack(write_files(tmp_path, {name: data}) / name, Limits())

    folder = pack(write_files(tmp_path / "folder", FILES), Limits())
    assert (bundle.name, bundle.digest) == ("mybot", folder.digest)
    assert read_file(name, data, "mybot", Limits()).digest == folder.digest


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"../outside": "x"}, "leaves the bot's folder"),
        ({"/etc/x": "x"}, "leaves the bot's folder"),
        ({"link": special(tarfile.SYMTYPE, "/etc/hostname")}, "link"),
        ({"hard": special(tarfile.LNKTYPE, "bot.py")}, "link"),
        ({"./bot.py": "again"}, "twice"),
        ({"big": bytes(2 * MB)}, "may have 1 MB"),
        ({".git/pack": bytes(20 * MB)}, "unpacks to more than 8 MB"),
        ({f"f{n}": "" for n in range(6)}, "5 files"),
    ],
)
def test_a_tar_is_held_to_the_rules_and_limits_of_a_zip(extra, cause):
    with pytest.raises(Rejected, match=cause):
        read_archive(tar_of(FILES | extra), "mybot", SMALL)


def test_a_tar_with_too_many_entries_is_refused(monkeypatch):
    monkeypatch.setattr(layout, "MAX_ENTRIES", 3)
    with pytest.raises(Rejected, match="more than 3 entries"):
        read_archive(tar_of({f".git/{n}": "" for n in range(4)}), "mybot", Limits())


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
@given(share=st.floats(0.01, 0.99))
def test_a_tar_that_was_cut_short_is_refused_or_whole(compression, share):
    files = FILES | {"weights": random.Random(1).randbytes(30_000), "last.txt": "1"}
    data = tar_of(files, compression)
    with suppress(Rejected):
        bundle = read_archive(data[: int(share * len(data))], "mybot", Limits())
        assert bundle.digest == read_archive(zip_of(files), "mybot", Limits()).digest


@pytest.mark.parametrize("name", ["mybot.zip", "mybot.7z", "mybot.rar"])
@pytest.mark.parametrize(
    ("start", "kind"), [(b"7z\xbc\xaf\x27\x1c\0\4", "a 7z"), (b"Rar!\x1a\x07\x01\0", "a RAR")]
)
def test_a_7z_or_a_rar_is_called_what_it_is_whatever_its_name(tmp_path, name, start, kind):
    with pytest.raises(Rejected, match=f"This is {kind} archive.*Unpack it, and make a zip"):
        pack(write_files(tmp_path, {name: start + bytes(99)}) / name, Limits())
