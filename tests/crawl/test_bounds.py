"""Scope, depth, page limits and pace."""

import threading
import time

import pytest

from tests.support.command import crawler
from tests.support.server import links, redirect


def slowly(page, seconds=0.05):
    return lambda request: time.sleep(seconds) or page


def fan(count):
    return links(*(f"/{number}" for number in range(count)))


def test_the_default_scope_is_host_and_port_on_every_hop(aro, serve):
    other = serve({"*": "elsewhere"})
    site = serve({"/": links(other.url, "/out"), "/out": redirect(f"{other.url}/in")})
    result = aro.crawl(site)
    assert result.paths == ["/"]
    assert other.requests == []
    assert "2  out of scope" in result.stderr
    assert len(aro.crawl(site, "--scope", "any").paths) == 3


def test_the_scope_goes_where_a_start_url_redirects(aro, serve):
    home = serve({"/": links("/a"), "/a": "leaf"})
    assert aro.crawl(serve({"/": redirect(home.url)})).paths == [f"{home.url}/", f"{home.url}/a"]


def test_path_scope(aro, serve):
    site = serve({"/docs/index.html": links("a", "/docs-old/", "/", "deep/b"), "*": "leaf"})
    result = aro.crawl(site, "--scope", "path", start="/docs/index.html")
    assert result.paths == ["/docs/a", "/docs/deep/b", "/docs/index.html"]


def test_domain_scope_takes_in_other_hosts_of_the_domain(aro):
    aro.run(
        crawler(),
        "--url",
        "https://practice.test/links/",
        "--scope",
        "domain",
        "--depth",
        2,
        "-o",
        "out.jsonl",
    )
    assert "https://elsewhere.practice.test/" in [record["url"] for record in aro.records()]


def test_a_flag_wins_over_the_script(aro, serve):
    site = serve({"*": lambda request: links(request.path + "x")})
    script = crawler(options="{ depth: 1 }")
    assert aro.crawl(site, script=script).paths == ["/", "/x"]
    assert aro.crawl(site, "--depth", 2, script=script).paths == ["/", "/x", "/xx"]


def test_a_page_gets_its_smallest_depth_even_by_a_slow_way(aro, serve):
    site = serve(
        {
            "/": links("/slow", "/fast"),
            "/slow": slowly(links("/goal"), 0.4),
            "/fast": links("/faster"),
            "/faster": links("/goal"),
            "/goal": links("/beyond"),
            "/beyond": "leaf",
        }
    )
    script = crawler('Log "${<event: url>} ${<event: depth>}" to the <console>.')
    assert f"{site.url}/goal 2\n" in aro.crawl(site, script=script).stdout
    assert "/beyond" in aro.crawl(site, "--depth", 3).paths


def test_max_pages_is_exact_under_concurrency(aro, serve):
    site = serve({"/": fan(50), "*": slowly("leaf")})
    result = aro.crawl(site, "--max-pages", 10, "--concurrency", 16)
    assert len(result.paths) == len(site.paths) == 10
    assert "41  max-pages was reached" in result.stderr


def test_a_broken_link_does_not_use_up_max_pages(aro, serve):
    site = serve({"/": links("/gone", "/a", "/b", "/c"), "/a": "a", "/b": "b", "/c": "c"})
    assert aro.crawl(site, "--max-pages", 3).paths == ["/", "/a", "/b"]


@pytest.mark.parametrize(("flags", "most"), [((), 4), (("--concurrency", 1), 1), (("--concurrency", 8), 8)])
def test_requests_at_once_to_one_host(aro, serve, flags, most):
    together = threading.Barrier(most, timeout=20)

    def leaf(request):
        together.wait()
        time.sleep(0.1)  # for one too many to arrive
        return "leaf"

    site = serve({"/": fan(most * 3), "*": leaf})
    aro.crawl(site, *flags)
    assert site.busiest == most


def test_delay_spaces_requests(aro, serve):
    site = serve({"/": fan(4), "*": "leaf"})
    aro.crawl(site, "--delay", 0.2)
    # A request may arrive late, but the five pages all start after robots.txt has arrived.
    assert site.requests[5].time - site.asked("/robots.txt")[0].time >= 4 * 0.2


def test_a_start_url_that_redirects_late_still_widens_the_scope(aro, serve):
    other = serve({"/": links("/b"), "/b": "leaf"})
    site = serve({"/": links(f"{other.url}/b"), "/late": slowly(redirect(other.url), 0.3)})
    script = crawler().replace("from <url>", 'from [<url>, "${url}late"]')
    assert f"{other.url}/b" in aro.crawl(site, script=script).paths
