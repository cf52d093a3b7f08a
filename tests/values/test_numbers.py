from contextlib import suppress

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from aro.errors import AroError
from aro.files.formats.scalars import Column
from aro.values.numbers import read_number
from aro.values.numerals import as_number, exact_number
from aro.values.prices import Marked, Unclear, read_price
from aro.values.quantities import read_quantity, unit_of

PLAIN = {
    "$1,299.00": 1299.0,
    "1.299,00 €": 1299.0,
    "1\u202f299,50": 1299.5,
    "CHF 1’299.-": 1299,
    "₹1,29,999": 129999,
    "1.234.567": 1234567,
    "1234,567": 1234.567,
    "0.299": 0.299,
    "$.5": 0.5,
    "Rs. 499": 499,
    "Rs.499": 499,
    "In stock (22 available)": 22,
    "−3": -3,
    "-$5": -5,
    "$-5": -5,
    "-R$ 5,50": -5.5,
    "SKU-5": 5,
    "Price - $5": 5,
    "1e5": 100000.0,
    "5kg": 5,
    "80 m²": 80,
    "45 min": 45,
    "5 kr": 5,
    "3 T-shirts": 3,
    "1 500 km": 1500,
    "١٢٫٥": 12.5,
    "sold out": None,
}
REFUSED = {
    "more than one": ["4.5 out of 5", "$10 - $20", "2024-05-01", "12 34"],
    "change its value": ["1.2k", "3M views", "2 million", "1½", "3万", "1,5 triệu", "1,2 bin", "1.2T"],
    "separate two": ["Size 10 150ml", "10 150ml"],
    "not grouped": ["1.2.3", "1,23,4", "12,34.5", "1234 567", "1,234,56"],
    "no language": ["1.299", "$1,299"],
    "minus sign": ["- $5"],
    "too large": ["1e999", "9" * 5000],
}


@pytest.mark.parametrize(("text", "number"), PLAIN.items())
def test_plain_texts_need_no_language(text, number):
    assert repr(read_number(text, None)) == repr(number)


@pytest.mark.parametrize(
    ("language", "number"),
    [("en", 1.299), ("de", 1299), ("de-ch", 1.299), ("es", 1299), ("es-MX", 1.299), ("fr-XX-x-y", 1299)],
)
def test_language_and_region_settle_a_lone_mark(language, number):
    assert read_number("1.299", language) == number


@pytest.mark.parametrize("language", ["zz", "und", "../en", "{{ lang }}", " "])
def test_an_unknown_language_settles_nothing(language):
    with pytest.raises(AroError, match="is unknown"):
        read_number("1.299", language)


@pytest.mark.parametrize("reason", REFUSED)
def test_doubt_is_an_error(reason):
    for text in REFUSED[reason]:
        with pytest.raises(AroError, match=reason):
            read_number(text, None)


@given(st.decimals(-(10**7), 10**7, places=3), st.sampled_from(["en", "de", "fr", "sv", "de_CH", "en_IN"]))
def test_reads_what_each_locale_prints(number, locale):
    assert read_number(format_decimal(number, locale=locale), locale) == float(number)


@given(st.text("019٣.,'٫ -−e$k"))
def test_any_text_gives_a_number_or_an_explanation(text):
    with suppress(AroError):
        assert (read_number(text, "en") is None) == (not any(map(str.isdecimal, text)))


@pytest.mark.parametrize("text", ["(5.00)", "$(1,299.00)", "5,00-"])
def test_ledger_negatives_are_not_read_as_positive(text):
    with pytest.raises(AroError, match="ledger"):
        read_number(text, "en")


@given(st.from_regex(r"[0-9]{1,4}([., ][0-9]{1,3}){0,3}", fullmatch=True))
def test_no_two_readers_disagree(text):
    column = Column()
    column.add([text], [1])
    readings = {as_number(text), exact_number(text, 18), *column.values([text], ".")}
    with suppress(AroError):
        readings.add(read_number(text, "en"))
    with suppress(AroError):
        readings.add(read_quantity(f"{text}%"))
    with suppress(Unclear):
        readings.add(read_price(Marked(text), "en"))
    assert len(readings - {None, text}) <= 1


def test_a_lone_amount_has_a_unit_and_a_name_has_none():
    units = {"$9": "$", "12 zł": "zł", "EUR 5": "EUR", "5 %": "%", "4,5": "", "RF 24": None, "SKU9": None}
    assert {text: unit_of(text) for text in units} == units
    assert read_quantity("-$1,299") == -1299
