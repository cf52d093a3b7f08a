from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from babel.dates import format_date, format_datetime, format_time, format_timedelta
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.messageformat import MessageFormat

from aro.errors import AroError
from aro.values import Unreadable, text
from aro.values.dates import Context, feed_date, first_date, read_date
from aro.values.dates.locales import official_locales
from aro.values.dates.zones import zone_named

NOW = datetime(2024, 3, 5, 2, tzinfo=UTC)
DAYS = st.dates(date(1971, 1, 1), date(2099, 12, 31))
LOCALES = st.sampled_from(
    [
        "ar",
        "bg",
        "bn",
        "ca",
        "cs",
        "da",
        "de",
        "de_CH",
        "el",
        "en_AU",
        "en_GB",
        "en_IN",
        "en_US",
        "es",
        "es_MX",
        "et",
        "eu",
        "fa",
        "fi",
        "fil",
        "fr",
        "fr_CA",
        "he",
        "hi",
        "hr",
        "hu",
        "id",
        "it",
        "ja",
        "ka",
        "kk",
        "ko",
        "lt",
        "lv",
        "ms",
        "nb",
        "nl",
        "pl",
        "pt",
        "pt_PT",
        "ro",
        "ru",
        "sk",
        "sl",
        "sr",
        "sv",
        "sw",
        "ta",
        "th",
        "tr",
        "uk",
        "ur",
        "vi",
        "zh",
        "zh_TW",
    ]
)


def read(written, language=None, zone=None, **options):
    return read_date(written, Context(language, zone=zone and zone_named(zone), now=lambda: NOW, **options))


@given(DAYS, st.sampled_from(["%d %B %Y", "%a, %d %b %Y", "%b %d, %Y", "%Y/%m/%d", "%d-%b-%Y"]))
def test_scripts_feeds_and_pages_agree_on_a_day(day, pattern):
    written = day.strftime(pattern)
    assert read(written) == day
    assert feed_date(written) == first_date(written) == day.isoformat()


@settings(max_examples=400, deadline=None)
@given(DAYS, st.none() | st.times(), LOCALES, st.sampled_from(["medium", "long", "full"]))
def test_what_babel_writes_is_read_back(day, time, locale, style):
    written = format_date(day, style, locale)
    if time:
        written += " " + format_time(time, "medium", locale=locale)
    assert read(written, locale) == (datetime.combine(day, time.replace(microsecond=0)) if time else day)


def test_no_official_language_is_misread():
    for index, locale in enumerate({locale.language: locale for locale in official_locales()}.values()):
        day = date(2021, index % 12 + 1, index % 11 + 1)
        for style in ("short", "medium", "long", "full"):
            with suppress(Unreadable):
                assert read(format_date(day, style, locale), str(locale)) == day, locale


@settings(max_examples=200, deadline=None)
@given(st.integers(-6, 6).filter(bool), st.sampled_from(["minute", "hour", "day", "week"]), LOCALES)
def test_relative_dates_are_read_back(amount, unit, locale):
    gap = timedelta(**{f"{unit}s": amount})
    written = format_timedelta(gap, unit, threshold=7, add_direction=True, locale=locale)
    assert read(written, locale) == ((NOW + gap).date() if unit in ("day", "week") else NOW + gap)


