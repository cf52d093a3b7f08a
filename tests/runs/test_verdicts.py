"""A run says how it went, raises no false alarm, and costs none of the last good run's data."""

import pytest

import aro as library
from tests.mcp.test_mcp import converse
from tests.runs.shop import BOT_CHECK, CONSENT, LOGIN_FORM, LOGIN_PAGE, Shop, path_of, verdict_line
from tests.support.command import crawler
from tests.support.server import Reply, links, redirect

WORKERS = pytest.mark.parametrize("flags", [(), ("--workers", 2)], ids=["alone", "workers"])
RAISE = 'Throw a <Broken> for "no good" when <found: price> == 5000.'
WALLS = {
    "bot check": BOT_CHECK,
    "bot check as 403": Reply(BOT_CHECK, 403),
    "bot check as 404": Reply(BOT_CHECK, 404),
    "consent": CONSENT,
}
PROSE = "<p>A lamp of this kind gives a warm and even light, and it suits a desk or a bedside table.</p>" * 12


def line_of(aro, text):
    return next(n for n, line in enumerate(aro.read("script.aro").splitlines(), 1) if text in line)


def test_a_complete_run(watch):
    line = watch.verdict()
    assert "55 pages" in line
    assert "50 records" in line
    assert watch.saved() == watch.expected()


# Bad days

BAD_DAYS = {
    "the start is a bot check": lambda shop: shop.break_page("/", BOT_CHECK),
    "the start is a consent page": lambda shop: shop.break_page("/", CONSENT),
    "the start is 403": lambda shop: shop.break_page("/", Reply("", 403)),
    "the start is 500": lambda shop: shop.break_page("/", Reply("", 500)),
    "the start is blank": lambda shop: shop.break_page("/", ""),
    "the start is parked": lambda shop: shop.break_page("/", "<h1>This domain is for sale</h1>"),
    "the start leads to a login": lambda shop: shop.break_page("/", redirect("/login")),
    "items are 401": lambda shop: shop.break_items(Reply("", 401)),
    "items are 403": lambda shop: shop.break_items(Reply("", 403)),
    "items are 500": lambda shop: shop.break_items(Reply("", 500)),
    "items lead to a login": lambda shop: shop.break_items(redirect("/login")),
    "items are login pages": lambda shop: shop.break_items(LOGIN_PAGE),
    "items are bot checks": lambda shop: shop.break_items(BOT_CHECK),
    "items are blank": lambda shop: shop.break_items(""),
    "items are closed for repairs": lambda shop: shop.break_items("<h1>Back soon</h1>"),
    "handlers raise": lambda shop: shop.stock.update(dict.fromkeys(shop.stock, 5000)),
    "the price is renamed": lambda shop: shop.renamed.add("price"),
    "the id is renamed": lambda shop: shop.renamed.add("sku"),
    "the rows are renamed": lambda shop: shop.renamed.add("item"),
    "the pager is renamed": lambda shop: shop.renamed.add("next"),
}


@pytest.mark.parametrize("day", BAD_DAYS)
def test_a_bad_day_loses_nothing(watch, day):
    watch.edit(handler=RAISE)
    watch.run()
    good = watch.expected()
    BAD_DAYS[day](watch.shop)
    result = watch.run(code=None)
    assert (result.returncode, verdict_line(result.stderr).split()[0]) in [(4, "Suspect"), (1, "Stopped")]
    assert watch.saved() == good
    assert watch.exported("--run", 1) == good


@WORKERS
def test_a_suspect_run_names_the_selector_and_saves_beside(aro, watching, flags):
    watch = watching(*flags)
    watch.run()
    watch.shop.renamed = {"price"}
    line = watch.verdict(code=4)
    for part in (".price", "50", f"{line_of(aro, '.price')}", "--accept"):
        assert part in line
    assert watch.saved() == watch.expected()
    assert [record["price"] for record in watch.saved("out.suspect.jsonl")] == [None] * 50


