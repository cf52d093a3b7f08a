"""Which links a bare Follow takes, and which of them are in scope."""

import pytest

from aro.crawl.rules import Rules
from aro.html.document import Document
from aro.html.links import endorsed_targets, link_targets
from aro.html.markdown import MarkdownPage
from aro.settings import Settings
from tests.support.server import Reply

PAGE = """<link rel=stylesheet href=no.css><link REL="Next x" href=next><link rel=prev href=prev>
<meta http-equiv=Refresh content="60; url='slow'"><meta http-equiv=refresh content=30>
<a name=top></a><a href=a>a</a><map><area href=area><area nohref></map><img src=no.png>
<iframe src=iframe></iframe><iframe src=about:blank></iframe><svg><a xlink:href=svg>s</a></svg>
<template><area href=no></template>"""
FRAMES = "<frameset><frame src=left><frameset><frame src=right></frameset></frameset>"


@pytest.mark.parametrize(
    ("html", "expected"), [(PAGE, "a area iframe next prev slow svg"), (FRAMES, "left right")]
)
def test_every_tree_gives_the_links_by_which_a_browser_navigates(html, expected):
    document = Document(html)
    for found in (
        document.destinations,
        MarkdownPage(html, None).destinations,
        link_targets(document.root, None),
        endorsed_targets(document.root, None),
    ):
        assert sorted(filter(None, found)) == expected.split()


def test_frames_and_headers_are_followed(aro, serve):
    headers = {"Refresh": "9; url=r\xe9", "Link": '</2>; rel="next", </no.css>; rel=preload'}
    site = serve({"/": FRAMES, "/left": Reply("<base href=/no/>", headers=headers), "*": "leaf"})
    assert aro.crawl(site).paths == ["/", "/2", "/left", "/r%E9", "/right"]


@pytest.mark.parametrize(
    ("scope", "start", "inside", "outside"),
    [
        (
            "path",
            "a.test/docs",
            "a.test/docs a.test/docs/x www.a.test/docs/",
            "a.test/blog/ a.test/docs-old/",
        ),
        ("path", "a.test/docs/3.11?x=a/b", "a.test/docs/3.11/x", "a.test/docs/3.12/"),
        ("path", "a.test/docs/intro.html", "a.test/docs/x a.test/docs", "a.test/"),
        ("host", "a.test/", "www.a.test/x", "cdn.a.test/ www.a.test:81/ wwwa.test/"),
        ("host", "www.a.test/", "a.test/x", "b.test/"),
    ],
)
def test_scope(scope, start, inside, outside):
    rules = Rules(Settings())
    rules.start_at(f"https://{start}")
    for address in f"{inside} {outside}".split():
        url = f"https://{address}"
        refusal = rules.refusal(url, url, address.partition("/")[0], 1, scope)
        assert refusal == (None if address in inside.split() else "out of scope"), address
