"""Rulesets from names, from TOML files, and to and from JSON."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena_sdk._engine.cards import RANKS
from arena_sdk._engine.rules import Effect, Rules, RulesError
from arena_sdk._text import NotText, decode_text, parse_toml, suggest

MAX_FILE_BYTES = 64 * 1024
_FOLDER = Path(__file__).parent / "rulesets"
PRESETS = {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}
VARIATIONS = {path.stem: path for path in sorted(_FOLDER.glob("variations/*.toml"))}

_SETTINGS: dict[str, type] = {
    "limit": int,
    "lives": int,
    "hand_size": int,
    "after_bust": str,
    "floor_at_zero": bool,
    "manual_draw": bool,
    "dealer_slip": float,
    "betting": bool,
    "max_plays": int,
}
_FLAGS = {"jump": "jump", "reverse": "reverse", "skip": "skip", "pass": "passes"}
_RANK_NAMES = {rank.lower(): rank for rank in RANKS}
_RANK_NAMES |= {"ace": "A", "t": "10", "jack": "J", "queen": "Q", "king": "K"}
_TYPE_NAMES = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text in quotes",
    dict: "a table",
}


def load_rules(spec: str | os.PathLike[str] = "classic") -> Rules:
    """Load a ruleset: a preset with any variations ("classic+ten-either"), or a rules file."""
    text = os.fspath(spec)
    is_preset = text.partition("+")[0].strip().lower() in PRESETS
    is_path = text.lower().endswith(".toml") or os.sep in text
    if is_path or (not is_preset and os.path.isfile(text)):
        return _load_file(Path(text).expanduser())
    return Rules(**_named(text))


def rules_json(rules: Rules) -> dict[str, Any]:
    """Turn a whole ruleset into JSON data, with the keys of a house-rules file."""
    cards: dict[str, Any] = {}
    for rank, effect in rules.cards.items():
        cards[rank] = {"add": list(effect.add)} if effect.add else {}
        cards[rank] |= {key: True for key, name in _FLAGS.items() if getattr(effect, name)}
    return {"name": rules.name, **{key: getattr(rules, key) for key in _SETTINGS}, "cards": cards}


def rules_from_json(data: Mapping[str, Any]) -> Rules:
    table = dict(data)
    values = _override({"name": str(table.pop("name", "house")), "cards": {}}, table)
    if missing := [key for key in _SETTINGS if key not in values]:
        raise RulesError(f"The ruleset lacks {', '.join(missing)}.")
    return Rules(**values)


def _load_file(path: Path) -> Rules:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise RulesError(f"A rules file may have at most {MAX_FILE_BYTES // 1024} KB.")
        table = _fold_keys(parse_toml(decode_text(data)))
        base = table.pop("base", None)
        _check_keys(table, ["base", *_SETTINGS, "cards"])
        if base is None:
            raise RulesError('It needs a preset to start from, such as base = "classic".')
        values = _override(_named(_typed("base", base, str)), table)
        values["name"] = path.stem
        return Rules(**values)
    except OSError as error:
        raise RulesError(f"Cannot read {path}: {error.strerror}.") from None
    except RulesError as error:
        raise RulesError(f"{path}: {error}") from None
    except NotText as error:
        raise RulesError(f"{path} {error}") from None
    except (ValueError, RecursionError) as error:
        raise RulesError(f"{path} is not valid TOML: {error}.") from None


def _named(spec: str) -> dict[str, Any]:
    preset, *variations = (part.strip().lower().replace("_", "-") for part in spec.split("+"))
    if preset in VARIATIONS:
        raise RulesError(f"{preset} is a variation. Add it to a preset, as in family+{preset}.")
    if preset not in PRESETS:
        raise RulesError(f"There is no preset {preset!r}. {suggest(preset, PRESETS)}")
    for name in variations:
        if name not in VARIATIONS:
            raise RulesError(f"There is no variation {name!r}. {suggest(name, VARIATIONS)}")
    values: dict[str, Any] = {"name": "+".join(dict.fromkeys([preset, *variations])), "cards": {}}
    for path in (PRESETS[preset], *(VARIATIONS[name] for name in variations)):
        values = _override(values, tomllib.loads(path.read_text(encoding="utf-8")))
    return values


def _override(values: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    _check_keys(table, [*_SETTINGS, "cards"])
    values = values | {k: _typed(k, v, _SETTINGS[k]) for k, v in table.items() if k != "cards"}
    if "after_bust" in table:
        choice = values["after_bust"] = values["after_bust"].strip().lower()
        if choice not in ("continue", "redeal"):
            hint = suggest(choice, ["continue", "redeal"])
            raise RulesError(f"after_bust cannot be {choice!r}. {hint}")
    cards = values["cards"] | _cards(_typed("cards", table.get("cards", {}), dict))
    return values | {"cards": {rank: effect for rank, effect in cards.items() if effect}}


def _cards(table: dict[str, Any]) -> dict[str, Effect | None]:
    cards: dict[str, Effect | None] = {}
    for key, entry in _fold_keys(table).items():
        if key in (*_SETTINGS, "base"):
            raise RulesError(f"{key} must come above the [cards] line.")
        if key not in _RANK_NAMES:
            raise RulesError(f"There is no rank {key!r}. Ranks are {' '.join(RANKS)}.")
        rank = _RANK_NAMES[key]
        if rank in cards:
            raise RulesError(f"Card {rank} is given twice.")
        cards[rank] = None if entry is False else _effect(rank, entry)
    return cards


def _effect(rank: str, entry: object) -> Effect:
    if not isinstance(entry, dict):
        raise RulesError(f"Card {rank} must be false, or a table such as {{ add = [3] }}.")
    table = _fold_keys(entry)
    _check_keys(table, ["add", *_FLAGS], f" in card {rank}")
    add = table.pop("add", [])
    amounts = add if isinstance(add, list) else [add]
    return Effect(
        add=tuple(sorted({_typed(f"add in card {rank}", amount, int) for amount in amounts})),
        **{_FLAGS[key]: _typed(f"{key} in card {rank}", v, bool) for key, v in table.items()},
    )


def _fold_keys(table: dict[str, Any]) -> dict[str, Any]:
    folded: dict[str, Any] = {}
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        if name in folded:
            raise RulesError(f"{key!r} is given twice.")
        folded[name] = value
    return folded


def _check_keys(table: dict[str, Any], known: list[str], where: str = "") -> None:
    for key in table:
        if key not in known:
            raise RulesError(f"Unknown key {key!r}{where}. {suggest(key, known)}")


def _typed(key: str, value: Any, kind: type) -> Any:
    if kind is float and type(value) is int and abs(value) < 2**53:
        return float(value)
    if type(value) is not kind:
        quotes = " without quotes" if isinstance(value, str) else ""
        raise RulesError(f"{key} must be {_TYPE_NAMES[kind]}{quotes}, not {value!r:.40}.")
    return value