def test_a_second_bad_day_is_still_compared_with_the_last_good_run(watch):
    watch.run()
    watch.shop.renamed = {"price"}
    watch.verdict(code=4)
    watch.verdict(code=4)
    watch.shop.recover()
    watch.verdict()
    assert watch.changes() == {}


def test_an_edit_does_not_make_another_job(watch):
    watch.run()
    watch.edit(before='Log "one"  to the <console>.\nLog "two" to the <console>.')
    watch.shop.renamed = {"price"}
    assert ".price" in watch.verdict(code=4)


def test_a_script_that_is_fixed_after_a_redesign_is_complete(aro, watch):
    watch.run()
    watch.shop.renamed = {"price"}
    watch.verdict(code=4)
    aro.write("script.aro", aro.read("script.aro").replace(".price", ".new-price"))
    watch.verdict()
    assert watch.saved() == watch.expected()


def test_accept_makes_a_suspect_run_the_good_one(watch):
    watch.run()
    watch.shop.renamed = {"price"}
    assert watch.run("--accept", code=None).returncode in (0, 3)
    assert {record["price"] for record in watch.saved()} == {None}
    watch.verdict()


@pytest.mark.parametrize("name", ["items.csv", "items.json", "items.sqlite"])
def test_every_output_is_kept(aro, watch, name):
    watch.run("-o", name)
    good = (aro.folder / name).read_bytes()
    watch.shop.renamed = {"price"}
    watch.verdict("-o", name, code=4)
    assert (aro.folder / name).read_bytes() == good
    assert (aro.folder / name.replace(".", ".suspect.")).exists()


def test_a_write_after_the_crawl_is_kept_too(aro, watch):
    watch.edit(after='Retrieve the <all> from the <item-repository>.\nWrite <all> to "mine.csv".')
    watch.run()
    good = aro.read("mine.csv")
    watch.shop.renamed = {"price"}
    watch.verdict(code=4)
    assert aro.read("mine.csv") == good
    assert aro.read("mine.suspect.csv") != good


def test_with_no_earlier_run_an_output_with_records_is_kept(aro, watch):
    aro.write("out.jsonl", '{"id": 1}\n')
    watch.shop.break_items(Reply("", 403))
    assert watch.run(code=None).returncode in (1, 4)
    assert watch.saved() == [{"id": 1}]


def test_a_script_with_no_crawl_keeps_its_output(aro, watch):
    script = """(Look: Demo takes <url>) {
        Request the <page> from <url>.
        Parse the <rows: records> from the <page> with { each: "li.item", fields: { name: "a" } }.
        Store the <rows> into the <row-repository>.
    }"""
    aro.write("script.aro", script)
    watch.run()
    for fault in (BOT_CHECK, Reply("", 500), "<h1>A new look</h1>"):
        watch.shop.break_page("/", fault)
        assert watch.run(code=None).returncode in (1, 4)
        assert len(aro.records()) == 10


# Lost pages

