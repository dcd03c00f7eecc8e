"""A person's name, from the parts of it that a roster has."""

from referee.contest.person import name_words


def full_name(first: str, name: str, last: str) -> str:
    """Join the parts. Beside a first name, `name` may hold the last name, as in German."""
    if not (first or last):
        return name
    is_whole = name and ((first and last) or set(name_words(first or last)) < set(name_words(name)))
    return name if is_whole else " ".join(filter(None, (first, name, last)))


def preferred_full_name(preferred: str, official: str, last: str) -> str:
    """Give the name that someone goes by. `preferred` may be a first name or a whole one.

    It is the official name if there is no telling which part of that is the family's.
    """
    family = last or (official.partition(",")[0] if "," in official else "")
    words = set(name_words(preferred))
    if not official or (len(words) > 1 and words & set(name_words(family or official))):
        return preferred
    return f"{preferred} {family}" if words and family else official
