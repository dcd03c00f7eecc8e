import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.common.errors import InputError
from referee.common.times import find_zone, read_deadline, readings

BERLIN = ZoneInfo("Europe/Berlin")
zone_names = st.sampled_from(sorted(name for name in available_timezones() if "/" in name))
instants = st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)).map(
    lambda each: each.replace(microsecond=0, tzinfo=UTC)
)


@pytest.fixture
def machine_in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


def offered_for(typed):
    with pytest.raises(InputError) as refusal:
        read_deadline(typed)
    return re.search("Write (.*) for before the change, or (.*) for", str(refusal.value)).groups()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-07-01", "2027-07-01 23:59:59-04:00"),
        ("2027-07-01+02:00", "2027-07-01 23:59:59+02:00"),
        ("2027-07-01 +0200", "2027-07-01 23:59:59+02:00"),
        ("2027-07-01-05:00", "2027-07-01 23:59:59-05:00"),
        ("20270701+02", "2027-07-01 23:59:59+02:00"),
        ("2027-07-01Z", "2027-07-01 23:59:59+00:00"),
        ("2027-07-01 utc", "2027-07-01 23:59:59+00:00"),
        ("2027-07-01 Asia/Tokyo", "2027-07-01 23:59:59+09:00"),
        # The last hour of the first day comes twice, and that of the second is skipped.
        ("2024-04-06 America/Santiago", "2024-04-06 23:59:59-04:00"),
        ("2025-03-29 America/Nuuk", "2025-03-29 22:59:59-02:00"),
        ("2027-07-01 23:59", "2027-07-01 23:59:59-04:00"),
        ("2027-07-01 9:00", "2027-07-01 09:00:59-04:00"),
        ("2027-07-01-17:00", "2027-07-01 17:00:59-04:00"),
        ("2027-07-01 17:00:00", "2027-07-01 17:00:00-04:00"),
        ("20270701T170030Z", "2027-07-01 17:00:30+00:00"),
        ("2027-07-01T17:00:00.000Z", "2027-07-01 17:00:00+00:00"),
        ("2027-07-01T17:00+02:00", "2027-07-01 17:00:59+02:00"),
        ("2027-07-01 17:00 GMT", "2027-07-01 17:00:59+00:00"),
        ("2027-07-01 17:00 GMT+2", "2027-07-01 17:00:59+02:00"),
        ("2027-07-01 17:00 UTC-03:30", "2027-07-01 17:00:59-03:30"),
        (" 2027-01-01  17:00\xa0EUROPE/berlin ", "2027-01-01 17:00:59+01:00"),
        ("2027-07-01 17:00 America/Los Angeles", "2027-07-01 17:00:59-07:00"),
    ],
)
def test_a_deadline_lasts_to_the_end_of_what_was_typed(machine_in_new_york, typed, meant):
    assert read_deadline(typed) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("", "Cannot read"),
        ("tomorrow", "Cannot read"),
        ("2027-02-30+02:00", "Cannot read"),
        ("2027-07-01+2", "Cannot read"),
        ("2027-07-01 17.30", "Cannot read"),
        ("2027-07-01 5:00 pm", "24-hour clock"),
        ("2027-07-01 17:00 Europe/" + "x" * 100, "Cannot read"),
        ("2027-07-01 17:00 Europe/Berln", "Did you mean Europe/Berlin?"),
        ("2027-07-01 17:00 new york", "Did you mean America/New_York?"),
        ("2027-07-01 17:00 CST", "America/Chicago or Asia/Shanghai"),
        ("2027-07-01 17:00 est", "America/New_York"),
        ("2027-07-01 17:00 localtime", "no time zone"),
        ("2027-07-01 17:00 Europe/../UTC", "no time zone"),
        ("9999-12-31 23:00 America/Chicago", "too far"),
        ("2035-10-28 02:30 Europe/Berlin", "comes twice in Europe/Berlin"),
        ("2035-03-11 02:30", "does not exist in this machine's time zone"),
    ],
)
def test_an_unclear_deadline_is_refused_with_the_cause(machine_in_new_york, typed, said):
    with pytest.raises(InputError, match=re.escape(said)):
        read_deadline(typed)


@pytest.mark.parametrize(
    ("typed", "earlier", "later"),
    [
        ("2035-10-28 02:30 Europe/Berlin", "2035-10-28 02:30+02:00", "2035-10-28 02:30+01:00"),
        ("2035-03-25 02:30 Europe/Berlin", "2035-03-25 01:30+01:00", "2035-03-25 03:30+02:00"),
        ("2035-11-04 01:30:05", "2035-11-04 01:30:05-04:00", "2035-11-04 01:30:05-05:00"),
        ("2035-03-11 02:00", "2035-03-11 01:00-05:00", "2035-03-11 03:00-04:00"),
    ],
)
def test_both_readings_are_offered_and_can_be_typed_back(
    machine_in_new_york, typed, earlier, later
):
    assert offered_for(typed) == (earlier, later)
    assert read_deadline(later) - read_deadline(earlier) == timedelta(hours=1)


@given(zone_names, st.sampled_from([str, str.lower, str.upper]))
def test_every_zone_is_found_in_any_case(name, spell):
    assert find_zone(spell(name)).key == name


@given(instants, zone_names)
def test_an_instant_is_among_the_readings_of_what_the_clock_shows(instant, name):
    local = instant.astimezone(ZoneInfo(name)).replace(tzinfo=None)
    found = readings(local, ZoneInfo(name))

    assert instant in found
    assert found == sorted(set(found))
    if len(found) == 1:
        assert read_deadline(f"{local} {name}") == instant
        assert read_deadline(f"{local:%Y-%m-%d %H:%M} {name}") == instant.replace(second=59)


@given(st.integers(1996, 2100), st.sampled_from([3, 10]), st.integers(0, 4 * 60))
def test_only_the_hour_of_the_change_is_refused(year, month, minutes):
    last_day = datetime(year, month, 31)
    last_sunday = last_day - timedelta(days=last_day.isoweekday() % 7)
    local = last_sunday + timedelta(minutes=minutes)
    typed = f"{local:%Y-%m-%d %H:%M} Europe/Berlin"

    if local.hour == 2:
        offered = [read_deadline(each).replace(second=0) for each in offered_for(typed)]
        assert offered == readings(local, BERLIN)
    else:
        assert read_deadline(typed) == local.replace(second=59, tzinfo=BERLIN)


@given(instants, zone_names)
def test_a_day_ends_a_second_before_the_next_begins(instant, name):
    end = read_deadline(f"{instant.date()} {name}")
    after = end + timedelta(seconds=1)
    assert end.date() == instant.date() < after.astimezone(ZoneInfo(name)).date()


@given(st.dates(), st.text("0123456789:+-., TZUCw/é", max_size=12))
def test_any_text_is_read_with_a_zone_or_refused(day, rest):
    with suppress(InputError):
        assert read_deadline(f"{day}{rest}").tzinfo
