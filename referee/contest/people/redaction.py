"""Taking one person's names out of texts that are about others too."""

import re
from collections.abc import Iterable, Mapping
from typing import Any


class Redactor:
    """Replaces whole terms, in any case. A longer name that holds one of them is left alone."""

    def __init__(self, replacements: Mapping[str, str], other_names: Iterable[str]) -> None:
        self._replacements = {term.lower(): new for term, new in replacements.items() if term}
        # "Ada Li" stays when Ada is erased.
        longer = {
            name.lower()
            for name in other_names
            if any(t in name.lower() for t in self._replacements)
        }
        terms = sorted({*self._replacements, *longer}, key=lambda term: (-len(term), term))
        self._pattern = re.compile(
            rf"(?<![^\W_])(?:{'|'.join(map(re.escape, terms))})(?![^\W_])", re.IGNORECASE
        )

    def text(self, text: str) -> str:
        return self._pattern.sub(
            lambda found: self._replacements.get(found[0].lower(), found[0]), text
        )

    def values(self, data: Any) -> Any:
        """Redact each text in parsed JSON, apart from its keys."""
        if isinstance(data, dict):
            return {key: self.values(value) for key, value in data.items()}
        if isinstance(data, list):
            return list(map(self.values, data))
        return self.text(data) if isinstance(data, str) else data
