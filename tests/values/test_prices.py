import json
from contextlib import suppress

import pytest
from babel.core import get_cldr_version
from babel.numbers import format_compact_decimal, format_currency, get_currency_precision
from hypothesis import given
from hypothesis import strategies as st

from aro.values.cldr import tables
from aro.values.currencies import settle
from aro.values.prices import Marked, Unclear, currency_sign, read_price

HOMES = {
    "en_US": "USD", "de_DE": "EUR", "fr_FR": "EUR", "en_IE": "EUR", "nl_NL": "EUR", "de_CH": "CHF",
    "en_IN": "INR", "ja_JP": "JPY", "ko_KR": "KRW", "zh_CN": "CNY", "vi_VN": "VND", "id_ID": "IDR",
    "pt_BR": "BRL", "es_MX": "MXN", "es_CL": "CLP", "sv_SE": "SEK", "da_DK": "DKK", "pl_PL": "PLN",
    "cs_CZ": "CZK", "hu_HU": "HUF", "ru_RU": "RUB", "tr_TR": "TRY", "he_IL": "ILS", "th_TH": "THB",
    "ar_KW": "KWD", "fr_TN": "TND", "en_ZA": "ZAR", "fr_CA": "CAD", "en_GB": "GBP", "uk_UA": "UAH",
}  # fmt: skip
CHOSEN = {
    "3 packs from $129": 129,
    "Was $30, now $24.99": 24.99,
    "$24.99 was $30": 24.99,
    "statt 19,99 € nur 14,99 €": 14.99,
    "De R$ 80,00 por R$ 64,00 ou 4x de R$ 16,00": 64,
    "Regular price $40 Sale price $32": 32,
    "RRP £60 £45": 45,
    "Save $5 (20%) $19": 19,
    "$5 off! $19": 19,
    "-15% 34,00 €": 34,
    "$12 -$3": 12,
    "€3.98/kg €1.99": 1.99,
    "2,49 € (1 l = 4,98 €)": 2.49,
    "$9.99/month": 9.99,
    "$18 + $4 shipping": 18,
    "£10 ex VAT £12 inc VAT": 12,
    "$10-$20": 10,
    "15–25 €": 15,
    "Size 10 $15": 15,
    "2 pounds for $7": 7,
    "$7.25$7.25": 7.25,
    "Price: 450": 450,
    "TOP 10 $5": 5,
    "20%$10": 10,
    "60 TL 75 TL": 60,
    "Free": 0,
}
WRITTEN = {
    "79¢": 0.79,
    "99p": 0.99,
    "12€50": 12.5,
    "$8. 25": 8.25,
    "CHF 1’299.–": 1299,
    "kr 1.299,-": 1299,
    "$699,000": 699000,
    "12,000원": 12000,
    "Rp 125.000": 125000,
    "KWD 1.250": 1.25,
    "Rs.499": 499,
    "Rs. 1,299/-": 1299,
    "KD 1.250": 1.25,
    "$12 .99": 12.99,
    "€1.2bn": 1200000000,
    "1,5 triệu ₫": 1500000,
    "1,2 bin TL": 1200,
    "Rp 1,5 jt": 1500000,
    "$1.2T": 1200000000000,
    "£1.5m": 1500000,
    "1,2 Mio. €": 1200000,
    "₹2.5 lakh": 250000,
    "1億2000万円": 120000000,
    "1万2800円": 12800,
    "3万円": 30000,
    "$20 T-shirt": 20,
}
NO_PRICE = [
    "Sold out",
    "3 packs",
    "4.5 stars",
    "20% off",
    "Save $5",
    "Was $20",
    "SKU 12345",
    "720p",
    "1.50 kg",
]
UNCLEAR = ["$30 $20", "Galaxy 15 999 €", "$3.499", "19.990", "₺1,2 B", "$2-3 million", "¥1万2", "$1.2.3"]


def price(text, language=None):
    return read_price(Marked(text), language)


def currency(text, language=None, url=None, declared=()):
    return settle(currency_sign(Marked(text), language)[0], language, url, declared)


