"""Names for the NumPy arrays that hold many games. No bot imports this module."""

from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

# Fills the rest of a hand's row.
NO_CARD: Final = 52
NO_WINNER: Final = -1


def cells(array: NDArray[Any]) -> Any:
    """Make a view of an array, through which single elements are quick to read and set."""
    return array.data
