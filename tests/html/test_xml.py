import pytest

from aro.errors import AroError
from aro.html.document import Document
from aro.html.element import Element
from aro.html.links import link_targets
from aro.html.selectors import selector
from aro.html.selectors.suggestions import suggestion

SHOPS = """<!DOCTYPE s SYSTEM "s.dtd"><Shops xmlns="urn:s" xmlns:g="urn:g" xml:lang="it">
<s storeId="7" type="Outlet" hidden="no"><g:link href="/g"/><link>u</link><phone/>
<city>Rome</city><City>ROMA</City><title>T</title><n><![CDATA[a & <b>]]></n>
<g:price g:unit="EUR">5</g:price><a_b.c>R&D&nbsp;&eacute;</a_b.c></s></Shops>"""
DOCUMENT = Document(SHOPS, xml=True)


@pytest.mark.parametrize(
    ("css", "xpath", "values"),
    [
        ("link", "//link", ["u"]),
        ("phone", "//phone", [""]),
        ("s > city", "/Shops/s/city", ["Rome"]),
        ("City", "//City", ["ROMA"]),
        ("shops", "//shops", []),
        ("n", "//n", ["a & <b>"]),
        ("n > #text", "//n/text()", ["a & <b>"]),
        ("s@storeId", "./s/@storeId", ["7"]),
        ("s@storeid", "//s/@storeid", []),
        ("[storeId='7'][hidden] title", "//*[@storeId='7'][@hidden]/title", ["T"]),
        ("[type=outlet]", "//*[@type='outlet']", []),
        ("g|price", "//g:price", ["5"]),
        (r"g\:price[g|unit=EUR]@g:unit", "//g:price/@g:unit", ["EUR"]),
        ("*|link", "//*[local-name()='link']", ["", "u"]),
        ("g|*", "//g:*", ["", "5"]),
        ("g|*", "//*[namespace-uri()='urn:g']", ["", "5"]),
        (r"a_b\.c", "//a_b.c", ["R&D é"]),
        ("s:has(> City:contains('ROMA')) :nth-child(2 of link, title)", "//s[City='ROMA']/title", ["T"]),
        ("city:lang(it)", "//city[lang('it')]", ["Rome"]),
        ("s", "//s", ["u Rome ROMA T a & <b> 5 R&D é"]),
    ],
)
def test_css_and_xpath_read_xml_alike(css, xpath, values):
    assert selector(css).values(DOCUMENT.root) == selector(xpath).values(DOCUMENT.root) == values


def test_an_element_has_its_names_as_written():
    source = '<pubDate g:a_B="&lt;x y=&quot;" xmlns:g="g"><link>u\xa0</link></pubDate>'
    document = Document(source, xml=True)
    element = Element(selector("pubDate").nodes(document.root)[0], document, source)
    assert (element.name, element.attributes["g:a_B"], element.html) == ("pubDate", '<x y="', source)
    assert (document.hrefs, document.title, document.base) == ([], "", None)


def test_links_are_an_href_or_the_text():
    assert link_targets(DOCUMENT.root, selector("*|link")) == ["/g", "u"]


def test_the_written_name_is_suggested():
    assert suggestion("shops price | number", DOCUMENT.root) == "Shops g|price | number"
    assert suggestion("//s/@storeid", DOCUMENT.root) == "//s/@storeId"


@pytest.mark.parametrize(
    ("source", "served_as_xml", "is_xml"),
    [
        ('<?xml version="1.0"?><rss><link>u</link></rss>', False, True),
        ('<?xml version="1.0"?>\n<!DOCTYPE html><html><p>x</p></html>', True, False),
        ('<?xml encoding="UTF-8"><p>x', False, False),
        ("<s><link>u</link></s>", False, False),
    ],
)
def test_what_counts_as_xml(source, served_as_xml, is_xml):
    assert Document(source, xml=served_as_xml).is_xml == is_xml


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n<a>\n<b></a>", "line 3 of this XML cannot be read: mismatched tag"),
        ('<!DOCTYPE a [<!ENTITY x "y"><!ENTITY z "&x;&x;">]><a>&z;</a>', "declares entities"),
        ("<a>" * 10_001, "levels deep"),
        ("<a>" + "".join(f"<n{number}/>" for number in range(10_001)), "different names"),
    ],
    ids=["broken", "entities", "deep", "names"],
)
def test_what_is_refused(source, message):
    with pytest.raises(AroError, match=message):
        Document(source, xml=True)
