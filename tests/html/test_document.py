import pytest

from aro.html.content import main_element
from aro.html.document import Document
from aro.html.refresh import refresh_target
from aro.html.text import text_of, text_parts

PAGE = "https://example.com/docs/guide/page.html"
REFRESH = '<meta http-equiv=refresh content="{}">'.format


@pytest.mark.parametrize(
    ("html", "url", "base"),
    [
        ('<base target=_top><base href="/assets/">', PAGE, "https://example.com/assets/"),
        ('<base href="https://example.org">', None, "https://example.org/"),
        ('<base href="/assets/">', None, None),
        ('<base href="http://[broken">', PAGE, PAGE),
        ('<base href="javascript:1">', PAGE, PAGE),
        ("", PAGE, PAGE),
    ],
)
def test_base(html, url, base):
    assert Document(html, url).base == base


def test_title_and_language():
    document = Document("<html lang=de-CH><svg><title>Icon</title></svg><title> Ein\n Buch </title>")
    assert (document.title, document.language) == ("Ein Buch", "de-CH")
    assert (Document("").title, Document("<html lang>").language) == ("", None)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("un<b>believ</b>able <i> \n now</i>", "unbelievable now"),
        ("a<p>b</p>c<br>d<table><td>e<td>f</table>", "a b c d e f"),
        ("a<script>x</script><style>y</style><template>z</template><!--c-->b", "ab"),
        ("x<main><article>one</article><article>two</article></main>", "one two"),
        ("x<article>one</article>", "one"),
        ("<frameset></frameset>", ""),
        pytest.param("<section>" * 3000 + "end", "end", id="deep"),
    ],
)
def test_text_of_the_main_element(html, text):
    assert text_of(main_element(Document(html).root)) == text


def test_a_script_that_is_asked_for_has_text():
    assert text_of(Document('<script>{"a": 1}</script>').root.css_first("script")) == '{"a": 1}'


@pytest.mark.parametrize(
    ("html", "target"),
    [
        (
            """<meta content="0; URL='../moved.html'" http-equiv="Refresh">""",
            "https://example.com/docs/moved.html",
        ),
        ("<base href=/v2/><body>" + REFRESH("1.5,a?b&amp;c"), "https://example.com/v2/a?b&c"),
        (REFRESH("300; url=/later"), None),
        (REFRESH("0"), None),
        (REFRESH("0; url=page.html#top"), None),
        (REFRESH("0; url=javascript:go()"), None),
        (REFRESH("soon; url=/a"), None),
        (f"<noscript><img src=x>{REFRESH('0; url=/a')}</noscript>", None),
        (f"<!-- {REFRESH('0; url=/a')} -->", None),
        ("<p>Refresh yourself", None),
    ],
)
def test_refresh_target(html, target):
    assert refresh_target(html.encode(), PAGE) == target


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<span style="display:none">7003</span>1,200', "1,200"),
        ("<span hidden><b>7003</b></span>1,200", "1,200"),
        ('<i style="DISPLAY : None !important; display: block">a</i>b', "b"),
        ('<i style="display:none; display:inline">a</i>b', "ab"),
        ('<i style="visibility:hidden">a<b style="visibility:visible">b</b>c</i>d', "bd"),
        ('<i hidden style="display:inline">a</i><i hidden=until-found>b</i><i aria-hidden=true>c</i>', "abc"),
        ("a<datalist><option>b</datalist><dialog>c</dialog><dialog open>d</dialog>", "a d"),
    ],
)
def test_what_is_hidden_inside_a_match_is_not_its_text(html, text):
    assert text_of(Document(f"<div hidden>{html}</div>").root.css_first("div")) == text


def test_text_parts_say_which_element_holds_each():
    price = Document("<p><del><b>30</b></del>$24<sup class=cents>99</sup><i hidden>7").root.css_first("p")
    assert text_parts(price) == [("30", "b del p struck"), ("$24", "p"), ("99", "sup .cents p")]
