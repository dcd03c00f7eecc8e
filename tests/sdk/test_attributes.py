from dataclasses import dataclass

import pytest

from arena_sdk import Bot
from arena_sdk._bot import make_bot
from arena_sdk._runtime.attributes import set_attributes
from arena_sdk._runtime.loader import LoadError
from referee.common.errors import InputError
from referee.play.workbench.attributes import encode, parse_settings

DEPTH = 3


def with_settings(*settings):
    @dataclass
    class Base(Bot):
        near: int = 15

    class Tuned(Base):
        bold = False
        style = "calm"
        weights = (1, 2)
        table = None

        def act(self, view):
            return view.moves[0]

    set_attributes(Tuned, parse_settings(settings))
    return make_bot(Tuned, 0)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("near=12", 12),
        (" near = -0.5", -0.5),
        ("near=inf", float("inf")),
        ("near=None", None),
        ("bold=true", True),
        ("bold=False", False),
        ("style=12", "12"),
        ("style='a=b'", "a=b"),
        ("weights=3,4", (3, 4)),
        ("table=big.npz", "big.npz"),
    ],
)
def test_a_setting_takes_the_kind_of_value_that_it_replaces(setting, value):
    found = getattr(with_settings(setting), setting.partition("=")[0].strip())
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["naer=1"], "no class attribute naer to set. Did you mean near?"),
        (["act=1"], "no class attribute act"),
        (["rng=1"], "no class attribute rng"),
        (["DEPTH=1"], "Move DEPTH from the module into the class"),
        (["near=1,5"], "near needs a number"),
        (["bold=maybe"], "true or false"),
        (["weights=[1"], "a value such as"),
        (["near"], "NAME=VALUE"),
        (["near=1", "near=2"], "near is given twice"),
    ],
)
def test_a_setting_that_would_not_do_what_was_meant_is_refused(settings, cause):
    with pytest.raises((LoadError, InputError), match=cause):
        with_settings(*settings)


def test_attributes_have_a_limit():
    with pytest.raises(InputError, match="may have 60 KB"):
        encode({"weights": bytes(62_000)})
