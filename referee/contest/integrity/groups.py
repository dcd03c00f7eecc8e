"""Bots that are alike are reported as one group, and not as all of its pairs."""

import numpy as np
from numpy.typing import NDArray


def linked_groups(is_linked: NDArray[np.bool_]) -> list[list[int]]:
    """Find the connected components of a symmetric matrix that have two or more members."""
    groups, left = [], set(range(len(is_linked)))
    for first in range(len(is_linked)):
        group = [first] if first in left else []
        left.discard(first)
        for member in group:
            joining = left.intersection(np.flatnonzero(is_linked[member]).tolist())
            left -= joining
            group += joining
        if len(group) > 1:
            groups.append(sorted(group))
    return groups