@pytest.mark.parametrize(("text", "amount"), (CHOSEN | WRITTEN).items())
def test_the_amount_to_pay(text, amount):
    assert price(text) == amount


@pytest.mark.parametrize("text", NO_PRICE)
def test_other_numbers_are_no_price(text):
    assert price(text) is None


@pytest.mark.parametrize("text", UNCLEAR)
def test_doubt_is_refused(text):
    with pytest.raises(Unclear):
        price(text)


@pytest.mark.parametrize(
    ("text", "language", "amount"),
    [
        ("$699,000", "de", 699000),
        ("$1,299", "fr", 1299),
        ("Rp 125.000", "en", 125000),
        ("12,000원", "de", 12000),
        ("1,799 €", "de", 1.799),
        ("1.799 €", "de", 1799),
        ("€1,799", "en-IE", 1799),
        ("€1,799", "en-DE", 1799),
        ("€1.799", "en-DE", 1799),
        ("R 1,299", "en-ZA", 1299),
        ("R 1 299,50", "en-ZA", 1299.5),
        ("$3.499", "en", 3.499),
        ("$3.499", "es-CL", 3499),
        ("900 Ft", "hu", 900),
        ("900 Ft", "en", None),
        ("₺1,2 B", "tr", 1200),
    ],
)
def test_currency_and_language_settle_a_lone_mark(text, language, amount):
    assert price(text, language) == amount


@pytest.mark.parametrize(
    ("text", "page", "code"),
    [
        ("£5", {}, "GBP"),
        ("5 zł", {}, "PLN"),
        ("5 euros", {}, "EUR"),
        ("500円", {}, "JPY"),
        ("$5 CAD", {"language": "en-US"}, "CAD"),
        ("$5", {}, None),
        ("$5", {"language": "en"}, None),
        ("$5", {"language": "en-AU"}, "AUD"),
        ("$5", {"url": "https://shop.example.ca/"}, "CAD"),
        ("$5", {"url": "https://shop.example/en-nz/tea"}, "NZD"),
        ("$5", {"url": "https://shop.example.co/"}, None),
        ("$5", {"language": "en-US", "url": "https://shop.example.ca/"}, None),
        ("$5", {"language": "en-US", "declared": ["CAD"]}, "CAD"),
        ("€5", {"declared": ["USD"]}, "EUR"),
        ("¥500", {}, None),
        ("¥500", {"language": "zh"}, "CNY"),
        ("5 kr", {"language": "sv"}, "SEK"),
        ("5.00", {"language": "de"}, None),
        ("5.00", {"declared": ["eur"]}, "EUR"),
    ],
)
def test_the_page_settles_a_currency(text, page, code):
    assert currency(text, **page) == code


@given(st.integers(1, 10**9), st.sampled_from(sorted(HOMES)))
def test_reads_what_each_country_prints(units, locale):
    code = HOMES[locale]
    amount = units / 10 ** get_currency_precision(code)
    text = format_currency(amount, code, locale=locale)
    assert (price(text, locale), currency(text, locale)) == (amount, code)
    with suppress(Unclear):
        assert price(text) == amount


@given(
    st.integers(10, 99),
    st.integers(3, 10),
    st.sampled_from(sorted(HOMES)),
    st.sampled_from(["short", "long"]),
)
def test_reads_each_language_s_multipliers(digits, power, locale, width):
    text = format_compact_decimal(digits * 10**power, format_type=width, locale=locale, fraction_digits=1)
    assert price(f"{text} {HOMES[locale]}", locale) == digits * 10**power


@given(st.lists(st.sampled_from([*"019.,' -$€¢%/(^kMp万\u2063", "was", "000", "99", "USD"]), max_size=12))
def test_any_text_gives_an_amount_or_nothing(pieces):
    with suppress(Unclear):
        assert (price("".join(pieces)) or 0) >= 0


def test_the_tables_are_what_cldr_says():
    if tables()["version"] != get_cldr_version():
        pytest.skip("Babel has another version of CLDR")
    from aro.values.cldr.__main__ import build

    built = json.loads(json.dumps(build()))
    assert built == tables()
