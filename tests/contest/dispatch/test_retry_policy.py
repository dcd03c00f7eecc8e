from contextlib import nullcontext

import pytest

from referee.common.errors import MachineFault, Outage, PlatformError
from referee.contest.dispatch.retry_policy import JobFailed, with_retries
from referee.contest.store.database import DatabaseFailed


@pytest.mark.parametrize(
    ("errors", "raised"),
    [
        ([PlatformError] * 2, None),
        ([PlatformError] * 3, JobFailed),
        ([DatabaseFailed, OSError, MachineFault], Outage),
        ([DatabaseFailed, MachineFault, PlatformError, PlatformError], None),
        ([KeyError], KeyError),
    ],
)
def test_only_failures_on_a_working_platform_count_against_a_job(errors, raised):
    left = list(errors)

    def attempt():
        if left:
            raise left.pop(0)("It failed.")

    with pytest.raises(raised) if raised else nullcontext():
        with_retries(attempt, print, lambda seconds: None)
    assert left == []
