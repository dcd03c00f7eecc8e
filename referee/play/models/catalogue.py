"""Which models there are for a table: those shipped, and those that `arena model fit` has kept."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from arena_sdk import Rules, load_rules
from referee.common import settings
from referee.common.errors import InputError, Remedy

SHIPPED_RULES = ("classic", "family")
# Each range of seats has one pair of networks.
SHIPPED_TABLES = (range(2, 3), range(3, 7))


@dataclass(frozen=True)
class ModelFiles:
    stem: Path

    @property
    def luck(self) -> Path:
        return self.stem.with_suffix(".luck")

    @property
    def reference(self) -> Path:
        return self.stem.with_suffix(".reference")

    def write(self, reference: bytes, luck: bytes) -> None:
        """Save both models. The luck model comes last, since it marks the pair as whole."""
        self.stem.parent.mkdir(exist_ok=True)
        for path, data in (self.reference, reference), (self.luck, luck):
            with NamedTemporaryFile(dir=path.parent, delete=False) as partial:
                partial.write(data)
            Path(partial.name).chmod(0o644)
            Path(partial.name).replace(path)


def shipped_files(name: str, tables: range) -> ModelFiles:
    return ModelFiles(Path(__file__).with_name("shipped") / f"{name}-{max(tables)}")


def fitted_files(rules: Rules, seats: int) -> ModelFiles:
    return ModelFiles(settings.home() / "models" / f"{_key(rules)}-{seats}")


def find_shipped(rules: Rules, seats: int) -> ModelFiles | None:
    for name in SHIPPED_RULES:
        for tables in SHIPPED_TABLES:
            if seats in tables and _key(rules) == _preset_key(name):
                return shipped_files(name, tables)
    return None


def find_models(rules: Rules, seats: int) -> ModelFiles | None:
    fitted = fitted_files(rules, seats)
    return find_shipped(rules, seats) or (fitted if fitted.luck.is_file() else None)


def read_luck_model(rules: Rules, seats: int) -> bytes | None:
    files = find_models(rules, seats)
    return files.luck.read_bytes() if files else None


def require_models(rules: Rules, seats: int, rules_spec: str | None = None) -> ModelFiles:
    """Find the models that a review needs, or refuse. `rules_spec` is what the user typed."""
    if files := find_models(rules, seats):
        return files
    raise InputError(
        f"There is no reference player for {rules.name} at {seats} seats, to judge the moves.",
        Remedy.FIT_MODEL,
        rules=rules_spec or rules.name,
        seats=str(seats),
    )


@cache
def _preset_key(name: str) -> str:
    return _key(load_rules(name))


def _key(rules: Rules) -> str:
    """The same for rulesets that play alike. Kept models are filed under it."""
    cards = {rank: repr(replace(effect, passes=False)) for rank, effect in rules.cards.items()}
    numbers = [rules.limit, rules.lives, rules.hand_size, float(rules.dealer_slip)]
    text = json.dumps([numbers, rules.after_bust, rules.floor_at_zero, cards])
    return hashlib.sha256(text.encode()).hexdigest()[:16]
