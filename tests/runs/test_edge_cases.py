"""Rarer ways in which a run could lose data, repeat a POST or raise a false alarm."""

import json
import signal

import pytest

from aro.errors import sentence
from aro.http.logins import is_login
from tests.runs.shop import BOT_CHECK, path_of, script, verdict_line
from tests.runs.test_resume import SEARCH, as_json, serve_searches
from tests.support.command import crawler
from tests.support.server import Reply, links

ONCE = '{ select: "li.item a", once: true }'
CHECKING_LOOP = """(Pages: Demo takes <url>) {
    for each <n> in [1, 2, 3, 4, 5] {
        Request the <answer> from "${url}api/${n}".
        Store { id: <n> } into the <row-repository> when <answer: status> == 200.
    }
}"""


def entry(statements):
    return f"(Job: Demo takes <url>) {{\n{statements}\n}}"


def posts(watch):
    return [
        (request.path, request.body.decode()) for request in watch.site.requests if request.method == "POST"
    ]


def serve_api(watch, failures=None):
    watch.shop.fault = lambda request: Reply("{}", (failures or {}).get(path_of(request), 200))


def refuse_after(watch, count, status):
    left = iter(range(count))
    watch.shop.fault = lambda request: (
        as_json({"id": request.path}) if next(left, None) is not None else Reply("{}", status)
    )


# Stored answers


@pytest.mark.parametrize("sent", ["A", "AB"])
def test_a_post_never_takes_the_answer_of_another(aro, watch, sent):
    loop = """Read the <names> from "in.json".
    for each <name> in <names> {
        Request the <answer> to "${url}order" with { body: { name: <name> } }.
        Store { id: <name>, got: <answer: name> } into the <row-repository>.
    }
    Request the <end> from "${url}end"."""
    aro.write("script.aro", entry(loop))
    watch.shop.fault = lambda request: as_json(json.loads(request.body or "{}"))
    aro.write("in.json", json.dumps(list(sent)))
    watch.interrupt("/end", by=signal.SIGKILL)
    aro.write("in.json", json.dumps(["N", *sent]))
    watch.verdict()
    assert posts(watch) == [("/order", '{"name":"N"}')]
    assert watch.saved() == [{"id": name, "got": name} for name in [*sent, "N"]]


def test_a_lone_post_whose_body_changed_is_not_sent_again(aro, watch):
    watch.edit(before='Read the <nonce> from "nonce.json".' + SEARCH.replace('"lamps"', "<nonce>"))
    started = serve_searches(watch)
    aro.write("nonce.json", "1")
    watch.interrupt("/page/3")
    aro.write("nonce.json", "2")
    watch.verdict()
    assert len(started) == 1


def test_retrying_a_page_that_was_gone_sends_no_post_again(watch):
    watch.edit(before=SEARCH)
    watch.shop.break_items(Reply("", 404), [2])
    watch.verdict()
    watch.shop.recover()
    watch.verdict("--retry-failed")
    assert watch.site.paths == ["/item/2"]


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/v1/checkout/sessions", '{"amount":5}', False),
        ("/bookings", '{"day_pass":2}', False),
        ("/bookings", "boarding-pass=2", False),
        ("/sessions", '{"api_key":"k"}', True),
        ("/enter", "user=a&pass=b", True),
        ("/enter", "user_pass=b", True),
        ("/enter", "user%5Bpass%5D=b", True),
    ],
)
def test_what_counts_as_a_login(path, body, expected):
    assert is_login("POST", f"https://shop.test{path}", body.encode()) is expected


@pytest.mark.parametrize(
    ("answer", "again"),
    [(as_json({"id": 1}), 0), (as_json({"token": "t"}), 1), (Reply("", 200, {"Set-Cookie": "s=1"}), 1)],
    ids=["checkout", "token", "cookie"],
)
def test_a_session_path_is_a_login_by_its_answer(watch, answer, again):
    watch.edit(before=SEARCH.replace("}search", "}sessions"))
    watch.shop.break_page("/sessions", answer)
    watch.interrupt("/page/3")
    watch.verdict()
    assert len(posts(watch)) == again


def test_a_post_that_got_a_server_error_is_named_when_it_is_sent_again(aro, watch):
    aro.write("script.aro", entry(SEARCH + "Store { id: <search: job> } into the <row-repository>."))
    watch.shop.break_page("/search", Reply("", 504))
    watch.verdict(code=1)
    serve_searches(watch)
    assert "/search is sent again, since the site answered with an error" in watch.run().stderr


