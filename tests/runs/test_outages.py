"""A site that is down, or a login that is lost, stops the run with its pages still queued."""

import signal
import time

import pytest

from tests.runs.shop import BOT_CHECK, LOGIN_PAGE, PASSWORD, Shop, path_of, verdict_line
from tests.support.command import crawler, entry
from tests.support.server import Reply, links

WORKERS = pytest.mark.parametrize("flags", [(), ("--workers", 2)], ids=["alone", "workers"])
OUTAGES = {
    "500": Reply("", 500),
    "503": Reply("", 503),
    "429": Reply("", 429),
    "403": Reply("", 403),
    "no answer": Shop.DROP,
    "bot check": BOT_CHECK,
}


@pytest.mark.parametrize(
    ("outage", "flags"), [*((outage, ()) for outage in OUTAGES), ("500", ("--workers", 2))], ids=str
)
def test_an_outage_stops_the_run_and_the_same_command_finishes_it(watching, outage, flags):
    watch = watching(*flags, size=300, per_page=300)
    watch.run()
    watch.shop.break_after(100, OUTAGES[outage])
    assert "same command" in watch.verdict(code=1)
    assert len(watch.site.requests) < 250
    assert watch.saved() == watch.expected()
    done = {record["id"] for record in watch.exported()}
    assert len(done) > 80
    watch.shop.recover()
    watch.verdict()
    assert watch.items_asked() == sorted(watch.shop.stock.keys() - done)
    assert watch.saved() == watch.expected()
    assert list(watch.runs().values()) == ["complete", "complete"]


def test_an_outage_stops_the_run_with_the_usual_retries(watching):
    watch = watching(size=500, per_page=500)
    watch.shop.break_after(100, Reply("", 500))
    watch.verdict("--retries", 3, code=1)
    assert len(watch.site.requests) < 300


def test_an_outage_for_the_last_few_pages_marks_nothing_failed(watching):
    watch = watching(size=10)
    watch.shop.break_after(9, Reply("", 500))
    watch.verdict(code=1)
    watch.shop.recover()
    watch.verdict()
    assert watch.saved() == watch.expected()


def test_a_site_that_stays_down_stops_each_run(watch):
    watch.run()
    watch.shop.break_after(20, Reply("", 500))
    for _ in range(3):
        watch.verdict(code=1)
        assert watch.saved() == watch.expected()
    watch.shop.recover()
    watch.verdict()
    assert watch.changes() == {}


def test_a_site_that_is_down_from_the_start(watch):
    watch.run()
    watch.site.close()
    watch.verdict(code=1)
    assert watch.saved() == watch.exported("--run", 1) == watch.expected()


def test_broken_pages_on_a_site_that_answers_do_not_stop_it_for_ever(watching):
    watch = watching(size=300, per_page=300)
    watch.shop.break_items(Reply("", 500), range(101, 221))
    if watch.run(code=None).returncode == 1:
        watch.verdict(code=3)
    assert watch.saved() == watch.expected([*range(1, 101), *range(221, 301)])
    watch.shop.recover()
    watch.verdict("--retry-failed")
    assert watch.saved() == watch.expected()


@WORKERS
def test_among_many_sites_only_the_one_that_is_down_is_set_aside(aro, serve, flags):
    shops = [Shop(size=200, per_page=200), Shop(size=150), Shop(size=150)]
    sites = [serve({"*": shop}) for shop in shops]
    starts = ", ".join(f'"{site.url}/"' for site in sites)
    script = crawler().replace(" takes <url>", "").replace("from <url>", f"from [{starts}]")
    command = ("-o", "out.jsonl", "--retries", 0, *flags)

    def items_of(site):
        return sum(record["url"].startswith(f"{site.url}/item/") for record in aro.records())

    shops[0].break_after(20, Reply("", 500))
    assert verdict_line(aro.run(script, *command, code=3).stderr).startswith("Incomplete")
    assert [items_of(site) for site in sites] == [19, 150, 150]
    assert len(sites[0].requests) < 120
    shops[0].recover()
    aro.run(script, *command, "--retry-failed")
    assert [items_of(site) for site in sites] == [200, 150, 150]


def listing(site, *runs):
    """A script that starts at the pages of each (name, count) in turn."""
    starts = ", ".join(f'"{site.url}/{name}/{number}"' for name, count in runs for number in range(count))
    return crawler().replace(" takes <url>", "").replace("from <url>", f"from [{starts}]")


def bad_pages(status):
    return {"*": lambda request: "fine" if "good" in request.path else Reply("", status)}


@pytest.mark.parametrize(("status", "code"), [(403, 0), (500, 3)])
def test_a_site_whose_first_pages_fail_is_still_read(aro, serve, status, code):
    script = listing(serve(bad_pages(status)), ("bad", 60), ("good", 200))
    aro.run(script, "-o", "out.jsonl", "--retries", 0, code=code)
    assert len(aro.records()) == 200


def test_a_resume_gets_past_first_pages_that_fail(aro, serve):
    script = listing(serve(bad_pages(500)), ("bad", 90), ("good", 5), ("worse", 400))
    command = (script, "-o", "out.jsonl", "--retries", 0)
    aro.run(*command, code=1)
    if aro.run(*command, code=None).returncode == 1:  # once more, for the long section at the end
        aro.run(*command, code=3)
    assert len(aro.records()) == 5


def test_pages_that_were_never_requested_are_counted_apart(aro, serve):
    other = serve(bad_pages(403))
    site = serve({"/": links(*(f"{other.url}/{number}" for number in range(200)))})
    script = crawler(options='{ scope: "any" }')
    assert "not requested after HTTP 403" in aro.run(script, "--url", site.url, code=3).stderr
    assert len(other.requests) < 150


