"""Follow with `check`."""

import pytest

from tests.support.command import EXAMPLES
from tests.support.server import Reply, links, redirect


@pytest.mark.parametrize("workers", [1, 2])
def test_each_broken_link_is_listed_for_each_page_that_holds_it(aro, serve, workers):
    fine = ["#", "#top", "/b#é", "/b#%C3%A9", "/b#old", "/b#:~:text=x", "/b#/route", "/f.pdf#page=2", "/go#é"]
    site = serve(
        {
            "/": links("/a", "/dead", "/dead", "#nowhere", "/go#lost", *fine) + "<img src=/no.png>",
            "/a": links("/dead?utm_source=a", "/b#Old") + "<img srcset='/f.pdf 1x,/no.png 2x'>",
            "/b": links("/dead") + "<p id=é><a name=old></a>",
            "/go": redirect("/b"),
            "/f.pdf": Reply("%PDF-", headers={"Content-Type": "application/pdf"}),
        }
    )

    def broken(*flags):
        aro(
            "run",
            EXAMPLES / "link-check.aro",
            "--url",
            site.url,
            "-o",
            "out.jsonl",
            "--workers",
            workers,
            *flags,
        )
        return sorted(f"{each['referrer']} {each['url']}".replace(site.url, "") for each in aro.records())

    expected = ["/ /#nowhere", "/ /dead", "/ /go#lost", "/ /no.png", "/a /b#Old"]
    expected += ["/a /dead?utm_source=a", "/a /no.png", "/b /dead"]
    assert broken() == expected
    assert len(site.asked("/dead")) == 1
    assert broken("--retry-failed") == expected
