import random
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

from tests.language.test_data import assert_refused, results

PRINTED = {
    "2024-03-05": "2024-03-05",
    "2024-03-05t08:30:00z": "2024-03-05T08:30:00Z",
    "5 March 2024": "2024-03-05",
    "Posted on Tuesday, Sept. 3rd, 2024 at 12:05 a.m. EST": "2024-09-03T00:05:00-05:00",
    "March 5, 2024, 3 PM": "2024-03-05T15:00:00",
    "Tue, 05 Mar 24 08:30:00 +0100 (CET)": "2024-03-05T08:30:00+01:00",
    "2023/4/17 09:05:00": "2023-04-17T09:05:00",
    "25.12.2024": "2024-12-25",
    "12/25/2024": "2024-12-25",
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
        "Compute the <r: -1year+2weeks> from <s>": "2023-03-19",
        "Compute the <r: format> from <s>": "March 05, 2024",
        'Compute the <r: date|+1h|format> from <d> with "EEE dd.MM.yyyy HH:mm"': "Thu 01.02.2024 00:30",
        'Compute the <r: date-dmy> from "01/02/2024"': "2024-02-01",
        'Compute the <r: date-mdy> from "01/02/2024"': "2024-01-02",
        'Compute the <_g: distance> from <s> to "2024-02-26T12:00". Get the <r> from [_g.days, _g.weeks]': [
            -7,
            -1,
        ],
        "Create the <r> with [<d: hour>, <s: dayOfWeek>, <s>.dayOfYear]": [23, "Tuesday", 65],
        "Create the <r> with [<s: weekOfYear>, <s: timestamp>, <s: timezone>]": [10, 1709596800, None],
        "Extract the <r: iso> from <s>": "2024-03-05",
        "Create the <r> with <d> < <s> and <now: year> > 2023": True,
        'Parse the <r: record> from "<p>5 March 2024<p>soon<p>2024-03-05 08:30" with { on: ["p | date"] }': {
            "on": ["2024-03-05", None, "2024-03-05T08:30:00"]
        },
    }
    assert results(aro, cases, names) == cases


def test_what_is_unclear_is_refused(aro):
    unreadable = ["30 February 2024", "March 2024", "5 March 2024 10:00 IST", "5-7 March 2024", "5 Mar 24"]
    cases = {f'Compute the <r: date> from "{written}"': "as a date" for written in unreadable} | {
        'Compute the <r: date> from "01/02/2024"': "with the day or with the month",
        "Compute the <r: +9000y> from <now>": "outside the years",
        "Compute the <r: +1M|-1d> from <now>": "one offset",
        'Compute the <r: format> from <now> with "%Y"': "not a Unicode date pattern",
        'Compute the <r: format> from <now> with "YYYY-MM-DD"': "would give a wrong date",
        "Extract the <r: yaer> from <now>": "a date has no field",
    }
    assert_refused(aro, cases)


def test_zones(aro):
    names = 'Compute the <local: date> from "5 March 2024 6:30 pm".\n'
    names += 'Create the <utc> with "2024-03-05T18:30:00Z".\n'
    cases = {
        'Compute the <r: zone> from <utc> with "America/Chicago"': "2024-03-05T12:30:00-06:00",
        'Compute the <r: date> from <local> with { zone: "Asia/Tokyo" }': "2024-03-05T18:30:00+09:00",
        "Compute the <r: +1h> from <local>": "2024-03-05T19:30:00",
        'Create the <r> with [<local> == <utc>, <local> > "2024-03-05", <utc> > "2024-03-05"]': [
            False,
            True,
            True,
        ],
        'Sort the <r> from [<local>, "2024-03-06", "2024-03-05"]': [
            "2024-03-05",
            "2024-03-05T18:30:00",
            "2024-03-06",
        ],
        'Compute the <r: date> from "240305" with "yyMMdd"': "2024-03-05",
        "Compute the <r: date> from 1709632800000": "2024-03-05T10:00:00Z",
        'Compute the <r: time> from "Mon-Fri 7:00AM"': "07:00",
        'Compute the <_m: range> from "2024-01-31" to "2024-03-31" by "1M". '
        'Compute the <r: format> from <_m> with "MM/dd"': ["01/31", "02/29", "03/31"],
    }
    assert results(aro, cases, names) == cases
    mixed = [
        "Create the <r> with <local> < <now>",
        "Sort the <r> from [<local>, <utc>]",
        "Compute the <r: distance> from <local> to <utc>",
        "Extract the <r: timestamp> from <local>",
        'Compute the <r: zone> from <local> with "UTC"',
    ]
    assert_refused(aro, dict.fromkeys(mixed, "2024-03-05T18:30:00 has no zone"), names)


def test_a_page_gives_its_language_and_the_time_that_it_was_fetched(aro, serve):
    def page(request):
        body = b"<html lang=de><p>vor 3 Tagen<p>01.02.2024 18:30<p>bald"
        head = "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nDate: Tue, 05 Mar 2024 10:00:00 GMT\r\n\r\n"
        request.connection.sendall(head.encode() + body)

    script = """
        (Start: Crawler takes <url>) { Crawl the <Page> from <url>. }
        (Save: Page Handler) {
            Parse the <found: record> from the <response> with { all: ["p | date"], next: "p | date | +1d" }.
            Compute the <day: date> from "gestern".
            Store { url: <response: url>, found: <found>, day: <day> } into the <page-repository>.
        }
    """
    site = serve({"/": page})
    found = {"all": ["2024-03-02", "2024-02-01T18:30:00", None], "next": "2024-03-03"}
    for flag in ("--record", "--replay"):
        aro.crawl(site, flag, "site.warc.gz", script=script)
        assert aro.records() == [{"url": site.url + "/", "found": found, "day": "2024-03-04"}]
