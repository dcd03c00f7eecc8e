import json

import pytest

from referee.cluster.join_file import MAX_SIZE, JoinFile, read_join_file
from referee.cluster.tls import new_identity
from referee.common.errors import InputError

HUB, OWN = new_identity(), new_identity()
FILE = JoinFile(
    name="Łódź 1",
    address="[::1]:8786",
    hub_certificate=HUB.certificate,
    certificate=OWN.certificate,
    key=OWN.key,
)


def changed(**fields):
    return json.dumps(FILE.model_dump() | fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_saved_again_is_read(tmp_path, encoding):
    (path := tmp_path / "lab.json").write_text(FILE.to_text(), encoding, newline="\r\n")
    assert read_join_file(path) == FILE


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "not a join file"),
        ("[" * 50_000, "not a join file"),
        (FILE.to_text()[:-40], "damaged"),
        (changed(key=HUB.key), "damaged"),
        (changed(hub_certificate="é"), "damaged"),
        (changed(hub_certificate=""), "damaged"),
        (changed(address="arena.example.org"), "HOST:PORT"),
        (changed(name="a\x1b[2J"), "name cannot hold"),
        (" " * (MAX_SIZE + 1), "over 64 KB"),
    ],
    ids=lambda each: each[:15] if len(each) < 20 else "",
)
def test_a_bad_file_is_refused_without_showing_its_key(tmp_path, text, said):
    (path := tmp_path / "lab.json").write_text(text)
    with pytest.raises(InputError, match=said) as refusal:
        read_join_file(path)
    assert "PRIVATE KEY" not in str(refusal.value)
