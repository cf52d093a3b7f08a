"""Print the seconds that dateparser takes over the texts on standard input, and its results, as JSON."""

import gc
import json
import sys
import time
from datetime import datetime

from dateparser.date import DateDataParser

if __name__ == "__main__":
    job = json.load(sys.stdin)
    settings = {"PARSERS": [job["parser"]], "RELATIVE_BASE": datetime.fromisoformat(sys.argv[1])}
    # One parser for each language, made once, is dateparser's fastest use.
    parsers = {locale: DateDataParser([locale[:2]], settings=settings) for _, locale in job["warm_up"]}

    def read(cases: list[list[str]]) -> list[str | None]:
        dates = (parsers[locale].get_date_data(text).date_obj for text, locale in cases)
        return [found and found.isoformat() for found in dates]

    read(job["warm_up"])
    gc.freeze()
    started = time.process_time()
    results = read(job["cases"])
    print(json.dumps([time.process_time() - started, results]))