LOSSES = WALLS | {
    "500": Reply("", 500),
    "429": Reply("", 429),
    "no answer": Shop.DROP,
    "403": Reply("", 403),
    "login": redirect("/login"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_one_lost_page_makes_a_run_incomplete(watching, loss):
    watch = watching(size=12)
    watch.run()
    watch.shop.break_items(LOSSES[loss], [12])
    assert "--retry-failed" in watch.verdict(code=3)
    assert watch.saved() == watch.expected(range(1, 12))
    assert watch.changes() == {"unknown": [12]}


@WORKERS
def test_the_products_of_a_lost_listing_are_unknown(watching, flags):
    watch = watching(*flags, size=60, per_page=20)
    watch.run()
    watch.shop.break_page("/page/3", Reply("", 500))
    watch.verdict(code=3)
    assert watch.changes() == {"unknown": list(range(41, 61))}


def test_a_pager_that_is_renamed_on_one_page_is_a_loss(watch):
    watch.run()
    watch.shop.observe = lambda request: setattr(
        watch.shop, "renamed", {"next"} if path_of(request) == "/page/4" else set()
    )
    assert "a.next" in watch.verdict("--concurrency", 1, code=3)
    assert watch.changes() == {"unknown": list(range(41, 51))}


def test_most_pages_of_a_kind_refused_is_a_loss_on_the_first_run(watching):
    watch = watching(size=10)
    watch.shop.break_items(Reply("", 403), range(2, 11))
    watch.verdict(code=3)


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_reaches_no_handler(aro, serve, wall):
    site = serve({"/": links("/a", "/b", "/wall"), "/wall": WALLS[wall], "*": PROSE})
    assert aro.crawl(site, "--retries", 0, code=3).paths == ["/", "/a", "/b"]


def test_a_wall_is_not_served_from_the_cache_once_it_has_gone(watching):
    watch = watching("--cache-ttl", 3600, size=10)
    watch.shop.break_items(BOT_CHECK, [3])
    watch.verdict(code=3)
    watch.shop.recover()
    watch.verdict("--retry-failed")
    assert watch.saved() == watch.expected()


def test_a_failure_that_a_handler_takes_is_no_loss(watching):
    watch = watching(size=10)
    watch.edit(more="(Note: CrawlFailure Handler) { Log <event: url> to the <console>. }")
    watch.shop.break_items(Reply("", 500), [3])
    watch.verdict()


def test_a_failure_that_the_handlers_guard_turns_down_is_a_loss(watching):
    watch = watching(size=10)
    watch.edit(more="(Note: CrawlFailure Handler) when <event: status> == 404 { Log 1 to the <console>. }")
    watch.shop.break_items(Reply("", 500), [3])
    watch.verdict(code=3)


# False alarms


@pytest.mark.parametrize("left", [41, 10, 1])
def test_a_shorter_list_is_complete(watch, left):
    watch.run()
    watch.shop.stock = {number: watch.shop.stock[number] for number in range(1, left + 1)}
    watch.verdict()
    assert watch.saved() == watch.expected()
    assert watch.changes() == {"removed": list(range(left + 1, 51))}


def test_a_search_with_fewer_hits_is_another_job(aro, serve):
    hits = {"many": range(30), "few": range(2), "none": ()}
    pages = {f"/?q={word}": "<h1>Results</h1>" + links(*(f"/{n}" for n in hits[word])) for word in hits}
    site = serve(pages | {"*": PROSE})
    for word in hits:
        assert len(aro.crawl(site, start=f"/?q={word}").paths) == len(hits[word]) + 1


@pytest.mark.parametrize("status", [404, 410])
def test_pages_that_are_gone_are_no_loss(watch, status):
    watch.run()
    watch.shop.break_items(Reply("", status), range(1, 26))
    watch.verdict()
    assert watch.changes() == {"removed": list(range(1, 26))}


@pytest.mark.parametrize(
    "refusal", [Reply("", 401), Reply("", 403), redirect("/login")], ids=["401", "403", "login"]
)
def test_a_staff_only_corner_is_skipped(aro, serve, refusal):
    public = [f"/{number}" for number in range(12)]
    corner = dict.fromkeys(["/staff/", "/staff/rota", "/admin"], refusal)
    site = serve({"/": links(*corner, *public), "/login": LOGIN_PAGE, "*": PROSE} | corner)
    for _ in range(2):
        assert aro.crawl(site).paths == sorted(["/", *public])


@pytest.mark.parametrize(
    "extra",
    [
        f"<aside>{LOGIN_FORM}</aside>",
        '<form action="/review"><textarea name="text"></textarea><div class="g-recaptcha"></div></form>',
        '<div id="cookie-banner">We use cookies. <button>Accept all</button><button>Reject</button></div>',
    ],
    ids=["login form", "captcha", "cookie banner"],
)
def test_a_page_that_only_holds_a_form_is_a_page(watching, extra):
    watch = watching(size=12)
    watch.run()
    watch.shop.extra = extra
    watch.verdict()
    assert watch.saved() == watch.expected()


def test_an_article_about_captchas_and_a_linked_login_page_are_pages(aro, serve):
    article = f"""<title>Just a moment: why sites ask if you are a robot</title><article>
        <h1>Verify you are human</h1><p>A captcha may say "Checking your browser", "Access denied" or
        "Enable JavaScript and cookies to continue".</p>{PROSE}</article>"""
    site = serve({"/": links("/captchas", "/login"), "/captchas": article, "/login": LOGIN_PAGE})
    assert aro.crawl(site).paths == ["/", "/captchas", "/login"]
    assert "A captcha may say" in aro("fetch", f"{site.url}/captchas").stdout


def test_a_rare_field_may_vanish(watch):
    watch.edit(handler='Parse the <offer: record> from the <response> with { sale: ".sale" }.')
    watch.shop.break_items(
        '<h1>Lamp</h1><p class="sku">3</p><p class="price">1</p><b class="sale">!</b>', [3]
    )
    watch.run()
    watch.shop.recover()
    watch.shop.stock = dict.fromkeys(range(1, 13), 5)
    watch.verdict()


def test_a_failure_that_a_retry_mends_is_no_loss(watching):
    watch = watching(size=5)
    answers = iter([Reply("", 500)])
    watch.shop.fault = lambda request: next(answers, None) if request.path == "/item/2" else None
    watch.verdict("--retries", 1)
    assert watch.saved() == watch.expected()


# Other ways in


def test_the_report_gives_the_verdict(aro, watch):
    watch.run()
    watch.shop.renamed = {"price"}
    watch.run("--report", "report.html", code=4)
    assert "Suspect" in aro.read("report.html")
    assert ".price" in aro.read("report.html")


def test_python_gets_the_verdict(aro, watch):
    def run():
        return library.run(
            aro.folder / "script.aro", url=watch.url, retries=0, state=str(aro.folder / "state")
        )

    result = run()
    assert (result.verdict, result.exit_code, bool(result.evidence)) == ("complete", 0, False)
    watch.shop.break_items(Reply("", 500), [1])
    result = run()
    assert (result.verdict, result.exit_code) == ("incomplete", 3)
    watch.shop.renamed = {"price"}
    result = run()
    assert (result.verdict, result.exit_code) == ("suspect", 4)
    assert ".price" in str(result.evidence)


def test_mcp_gives_the_verdict_and_no_wall(aro, serve):
    site = serve({"/": links("/a", "/wall") + PROSE, "/a": PROSE, "/wall": BOT_CHECK})

    async def talk(call, client):
        assert "Complete" in await call("crawl", url=f"{site.url}/a")
        answer = await call("crawl", url=site.url)
        assert "Incomplete" in answer
        assert "This takes a few seconds" not in answer
        assert "bot check" in await call("fetch", True, url=f"{site.url}/wall")
        assert "bot check" in await call("extract", True, url=f"{site.url}/wall", fields={"title": "h1"})

    converse(aro, talk, "--allow-private")


@pytest.mark.parametrize("wall", [BOT_CHECK, CONSENT, redirect("/login")], ids=["bot", "consent", "login"])
def test_fetch_and_batch_save_no_wall(aro, serve, wall):
    site = serve({"/login": LOGIN_PAGE, "*": PROSE})
    aro.write("urls.txt", f"{site.url}/a\n{site.url}/b\n{site.url}/c\n")

    def saved():
        return {path.name: path.read_text() for path in (aro.folder / "pages").rglob("*.md")}

    aro("batch", "urls.txt", "-o", "pages")
    good = saved()
    site.pages["/c"] = wall
    assert aro("batch", "urls.txt", "-o", "pages", "--retries", 0, code=None).returncode != 0
    assert len(good) == 4  # with the index
    assert saved() == good
    assert aro("fetch", f"{site.url}/c", "--retries", 0, code=1).stdout == ""


def test_a_streamed_run_has_a_verdict_too(aro, serve):
    site = serve({"/": links("/a", "/b"), "/a": PROSE, "/b": Reply("", 500)})
    result = aro.run(crawler(), "--url", site.url, "-o", "-", "--retries", 0, code=3)
    assert verdict_line(result.stderr).startswith("Incomplete")
    assert len(result.stdout.splitlines()) == 2