# Requests that fail


def test_a_request_that_fails_removes_nothing(aro, watch):
    aro.write("script.aro", CHECKING_LOOP)
    serve_api(watch)
    watch.verdict()
    serve_api(watch, {"/api/2": 500})
    watch.verdict()
    assert watch.changes() == {"unknown": [2]}
    serve_api(watch, {"/api/3": 403})
    watch.verdict()
    assert watch.changes() == {"added": [2], "unknown": [3]}
    refuse_after(watch, 0, 401)
    watch.verdict(code=4)
    assert len(watch.saved()) == 4


def test_a_link_checker_raises_no_alarm(aro, watch):
    aro.write("script.aro", CHECKING_LOOP.replace("== 200", "!= 200"))
    serve_api(watch, {"/api/2": 404, "/api/3": 404, "/api/4": 404, "/api/5": 401})
    watch.verdict()
    serve_api(watch, {"/api/5": 401})
    watch.verdict()
    assert watch.saved() == [{"id": 5}]


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize("checks", [False, True])
def test_a_login_that_is_lost_in_a_loop_stops_the_run(aro, watch, status, checks):
    loop = CHECKING_LOOP.replace('${n}".', '${n}" with { headers: { Authorization: "Bearer t" } }.')
    if not checks:
        loop = loop.replace("Store", "Extract the <id> from the <answer: id>.\nStore")
    aro.write("script.aro", loop.replace("for each", f"{SEARCH}\nfor each"))
    refuse_after(watch, 4, status)
    assert "the login is lost" in watch.run(code=1).stderr
    refuse_after(watch, 99, status)
    watch.verdict()
    assert watch.site.paths == ["/api/4", "/api/5"]
    assert len(watch.saved()) == 5


def test_an_error_in_json_is_a_sign_of_trouble(aro, watch):
    handler = "(Save: Page Handler) { Store the <response: items> into the <row-repository>. }"
    aro.write("script.aro", entry("Crawl the <Page> from <url>.") + handler)
    watch.shop.break_page("/", as_json({"items": [{"id": 1}], "error": None}))
    watch.verdict()
    watch.shop.break_page("/", as_json({"items": [], "error": "rate limit exceeded"}))
    watch.verdict(code=4)
    watch.shop.break_page("/", as_json({"items": [], "error": None}))
    watch.verdict()
    assert watch.changes() == {"removed": [1]}


# Writes

READ_ROWS = """Request the <page> from <url>.
Parse the <rows: records> from the <page> with { each: "li.item", fields: { id: "a", sale: ".sale" } }."""
STORE = "Store the <rows> into the <row-repository>."
WRITE = 'Write the <rows> to "w.json".'


@pytest.mark.parametrize("rest", [STORE + WRITE, WRITE + STORE], ids=["store first", "write first"])
def test_a_suspect_run_with_no_crawl_replaces_no_file(aro, watch, rest):
    aro.write("script.aro", entry(READ_ROWS + rest))
    watch.verdict()
    watch.shop.renamed = {"item"}
    assert "in w.suspect.json" in watch.run(code=4).stderr
    assert len(json.loads(aro.read("w.json"))) == 10
    assert json.loads(aro.read("w.suspect.json")) == []


def test_a_write_counts_if_later_stores_make_the_run_good(aro, watch):
    reading = 'Read the <back> from "w.json". Store the <back> into the <row-repository>.'
    aro.write("script.aro", entry(READ_ROWS + WRITE + reading))
    watch.verdict()
    del watch.shop.stock[1]
    watch.verdict()
    assert json.loads(aro.read("w.json")) == aro.records()
    assert aro.records()[0]["id"] == "Lamp 2"
    assert not (aro.folder / "w.suspect.json").exists()


# once


@pytest.fixture
def once(watching):
    watch = watching(size=12)
    watch.edit(follow=ONCE)
    return watch


def test_fresh_reads_every_page_again(once):
    once.verdict()
    once.shop.stock[1] = 99
    once.verdict("--fresh")
    assert once.saved() == once.expected()


def test_a_renamed_repository_is_filled(aro, once):
    once.verdict()
    aro.write("script.aro", script(follow=ONCE).replace("item-repository", "lamp-repository"))
    once.verdict()
    assert once.saved() == once.expected()


