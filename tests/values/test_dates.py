from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.extract.feeds.dates import iso_date
from aro.extract.written_dates import date_in
from aro.values.dates import Ambiguous, read_date


@given(
    st.dates(date(1971, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%d %B %Y", "%a, %d %b %Y", "%b %d, %Y", "%Y/%m/%d", "%d-%b-%Y"]),
)
def test_scripts_feeds_and_pages_agree_on_a_day(day, pattern):
    written = day.strftime(pattern)
    assert read_date(written) == day
    assert iso_date(written) == date_in(written) == day.isoformat()


@pytest.mark.parametrize("time", ["14:30 CET", "2:30 p.m. +1", "13:30:00.25 GMT (UTC)", "8:30am EST"])
def test_times_and_zones(time):
    assert read_date(f"5 March 2024 {time}") == datetime(2024, 3, 5, 13, 30, tzinfo=UTC)
    assert iso_date(f"5 March 2024 {time}") == "2024-03-05T13:30:00Z"


@pytest.mark.parametrize("written", ["5 March 2024 10:00 IST", "5 March 2024 10 pst", "5 March 24"])
def test_nothing_is_guessed(written):
    with pytest.raises(ValueError, match=r"^ist$|^10$|march 24"):
        read_date(written)


def test_an_order_settles_day_and_month():
    with pytest.raises(Ambiguous):
        read_date("01/02/2024")
    assert read_date("01/02/2024", "mdy") == date(2024, 1, 2)


@given(st.integers(0, 32), st.sampled_from(["Feb", "Dec", "Foo"]), st.integers(0, 25), st.integers(58, 60))
def test_the_short_cut_for_rss_reads_what_the_grammar_reads(day, month, hour, second):
    written = f"Tue, {day:02} {month} 2024 {hour:02}:00:{second} GMT"
    assert iso_date(written) == iso_date(written.lower())
