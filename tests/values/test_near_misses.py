"""Texts in which the obvious number or date is not the one that is meant."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest

from aro.values import Unreadable
from aro.values.dates import Context, read_date
from aro.values.numbers import read_number
from aro.values.numerals import whole_number
from aro.values.prices import Marked, Unclear, read_price


def date_in(text, language):
    return read_date(text, Context(language, now=lambda: datetime(2024, 6, 15, tzinfo=UTC))).isoformat()


@pytest.mark.parametrize(
    ("text", "language", "meant"),
    [
        ("2024年3月5日 下午3点半", "zh", "2024-03-05T15:30:00"),
        ("2024年3月5日 午後3時半", "ja", "2024-03-05T15:30:00"),
        ("2024년 3월 5일 오후 3시 반", "ko", "2024-03-05T15:30:00"),
        ("March 5, 2024 | 3:45 min", None, "2024-03-05"),
        ("5 March 2024 14:30 UTC+5.5", None, "2024-03-05T14:30:00+05:30"),
        ("5 March 2024 14:30 GMT+5.45", None, "2024-03-05T14:30:00+05:45"),
        ("2024年3月5日 3点一刻", "zh", "2024-03-05T03:15:00"),
        ("5 March 2024, tonight 8:00", None, "2024-03-05T20:00:00"),
        ("Tue, 05 Mar 2024 14:30:00 ICT", None, "2024-03-05T14:30:00+07:00"),
        ("Tue, 05 Mar 2024 14:30:00 NPT", None, "2024-03-05T14:30:00+05:45"),
        ("Tue, 05 Mar 2024 14:30:00 PHT", None, "2024-03-05T14:30:00+08:00"),
        ("Tue, 05 Mar 2024 14:30:00 TRT", None, "2024-03-05T14:30:00+03:00"),
        ("5 March 2024 14:30 E.S.T.", None, "2024-03-05T14:30:00-05:00"),
        ("5 March 2024 14:30 (Beijing time)", None, "2024-03-05T14:30:00+08:00"),
        ("5 March 2024 14:30 Tokyo time", None, "2024-03-05T14:30:00+09:00"),
        ("5 марта 2024 14:30 МСК", "ru", "2024-03-05T14:30:00+03:00"),
        ("Vol. 5, 6 March 2024", None, "2024-03-06"),
    ],
)
def test_a_date_is_read_whole(text, language, meant):
    assert date_in(text, language) == meant


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("twenty one days ago", None),
        ("antes de ayer", "es"),
        ("大前天", "zh"),
        ("一百二十天前", "zh"),
        ("1h30m ago", None),
        ("1d 3h ago", None),
        ("5 March 2024 half past 6 pm", None),
        ("5, 6 March 2024", None),
        ("30-2 March 2024", None),
        ("5 March 2024 14:30 EST+1", None),
    ],
)
def test_a_part_of_a_date_is_not_the_date(text, language):
    with pytest.raises(Unreadable):
        date_in(text, language)


@pytest.mark.parametrize(
    "text", ["10³", "2 dozen", "3 hundred", "3 lacs", "5 and a half", "1.2w", "2 grand", "SKU 12E3"]
)
def test_a_part_of_a_number_is_not_the_number(text):
    with pytest.raises(Unreadable):
        read_number(text, "zh")


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("5 dollars and 9 cents", 5.09),
        ("12 zł 50 gr", 12.5),
        ("12 € 50 gr", 12),
        ("100 руб. 50 коп.", 100.5),
        ("3元5角", 3.5),
        ("$24⁹⁹", 24.99),
        ("24,⁹⁹ €", 24.99),
        ("₹45 lacs", 4_500_000),
        ("4 payments of $25 or $100", 100),
        ("4.50 out of 5", None),
    ],
)
def test_a_price_is_read_whole(text, meant):
    assert read_price(Marked(text), None) == meant


@pytest.mark.parametrize("text", [".99¢", "3元5角2分"])
def test_unclear_cents_are_refused(text):
    with pytest.raises(Unclear):
        read_price(Marked(text), None)


def test_whole_numbers():
    texts = [" +007 ", "−5", "-9007199254740993", "3.0", "1,000", "1e3"]
    assert list(map(whole_number, texts)) == [7, -5, -9007199254740993, None, None, None]


def test_each_piece_of_a_list_is_read(aro):
    fields = """{ place: 'p@data-at | split "," | number', prices: 'p | split "/" | price' }"""
    page = '"<html lang=de><p data-at=52.520,13.405>3,50 € / 1.200 €"'
    record = aro.value(f"Parse the <result: record> from {page} with {fields}.")
    assert record == {"place": [52.52, 13.405], "prices": [3.5, 1200]}


def test_data_has_a_decimal_point_in_any_language(aro):
    page = '"<html lang=de><p lat=52.520 data-lat=52.520>52.520<script>lat = 52.520</script>"'
    fields = """{
        shown: "p | number", bare: "p@lat | number", function: "xpath:string(//p/@data-lat) | number",
        sum: "xpath:9 div 8 | number", script: 'script | find /[0-9.]+/ | number'
    }"""
    record = aro.value(f"Parse the <result: record> from {page} with {fields}.")
    assert record == {"shown": 52520, "bare": 52.52, "function": 52.52, "sum": 1.125, "script": 52.52}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("USA Today", "en"),
        ("By Jane Doe, USA TODAY, 5:30 pm", "en"),
        ("Tomorrow Never Dies", None),
        ("Today's 5 deals", "en"),
        ("Hoy Digital", "es"),
        ("Dólar Hoy", "es"),
        ("ZDF heute", "de"),
        ("Granada Hoy", "es"),
        ("Toledo Today", "en"),
        ("Italia Oggi", "it"),
        ("Now 20% off", "en"),
    ],
)
def test_a_word_in_a_name_is_no_date(text, language):
    with pytest.raises(Unreadable):
        date_in(text, language)


@pytest.mark.parametrize(
    ("text", "language", "meant"),
    [
        ("USA Today · 2 hours ago", "en", "2024-06-14T22:00:00+00:00"),
        ("Psychology Today, yesterday", "en", "2024-06-14"),
        ("POSTED YESTERDAY", "en", "2024-06-14"),
        ("Delivery tomorrow", "en", "2024-06-16"),
        ("FREE delivery Tomorrow", "en", "2024-06-16"),
        ("Last Post Yesterday", "en", "2024-06-14"),
        ("Yesterday By Ann", "en", "2024-06-14"),
        ("Uploaded Today", "en", "2024-06-15"),
        ("Last check Today", "en", "2024-06-15"),
        ("by Ann Today 5:30 PM", "en", "2024-06-15T17:30:00"),
        ("Publié Aujourd'hui", "fr", "2024-06-15"),
        ("Опубликовано Вчера", "ru", "2024-06-14"),
        ("Ann | Today", "en", "2024-06-15"),
        ("Jane Doe Today at 5:30 PM", "en", "2024-06-15T17:30:00"),
        ("Posted just now", "en", "2024-06-15T00:00:00+00:00"),
        ("Veröffentlicht heute", "de", "2024-06-15"),
        ("Aktualisiert Heute", "de", "2024-06-15"),
        ("Lieferung heute", "de", "2024-06-15"),
        ("von Anna Heute, 10:30", "de", "2024-06-15T10:30:00"),
        ("Endet Heute", "de", "2024-06-15"),
        ("Termina Hoy", "es", "2024-06-15"),
        ("Créé Aujourd'hui", "fr", "2024-06-15"),
        ("Был Сегодня", "ru", "2024-06-15"),
        ("Publicado Hoy", "es", "2024-06-15"),
        ("Geplaatst Vandaag", "nl", "2024-06-15"),
        ("Dodano Dzisiaj", "pl", "2024-06-15"),
        ("Обновлено Сегодня", "ru", "2024-06-15"),
        ("MAJ aujourd'hui", "fr", "2024-06-15"),
    ],
)
def test_a_day_among_other_words(text, language, meant):
    assert date_in(text, language) == meant


@pytest.mark.parametrize(
    "text",
    [
        *("5 tn", "$5tn", "$5MM", "$5 m", "$20 bill", "₹5 Cr", "₹85 L", "Rp 50rb", "5 Md€", "5 T€"),
        *("$5 quadrillion", "$5+ million", "$5-million", "5 € Mio", "$5 (thousands)", "5 MSEK", "5 tkr"),
    ],
)
def test_a_doubtful_multiplier_is_not_dropped(text):
    with pytest.raises(Unreadable, match="may change its value"):
        read_number(text, "en")
    with suppress(Unclear):
        assert read_price(Marked(text), "en") is None


@pytest.mark.parametrize("text", ["$5 L", "€5 m²", "$5 T-shirt", "$5 each", "$5 MSRP", "5 € Bio"])
def test_other_words_after_an_amount_change_nothing(text):
    assert read_number(text, "en") == read_price(Marked(text), "en") == 5


@pytest.mark.parametrize("text", ["32 TALL", "Nashville 32 TN", "32 millionaires"])
def test_a_word_that_only_looks_like_a_multiplier(text):
    assert read_number(text, "en") == 32


@pytest.mark.parametrize("text", ["€12 m2", "12 T$"])
def test_a_unit_or_a_sign_is_no_multiplier(text):
    assert read_price(Marked(text), None) == 12


def test_a_field_that_could_be_misread_is_null(aro):
    cells = "<a>USA Today</a><b>$ 12.990</b><i>$3.499</i><u>$2 bln</u><q>$12.999 / month</q>"
    fields = """{
        name: "a | date | default 'none'", pesos: "b | price", fuel: "i | price", large: "u | price",
        rate: "q | price"
    }"""
    record = aro.value(f'Parse the <result: record> from "<html lang=en>{cells}" with {fields}.')
    assert record == {"name": "none", "pesos": None, "fuel": 3.499, "large": 2 * 10**9, "rate": None}


@pytest.mark.parametrize(
    ("language", "name", "day"), [("de", "ZDF heute", "Aktualisiert heute"), ("es", "Dólar Hoy", "Llega hoy")]
)
def test_a_name_that_ends_in_today_is_no_date_in_other_languages(aro, language, name, day):
    page = f"<html lang={language}><a>{name}</a><b>{day}</b>"
    record = aro.value(
        f'Parse the <result: record> from "{page}" with {{ name: "a | date", day: "b | date" }}.'
    )
    assert record["name"] is None and record["day"]