@WORKERS
def test_the_check_for_an_outage_keeps_to_the_concurrency(aro, serve, flags):
    busy, seen = [], []

    def page(request):
        busy.append(request)
        seen.append(len(busy))
        time.sleep(0.02)
        busy.pop()
        if request.path == "/":
            return links(*(f"/{number}" for number in range(40)))
        return Reply("", 501)

    site = serve({"/robots.txt": "", "*": page})
    script = crawler(options="{ concurrency: 1 }")
    aro.run(script, "--url", site.url, "--retries", 0, *flags, code=3)
    assert site.paths.count("/") > 1
    assert max(seen) == 1


# Logins


@WORKERS
def test_a_lost_login_stops_the_run_and_the_same_command_logs_in_again(aro, watching, flags):
    watch = watching(*flags, size=300, per_page=100, members_only=True)
    watch.shop.expire_login_after(90)
    assert "login" in watch.verdict(code=1)
    assert not (aro.folder / "out.jsonl").exists()
    watch.verdict()
    assert len(watch.items_asked()) < 250
    assert watch.shop.logins == 2
    assert watch.saved() == watch.expected()


@pytest.mark.parametrize("refusal", [Reply("", 401), Reply("", 403), LOGIN_PAGE], ids=["401", "403", "form"])
def test_a_lost_login_needs_no_redirect(watching, refusal):
    watch = watching(members_only=True)
    watch.shop.break_after(20, refusal)
    watch.verdict(code=1)
    watch.shop.recover()
    watch.verdict()
    assert watch.saved() == watch.expected()


def test_a_lost_login_is_noticed_when_a_later_page_got_the_last_answer(aro, serve):
    answers = ["<h1>Members</h1>"]
    refusal = Reply("", 401)
    site = serve(
        {"/": links("/1", "/2", "/3"), "/2": lambda _: answers.pop() if answers else refusal, "*": refusal}
    )
    script = crawler(options='{ headers: { Authorization: "Bearer t" } }')
    assert "The login is lost" in aro.crawl(site, script=script, code=1).stderr


def test_a_login_that_keeps_expiring_still_gets_to_the_end(watching):
    watch = watching(members_only=True)
    for _ in range(8):
        watch.shop.expire_login_after(25)
        if (code := watch.run(code=None).returncode) != 1:
            break
    assert code == 0
    assert watch.saved() == watch.expected()


@pytest.mark.parametrize("second_day", [None, Reply(BOT_CHECK, 403)], ids=["one day", "two days"])
def test_a_start_page_that_was_walled_is_requested_again(watching, second_day):
    watch = watching(size=5, members_only=True)
    watch.run()
    watch.interrupt("/", by=signal.SIGKILL)
    watch.shop.break_after(3, Reply(BOT_CHECK, 403))  # just after the login
    watch.verdict(code=1)
    if second_day:
        watch.shop.break_after(0, second_day)
        watch.verdict(code=1)
    watch.shop.recover()
    watch.verdict()
    assert watch.saved() == watch.expected()


def test_a_password_that_no_longer_works_loses_nothing(watching):
    watch = watching(members_only=True)
    watch.run()
    watch.env["SHOP_PASSWORD"] = "yesterdays-password"
    assert watch.run(code=None).returncode in (1, 4)
    assert watch.saved() == watch.expected()
    watch.env["SHOP_PASSWORD"] = PASSWORD
    watch.verdict()
    assert watch.changes() == {}


@pytest.mark.parametrize(
    ("href", "text"),
    [
        ("/logout", "Log out"),
        ("/account/sign_out", "Leave"),
        ("/session/end", "Sign out"),
        ("/index.php?action=logout", "Goodbye"),
    ],
)
def test_a_log_out_link_is_skipped_and_counted(aro, watching, href, text):
    watch = watching(size=12, members_only=True)
    watch.shop.extra = f'<nav><a href="{href}">{text}</a></nav>'
    watch.edit()
    aro.write("script.aro", aro.read("script.aro").replace(' with "a.next"', ' with { exclude: "/item/" }'))
    said = watch.run().stderr.lower()
    assert not watch.site.asked(href)
    assert "log-out" in said or "log out" in said or "logout" in said
    assert "skipped" in aro("why", "script.aro", watch.site.url + href).stdout
    assert watch.saved() == watch.expected()


def test_a_log_out_link_that_a_selector_names_is_followed(aro, serve):
    site = serve({"/": '<a class="leave" href="/logout">Log out</a>', "/logout": "<p>Goodbye.</p>"})
    script = crawler(follow='Follow the <Page> from the <response> with "a.leave".')
    assert aro.crawl(site, "--cookie", "session=1", script=script).paths == ["/", "/logout"]


def test_a_page_about_logging_out_is_followed(aro, serve):
    site = serve(
        {"/": '<a href="/help/how-to-log-out-of-a-shared-computer">How to log out safely</a>', "*": "."}
    )
    assert len(aro.crawl(site, "--cookie", "session=1").paths) == 2


@pytest.mark.parametrize("method", ["", 'method="get"', 'method="nonsense"'])
def test_a_password_is_never_submitted_by_get(aro, serve, method):
    form = f'<form {method} action="/in"><input name="user"><input type="password" name="pw"></form>'
    site = serve({"/": form, "*": links()})
    script = entry(f"""
        Request the <page> from "{site.url}/".
        Parse the <login: form> from the <page>.
        Submit the <home> from the <login> with {{ user: "reader", pw: <env: SHOP_PASSWORD> }}.
    """)
    said = aro.run(script, env={"SHOP_PASSWORD": PASSWORD}, code=1).stderr
    assert "password" in said
    assert PASSWORD not in said
    assert "/in" not in map(path_of, site.requests)
