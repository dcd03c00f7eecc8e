import pytest


def soak(*values):
    """A test's parameters at full size, which `make soak` runs."""
    return pytest.param(*values, marks=pytest.mark.soak)
