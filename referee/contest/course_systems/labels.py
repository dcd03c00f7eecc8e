"""Reading labels such as `hw-2-anna-lee`, which begin with the assignment's name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from referee.contest.course_systems.hand_in import Author
from referee.contest.course_systems.students import Student

_MAX_PARTS = 40


def authors_after_prefix(
    labels: Collection[str], separator: str, find: Callable[[str], list[Student]]
) -> dict[str, Author]:
    """Find whom each label names, after the assignment's name.

    That name is not known. It is the beginning that most labels share, and after which most name
    someone. So if Anna Lee is in no roster, her hand-in does not go to a student called `lee`.
    Where that name ends is in doubt if there is only one label, or if two beginnings fit equally.
    """
    shared, found = Counter[str](), defaultdict[str, dict[str, list[Student]]](dict)
    for label in labels:
        parts = label.split(separator, _MAX_PARTS)
        for count in range(1, len(parts)):
            prefix = separator.join(parts[:count])
            shared[prefix] += 1
            if named := find(separator.join(parts[count:])):
                found[prefix][label] = named
    label_count = sum(separator in label for label in labels)
    readings = [each for prefix, each in found.items() if 2 * shared[prefix] > label_count]
    most = max(map(len, readings), default=0)
    best = [reading for reading in readings if len(reading) == most]

    def author_of(label: str) -> Author:
        candidates = [student for reading in best for student in reading.get(label, [])]
        is_unsure = len(best) > 1 or (label_count == 1 and label.count(separator) > 1)
        return Author(label, candidates, is_ending_only=is_unsure and bool(candidates))

    return {label: author_of(label) for label in labels}
