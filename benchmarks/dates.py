"""Read dates in eight languages, against dateparser. Both are given the language, and dateparser only the one
parser that each text needs. No text repeats, and loading the languages is not timed.
"""

import json
import random
import subprocess
import time
from datetime import UTC, datetime, timedelta
from statistics import median

from babel.dates import format_date, format_datetime, format_timedelta

from aro.values.dates import Context, read_date
from benchmarks.harness import BenchmarkError, Options, report
from benchmarks.harness.commands import peer

LOCALES = ("en_US", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pl_PL", "pt_BR")
NOW = datetime(2025, 6, 1, 12, tzinfo=UTC)
WARM_UP = 10 * len(LOCALES)
# A text for a locale, from a number that is different each time.
FORMS = {
    "5 March 2024": lambda n, locale: format_date(NOW - timedelta(n), "long", locale),
    "05.03.2024": lambda n, locale: format_date(NOW - timedelta(n), _numeric(locale), locale),
    "5 March 2024 14:30": lambda n, locale: format_datetime(
        NOW - timedelta(n, minutes=7 * n), "d MMMM y HH:mm", locale=locale
    ),
    "4 days ago": lambda n, locale: format_timedelta(
        timedelta(-n), "day", threshold=n + 1, add_direction=True, locale=locale
    ),
}


def run(options: Options) -> str:
    count, rows = 400 if options.quick else 4000, []
    for form, write in FORMS.items():
        numbers = random.Random(0).sample(range(2, 1000), (WARM_UP + count) // len(LOCALES))
        cases = [(write(number, locale), locale) for number in numbers for locale in LOCALES]
        parser = "relative-time" if form.endswith("ago") else "absolute-time"
        runs = [_compare(cases, parser, options) for _ in range(options.repeats or 3)]
        ours, theirs = (median(seconds) / count * 1e6 for seconds in zip(*runs, strict=True))
        rows.append([f"`{form}`", f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}"])
    table = report.table(["Form", "aro, µs a date", "dateparser, µs a date", "Times as fast"], rows)
    return f"{table}\n\nBoth gave the same result for each of {count * len(FORMS):,} texts."


def _numeric(locale: str) -> str:
    return {"en_US": "MM/dd/y", "de_DE": "dd.MM.y", "pl_PL": "dd.MM.y"}.get(locale, "dd/MM/y")


def _compare(cases: list[tuple[str, str]], parser: str, options: Options) -> tuple[float, float]:
    def read(part: list[tuple[str, str]]) -> list[str]:
        return [read_date(text, Context(locale, now=lambda: NOW)).isoformat() for text, locale in part]

    read(cases[:WARM_UP])
    started = time.process_time()
    found = read(cases[WARM_UP:])
    ours = time.process_time() - started
    job = json.dumps({"warm_up": cases[:WARM_UP], "cases": cases[WARM_UP:], "parser": parser})
    command = peer(options, "dateparser_dates.py", NOW.date().isoformat())
    done = subprocess.run(command, input=job, capture_output=True, text=True)
    if done.returncode:
        raise BenchmarkError(f"dateparser did not exit with 0:\n{done.stderr[-2000:]}")
    theirs, expected = json.loads(done.stdout)
    for (text, _), one, other in zip(cases[WARM_UP:], found, expected, strict=True):
        if datetime.fromisoformat(one).isoformat() != other:
            raise BenchmarkError(f"aro read {text!r} as {one}, and dateparser as {other}")
    return ours, theirs
