import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.html.decoding import decode

CYRILLIC = b'<meta http-equiv="content-type" content="text/html; charset=windows-1251">'


@pytest.mark.parametrize(
    ("body", "charset", "ending"),
    [
        (b"\xef\xbb\xbf<p>na\xc3\xafve", "koi8-r", "<p>naïve"),
        ("\ufeff<p>é".encode("utf-16-be"), "utf-8", "<p>é"),
        (b'<meta charset="iso-8859-1"><p>sm\xf8r \x80 5', None, "smør € 5"),
        (CYRILLIC + b"\xec\xe8\xf0", None, "мир"),
        (CYRILLIC + b"\xe9", ' "Latin1" ', "é"),
        (b" " * 2000 + CYRILLIC + b"\xe9", None, "й"),
        (b'<meta httpequiv="ContentType" content="charset=shift_jis"><p>\x93\xfa\x96\x7b', None, "日本"),
        (b'<meta charset="utf-16">\xc3\xa9', None, "é"),
        (b"<p>salt+pepper", "utf-7", "salt+pepper"),
        (b"<p>caf\xc3\xa9", "hex", "café"),
        (b"a\xff", "utf-8", "a\ufffd"),
    ],
)
def test_pages(body, charset, ending):
    text = decode(body, charset)
    assert text.endswith(ending)
    assert "\ufeff" not in text


def test_a_meta_tag_inside_data_does_not_count():
    assert decode(CYRILLIC + "é".encode(), None, sniff_markup=False).endswith("é")


@pytest.mark.parametrize("sniff_markup", [True, False])
def test_xml_declares_its_own_encoding(sniff_markup):
    assert decode(b"<?xml version='1.0' encoding='koi8-r'?>\xcd", None, sniff_markup=sniff_markup)[-1] == "м"
    assert decode(b"<?xml version='1.0' encoding='utf-16'?><a/>", None, sniff_markup=sniff_markup)[-1] == ">"


@given(st.binary(), st.none() | st.text() | st.sampled_from(["utf-16", "gbk", "iso-2022-kr"]), st.booleans())
def test_never_fails(body, charset, sniff_markup):
    decode(body, charset, sniff_markup=sniff_markup).encode()