@settings(max_examples=120, deadline=None)
@given(
    st.dates(date(1972, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        [
            *(("th", "buddhist"), ("ja", "japanese"), ("zh-TW", "roc"), ("fa", "persian"), ("en", "persian")),
            *(("ar", "islamic-umalqura"), ("en", "islamic-umalqura"), ("he", "hebrew"), ("en", "hebrew")),
            *(("hi", "indian"), ("ar-u-ca-islamic-civil", "islamic-civil"), ("am-u-ca-ethiopic", "ethiopic")),
        ]
    ),
)
def test_other_calendars_are_read_back(day, case):
    language, calendar = case
    locale = f"{language.partition('-u-')[0].replace('-', '_')}@calendar={calendar}"
    assert read(MessageFormat("{day,date,long}", locale).format({"day": day}), language) == day


READ = """
Recensito il 12 agosto 2023 | | 2023-08-12
5 März 2024 | en | 2024-03-05
mar, 5 mar 2024 | es | 2024-03-05
le 1er février 2024 à 14h30 et après | fr | 2024-02-01T14:30:00
um 12:30 am 5. März 2024 | de | 2024-03-05T12:30:00
5. März 2024, 18 Uhr MEZ | de | 2024-03-05T18:00:00+01:00
5.0 out of 5 stars Reviewed on March 5th, 2024 | en | 2024-03-05
14:30 05/03/2024 | vi | 2024-03-05T14:30:00
ngày 5 tháng 3 năm 2024 | vi | 2024-03-05
发布于2024年03月05日 晚上8点30分 | zh | 2024-03-05T20:30:00
二〇二四年三月二十五日 | zh | 2024-03-25
٥ مارس ٢٠٢٤ | ar | 2024-03-05
01/02/2024 | en-US | 2024-01-02
01/02/24 | en-GB | 2024-02-01
02/17/2023 03:25PM CT | | 2023-02-17T15:25:00-06:00
07/17/2023 03:25PM CT | | 2023-07-17T15:25:00-05:00
March 5, 2024 at 6 p.m. Eastern Time | | 2024-03-05T18:00:00-05:00
March 5, 2024 10:00 at City Hall | | 2024-03-05T10:00:00
MARCH 5, 2024 10:00 AM AT CITY HALL | | 2024-03-05T10:00:00
March 5, 2024 at noon | | 2024-03-05T12:00:00
3 pm, March 5, 2024 | | 2024-03-05T15:00:00
5 March 2024 6:30 pm | | 2024-03-05T18:30:00
5 March 2024 12.50 | | 2024-03-05
5 March 2024, 10:00-11:00 | | 2024-03-05T10:00:00
2024-03-05 10:00-11:00 | | 2024-03-05T10:00:00
2024-03-05T10:00-11:00 | | 2024-03-05T10:00:00-11:00
5 March 2024 10:00:00-05:00 | | 2024-03-05T10:00:00-05:00
5 March 2024 10:00 -0500 | | 2024-03-05T10:00:00-05:00
5 March 2024 10:00 GMT-05:00 | | 2024-03-05T10:00:00-05:00
5 March 2024 10:00 +05:30 | | 2024-03-05T10:00:00+05:30
5 March 2024 2:30 p.m. +1 | | 2024-03-05T14:30:00+01:00
5 March 2024 8:30am est | | 2024-03-05T08:30:00-05:00
March 5, 2024, 6-8 pm PT | | 2024-03-05T18:00:00-08:00
March 5, 2024, 11:30 to 1:00 PM | | 2024-03-05T11:30:00
March 5, 2024 9:00 am – 10:30 am | | 2024-03-05T09:00:00
March 5, 2024 - 9:00 | | 2024-03-05T09:00:00
2024-03-05 14:30 CST | zh | 2024-03-05T14:30:00+08:00
2024-03-05 14:30 CST | en | 2024-03-05T14:30:00-06:00
5 March 2024 10:00 IST | en-IN | 2024-03-05T10:00:00+05:30
5 March 2024 10:00 SGT | | 2024-03-05T10:00:00+08:00
1709632800 | | 2024-03-05T10:00:00Z
1709632800000 | | 2024-03-05T10:00:00Z
/Date(1709632800000)/ | | 2024-03-05T10:00:00Z
Yesterday | | 2024-03-04
Posted 4 days ago | de | 2024-03-01
an hour ago | | 2024-03-05T01:00:00Z
2h ago | | 2024-03-05T00:00:00Z
just now | | 2024-03-05T02:00:00Z
vor 3 Tagen | | 2024-03-02
Gestern, 14:30 Uhr | de | 2024-03-04T14:30:00
avant-hier | fr | 2024-03-03
Today at 9:00 PM ET | en | 2024-03-04T21:00:00-05:00
昨天 14:30 | zh | 2024-03-04T14:30:00
5 มี.ค. 2567 | th | 2024-03-05
5 มี.ค. 67 | th | 2024-03-05
5 มีนาคม 2024 | th | 2024-03-05
2567-03-05 | th | 2024-03-05
令和元年5月1日 | | 2019-05-01
R6.3.5 | ja | 2024-03-05
113/03/05 | zh-TW | 2024-03-05
۱۴۰۲/۱۲/۱۵ - ۱۴:۳۰ | fa | 2024-03-05T14:30:00
1445/08/24 هـ | ar | 2024-03-05
2024年3月5日(火) 15時30分 | ja | 2024-03-05T15:30:00
5 maart 2024 om 14.30 uur | nl | 2024-03-05T14:30:00
March 5, 2024, 3 h read | | 2024-03-05
March 5, 2024 10:00-11 | | 2024-03-05T10:00:00
5 March 2024 14:30 hrs UTC | | 2024-03-05T14:30:00Z
5 hrs ago | | 2024-03-04T21:00:00Z
vor einem Tag | de | 2024-03-04
hace una hora | es | 2024-03-05T01:00:00Z
2 дня назад | ru | 2024-03-03
5 March 2024 10:00 GMT+1 by the desk | | 2024-03-05T10:00:00+01:00
4 July 1215 | | 1215-07-04
"""
REFUSED = """
01/02/2024 |
01/02/2024 | en
01/02/2024 | ja
01/02/03 |
5 March 24 |
March 5 |
Today, March 5 |
March 2024 |
30 February 2024 |
5 March 2024 25:00 |
5 March 2024 10 pst |
5 March 2024 10:00 IST |
5 March 2024 10:00 XYT |
2024-03-05 22:00-02:00 |
10 March 2024 2:30 am ET |
5-7 March 2024 |
March 5-7, 2024 |
du 5 au 7 mars 2024 | fr
28 Feb - 3 March 2024 |
Posted 5 March 2024, updated 7 March 2024 |
5 listopad 2024 |
1402/12/15 |
5/13/2567 |
2024030514 |
1 day, 3 hours ago |
1.5 hours ago |
2-3 days ago |
half an hour ago |
the day before yesterday |
last month |
Buy now |
esta mañana | es
hace media hora | es
Klicken Sie hier |
"""


def rows(table):
    return [[cell.strip() or None for cell in line.split("|")] for line in table.strip().splitlines()]


@pytest.mark.parametrize(("written", "language", "expected"), rows(READ))
def test_dates_as_pages_write_them(written, language, expected):
    assert text(read(written, language)) == expected


@pytest.mark.parametrize(("written", "language"), rows(REFUSED))
def test_nothing_is_guessed(written, language):
    with pytest.raises(Unreadable):
        read(written, language)


def test_a_zone_is_for_dates_that_name_none():
    assert text(read("5 July 2024 10:00", zone="Europe/Paris")) == "2024-07-05T10:00:00+02:00"
    assert text(read("5 July 2024 10:00 UTC", zone="Europe/Paris")) == "2024-07-05T10:00:00Z"
    assert text(read("5 July 2024 10:00 IST", zone="Europe/Dublin")) == "2024-07-05T10:00:00+01:00"
    assert text(read("today", zone="America/Chicago")) == "2024-03-04T00:00:00-06:00"


@settings(deadline=None)
@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2049, 1, 1)),
    st.sampled_from(["yyMMddHHmm", "EEE d MMM yy, h:mm a", "mm.HH 'on' MM/dd/yyyy", "d MMMM yyyy HH:mm"]),
    st.sampled_from(["en", "de", "es", "ru", "ja", "vi"]),
)
def test_a_pattern_reads_what_it_writes(moment, pattern, language):
    written = format_datetime(moment, pattern, locale=language)
    assert read(written, language, pattern=pattern) == moment.replace(second=0, microsecond=0)


