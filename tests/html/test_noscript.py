import pytest

from aro.html.document import Document
from aro.html.markdown import MarkdownPage

TEXT = "<h1>Tides</h1><a href=/next>Früh</a>"


@pytest.mark.parametrize(
    "frame",
    ["<iframe src=/t>", "<iframe src=/t />\n", "<IFRAME src=/t>No frames", "<iframe src=/t><img src=/p>"],
)
@pytest.mark.parametrize("before", ["<head>", "<body>"])
@pytest.mark.parametrize("after", ["", "<iframe src=/film></iframe>"])
def test_an_open_iframe_in_noscript_does_not_swallow_the_page(before, frame, after):
    html = f"{before}<noscript>{frame}</noscript>{TEXT}{after}"
    document, page = Document(html), MarkdownPage(html, None)
    assert document.root.css_first("a").text() == "Früh"
    assert document.hrefs == page.hrefs == ["/next"]
    assert page.markdown.startswith("# Tides")


def test_the_same_markup_in_a_script_is_left_alone():
    script = "tag = '<noscript><iframe src=/t></noscript>'"
    assert Document(f"<script>{script}</script><iframe></iframe>").root.css_first("script").text() == script
