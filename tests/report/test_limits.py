"""Whatever is cut from a report is counted."""

import re
from contextlib import closing
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from aro.report import ReportData, tree, write_report
from aro.report.markup import Quoter, rendered
from aro.secrets import Secrets
from aro.store.state import State
from aro.values import to_json


@given(st.lists(st.text("ab-/?", max_size=14), min_size=1, max_size=40, unique=True), st.integers(1, 80))
def test_the_tree_lists_or_counts_every_url_once(paths, most):
    urls = sorted(f"http://practice.test/{path}" for path in paths)
    with patch.object(tree, "MAX_BRANCHES", most):
        html = rendered(tree.Tree([(url, "handled") for url in urls], Quoter(Secrets())).html())
    listed = LexborHTMLParser(html).css("a")
    left = sum(map(int, re.findall(r"and (\d+) more", html)))
    assert len(listed) + left == len(urls)
    assert not left or most < 2 * len(urls)
    for link in listed:
        spelt, node = link.text().replace("(this page)", ""), link
        while node := node.parent:
            if node.tag == "details":
                spelt = node.first_child.text(deep=False) + spelt
        assert spelt == link.attributes["href"]


def test_a_large_run_gives_a_small_page_that_keeps_the_rare_failure(tmp_path):
    rows = [(f"http://practice.test/{n % 90}/{n}/{'x' * 200}", "HTTP 404") for n in range(20_000)]
    rows.append(("http://practice.test/rare", "HTTP 500"))
    with closing(State(None)) as state:
        state.database.executemany(
            "INSERT INTO pages (key, reason, kind, host, depth, phase, fate)"
            " VALUES (?, ?, '', '', 1, 1, 'failed')",
            rows,
        )
        state.repositories.declare(["wide"])
        state.repositories.put([("wide", None, to_json({f"f{n}": "y" * 9000})) for n in range(500)])
        write_report(tmp_path / "r.html", state, ReportData("s.aro", "aro why s.aro URL"), Secrets())
    html = (tmp_path / "r.html").read_text()
    common, rare = LexborHTMLParser(html).css(".group")
    assert len(html) < 2_500_000
    assert rare.css_first("a").text() == "http://practice.test/rare"
    assert common.css_first(".cut").text() == f"the first {len(common.css('li')):,} are listed"
    assert "Only the first 100 fields are counted" in html
