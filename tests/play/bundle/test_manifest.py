"""What bot.toml says, however it was typed."""

import unicodedata

from referee.play.bundle.manifest import Manifest, read_manifest


def test_an_accent_that_is_stored_apart_from_its_letter_names_the_same_file():
    text = unicodedata.normalize("NFD", 'name = "Zoë"\nentry = "stratégie.py"')
    files = {"bot.toml": text.encode(), "stratégie.py": b""}
    assert read_manifest(files) == Manifest("Zoë", "stratégie.py")