@pytest.mark.parametrize("pattern", ["%d %m", "YYYY-MM-DD", "dd.MM", "yyyy h:mm", "yyyy yyyy", "yyyy-qq"])
def test_a_bad_pattern_is_the_fault_of_the_script(pattern):
    with pytest.raises(AroError) as raised:
        read("2024", pattern=pattern)
    assert not isinstance(raised.value, Unreadable)


PIECES = [
    "5",
    "31",
    "05",
    "2024",
    "1402",
    "99",
    "0",
    ":",
    ".",
    "-",
    "/",
    "+",
    "T",
    "March",
    "pm",
    "ago",
    "days",
    "CT",
    "年",
    "月",
    "令和",
    "هـ",
    "اسفند",
    ",",
    "2567",
    "UTC",
    "Etc/x",
]


@settings(max_examples=500, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, " ", " ", " "])).map("".join),
    st.sampled_from([None, "fa", "th", "ja"]),
)
def test_any_text_gives_a_date_or_a_refusal(written, language):
    with suppress(Unreadable):
        assert isinstance(read(written, language), date)
    assert type(feed_date(written)) in (str, type(None))
    assert type(first_date(written, language)) in (str, type(None))


@given(st.integers(0, 32), st.sampled_from(["Feb", "Dec", "Foo"]), st.integers(0, 25), st.integers(58, 60))
@settings(deadline=None)
def test_the_short_cut_for_rss_reads_what_the_grammar_reads(day, month, hour, second):
    written = f"Tue, {day:02} {month} 2024 {hour:02}:00:{second} GMT"
    assert feed_date(written) == feed_date(written.lower())