def test_pages_are_read_again_once_a_selector_is_fixed(aro, once):
    once.shop.renamed = {"price"}
    once.verdict()
    once.verdict()
    assert once.items_asked() == []
    aro.write("script.aro", script(follow=ONCE).replace(".price", ".new-price"))
    once.verdict()
    assert once.saved() == once.expected()
    once.verdict()
    assert once.items_asked() == []


def test_pages_are_read_again_once_a_selector_matches_again(once):
    once.verdict()
    once.shop.stock[13], once.shop.renamed = 5, {"price"}
    once.verdict("--accept")
    once.shop.stock[14], once.shop.renamed = 5, set()
    once.verdict()
    once.verdict()
    assert once.saved() == once.expected()


def test_accept_clears_a_link_that_is_no_longer_followed(once):
    once.verdict()
    once.shop.break_page("/page/2", '<li class="sold"><a href="/item/11">Lamp 11</a>')
    assert "--accept" in once.verdict(code=3)
    for flags in (["--accept"], [], []):
        once.verdict(*flags)


# Collapses


@pytest.mark.parametrize(
    "pager",
    [
        '<a rel="next" href="/?p=2">2</a>',
        '<a href="/?p=2">Next »</a>',
        '<a href="/?p=2">Nächste Seite</a>',
        '<a class="pg-next" href="/?p=2">2</a>',
    ],
)
def test_a_new_pager_with_new_urls_is_a_loss(watch, pager):
    watch.verdict()
    watch.shop.break_page("/", f'<li class="item"><a href="/item/1">Lamp 1</a></li>{pager}')
    assert "`a.next` no longer matches" in watch.verdict(code=4)


def test_a_next_link_that_leads_nowhere_is_no_loss(watch):
    watch.verdict()
    watch.shop.break_page("/", '<li class="item"><a href="/item/1">Lamp 1</a></li><a href="#">Next</a>')
    watch.verdict()


@pytest.mark.parametrize("more", ["", links("mailto:help@shop.test")])
def test_a_maintenance_page_is_suspect(aro, watch, more):
    aro.write("script.aro", crawler())
    watch.verdict()
    watch.shop.break_page("/", f"<h1>Down for maintenance</h1>{more}")
    assert "links" in watch.verdict(code=4)


def test_a_site_of_one_page_gets_no_warning(aro, watch):
    aro.write("script.aro", crawler())
    watch.shop.break_page("/", "<h1>Hello</h1>")
    watch.verdict()
    assert "Warning" not in watch.run().stderr


def test_most_linked_pages_not_found_is_suspect(watch):
    watch.verdict()
    watch.shop.break_items(Reply("", 404), range(1, 46))
    assert "45 pages" in watch.verdict(code=4)
    assert watch.saved() == watch.expected()


# A run that read nothing


@pytest.mark.parametrize(
    "source", ['Read the <day> from "day.json".', "Extract the <day> from the <env: DAY>."]
)
def test_a_start_url_that_changes_daily_survives_an_outage(aro, watch, source):
    before = source + 'Append the <line> to "days.log" with "${day}".'
    aro.write("script.aro", script(before=before).replace("from <url>", 'from "${url}?day=${day}"'))
    watch.shop.break_after(0, Reply("", 503))
    for day, code in (("1", 1), ("2", 0)):
        aro.write("day.json", day)
        watch.env["DAY"] = day
        watch.verdict(code=code)
        watch.shop.recover()
    assert "/?day=1" not in watch.site.paths
    assert aro.read("days.log") == "2"
    assert watch.saved() == watch.expected()


@pytest.mark.parametrize(
    ("answer", "cause"), [(BOT_CHECK, "bot check"), (Reply("", 404), "404"), (Reply("", 503), "503")]
)
def test_a_first_run_that_reads_nothing_gives_a_verdict_and_the_cause_once(watch, answer, cause):
    watch.shop.break_page("/", answer)
    said = watch.run(code=1).stderr.replace(watch.url, "")
    assert verdict_line(said).startswith("Stopped")
    assert said.count(cause) == 1


def test_a_url_at_the_start_of_a_sentence_keeps_its_case():
    assert sentence("http://shop.test/ is down") == "http://shop.test/ is down."
    assert sentence("the site is down") == "The site is down."
