import random
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

from tests.language.test_data import assert_refused, results

PRINTED = {
    "2024-03-05": "2024-03-05T00:00:00Z",
    "2024-03-05t08:30:00z": "2024-03-05T08:30:00Z",
    "5 March 2024": "2024-03-05T00:00:00Z",
    "Posted on Tuesday, Sept. 3rd, 2024 at 12:05 a.m. EST": "2024-09-03T00:05:00-05:00",
    "March 5, 2024, 3 PM": "2024-03-05T15:00:00Z",
    "Tue, 05 Mar 24 08:30:00 +0100 (CET)": "2024-03-05T08:30:00+01:00",
    "2023/4/17 09:05:00": "2023-04-17T09:05:00Z",
    "25.12.2024": "2024-12-25T00:00:00Z",
    "12/25/2024": "2024-12-25T00:00:00Z",
}


def test_dates_are_read_as_they_are_printed(aro):
    draw, printed = random.Random(4), dict(PRINTED)
    for _ in range(50):
        zone = timezone(timedelta(minutes=draw.choice([-570, -30, 60, 345])))
        date = datetime.fromtimestamp(draw.randrange(2**32), zone)
        printed[format_datetime(date)] = printed[f"{date:%B %d, %Y %I:%M:%S %p %z}"] = date.isoformat()
    cases = {f'Compute the <r: date> from "{written}"': iso for written, iso in printed.items()}
    assert results(aro, cases) == cases


def test_working_with_dates(aro):
    names = 'Compute the <d: date> from "2024-01-31T23:30:00+01:00". Create the <s> with "2024-03-05".\n'
    cases = {
        "Compute the <r: +1M> from <d>": "2024-02-29T23:30:00+01:00",
        "Compute the <r: +1m> from <d>": "2024-01-31T23:31:00+01:00",
        "Compute the <r: -1year+2weeks> from <s>": "2023-03-19T00:00:00Z",
        "Compute the <r: format> from <s>": "March 05, 2024",
        'Compute the <r: date|+1h|format> from <d> with "EEE dd.MM.yyyy HH:mm"': "Thu 01.02.2024 00:30",
        'Compute the <r: date-dmy> from "01/02/2024"': "2024-02-01T00:00:00Z",
        'Compute the <r: date-mdy> from "01/02/2024"': "2024-01-02T00:00:00Z",
        'Compute the <_g: distance> from <s> to "2024-02-26T12:00". Get the <r> from [_g.days, _g.weeks]': [
            -7,
            -1,
        ],
        "Create the <r> with [<d: hour>, <s: dayOfWeek>, <s>.dayOfYear]": [23, "Tuesday", 65],
        "Create the <r> with [<s: weekOfYear>, <s: timestamp>, <s: timezone>]": [10, 1709596800, "UTC"],
        "Extract the <r: iso> from <s>": "2024-03-05T00:00:00Z",
        "Create the <r> with <d> < <s> and <now: year> > 2023": True,
        'Parse the <r: record> from "<p>5 March 2024<p>soon<p>2024-03-05 08:30" with { on: ["p | date"] }': {
            "on": ["2024-03-05", None, "2024-03-05T08:30:00Z"]
        },
    }
    assert results(aro, cases, names) == cases


def test_what_is_unclear_is_refused(aro):
    unreadable = ["30 February 2024", "March 2024", "5 March 2024 10:00 IST", "5-7 March 2024", "5 Mar 24"]
    cases = {f'Compute the <r: date> from "{written}"': "as a date" for written in unreadable} | {
        'Compute the <r: date> from "01/02/2024"': "with the day or with the month",
        "Compute the <r: +9000y> from <now>": "outside the years",
        "Compute the <r: +1M|-1d> from <now>": "one offset",
        'Compute the <r: format> from <now> with "%Y"': "no Unicode date pattern",
        'Compute the <r: format> from <now> with "YYYY-MM-DD"': "would give a wrong date",
        "Extract the <r: yaer> from <now>": "a date has no field",
    }
    assert_refused(aro, cases)
