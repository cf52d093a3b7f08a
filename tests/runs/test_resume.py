"""What an interrupted run has done is not done again, and is never mixed with another run's."""

import json
import signal
import threading

import pytest

from tests.runs.shop import LOG_IN, PASSWORD, item_of, script, verdict_line
from tests.support.server import Reply

SIGNALS = pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
REST = list(range(21, 51))  # after an interruption at the third listing
API_LOOP = r"""(Pages: Demo takes <url>) {
    Create the <number> with 1.
    while <number> is not null {
        Request the <answer> from "${url}api/${number}".
        Store { id: <number> } into the <row-repository>.
        Append the <line> to "rows.log" with "${number}\n".
        Extract the <number> from the <answer: next>.
    }
}"""


def as_json(value):
    return Reply(json.dumps(value), 200, {"Content-Type": "application/json"})


def serve_api(watch, last):
    def answer(request):
        number = int(request.path.removeprefix("/api/"))
        return as_json({"next": number + 1 if number < last else None})

    watch.shop.fault = answer


def serve_searches(watch):
    """Each POST starts a search with a new number."""
    started = []

    def answer(request):
        if request.path == "/search":
            started.append(request)
            return as_json({"job": len(started)})
        return None

    watch.shop.fault = answer
    return started


SEARCH = 'Request the <search> to "${url}search" with { body: { for: "lamps" } }.'


@SIGNALS
@pytest.mark.parametrize("flags", [(), ("--workers", 2)], ids=["alone", "workers"])
def test_a_run_resumes_under_its_own_number(watching, by, flags):
    watch = watching(*flags)
    watch.run()
    watch.interrupt("/page/3", records=20, by=by)
    assert watch.saved() == watch.expected()
    assert watch.runs() == {2: "stopped", 1: "complete"}
    watch.verdict()
    assert watch.items_asked() == REST
    assert watch.runs() == {2: "complete", 1: "complete"}


def test_ctrl_c_gives_a_verdict_and_a_report(aro, watch):
    said = watch.interrupt("/page/3", "--report", "report.html", records=20)
    assert verdict_line(said).startswith("Stopped")
    assert "same command" in verdict_line(said)
    assert "Stopped" in aro.read("report.html")
    assert "Lamp 1" in aro.read("report.html")


# The entry set's answers


@SIGNALS
def test_a_loop_over_an_api_resumes(aro, watch, by):
    aro.write("script.aro", API_LOOP)
    serve_api(watch, 300)
    watch.interrupt("/api/200", by=by)
    watch.verdict()
    first = int(watch.site.paths[0].removeprefix("/api/"))
    assert first == 200 or (by == signal.SIGKILL and 1 < first < 200)
    assert aro.read("rows.log").split() == [str(number) for number in range(1, 301)]
    assert watch.saved() == [{"id": number} for number in range(1, 301)]


def test_an_interrupted_loop_keeps_its_records(aro, watch):
    aro.write("script.aro", API_LOOP)
    serve_api(watch, 30)
    watch.interrupt("/api/20", "--delay", 0.05)  # long enough for a few commits
    kept = [record["id"] for record in watch.exported()]
    assert kept
    assert kept == list(range(1, len(kept) + 1))


def test_a_loop_resumes_after_an_outage(aro, watch):
    aro.write("script.aro", API_LOOP)
    serve_api(watch, 30)
    api = watch.shop.fault
    watch.shop.fault = lambda request: watch.shop.DROP if request.path == "/api/20" else api(request)
    watch.run(code=1)
    serve_api(watch, 30)
    watch.verdict()
    assert watch.site.paths[0] == "/api/20"
    assert aro.read("rows.log").split() == [str(number) for number in range(1, 31)]


def test_a_finished_run_leaves_no_answers_for_the_next(aro, watch):
    aro.write("script.aro", API_LOOP)
    for last in (3, 5):
        serve_api(watch, last)
        watch.verdict()
        assert len(watch.site.paths) == len(watch.saved()) == last


@SIGNALS
def test_a_post_is_not_sent_twice(watch, by):
    watch.edit(before=SEARCH, after='Log "job ${<search: job>}" to the <console>.')
    started = serve_searches(watch)
    watch.interrupt("/page/3", records=20, by=by)
    assert watch.run().stdout == "job 1\n"
    assert len(started) == 1


def test_a_post_is_kept_though_the_run_is_killed_at_the_next_request(watch):
    watch.edit(before=SEARCH + '\nRequest the <account> from "${url}account".')
    started = serve_searches(watch)
    watch.interrupt("/account", by=signal.SIGKILL)
    watch.verdict()
    assert len(started) == 1


def test_ctrl_c_waits_for_the_answer_to_a_post(watch):
    watch.edit(before=SEARCH)
    started = serve_searches(watch)
    with watch.waiting_for("/search") as process:
        process.send_signal(signal.SIGINT)
        threading.Timer(0.3, process.release).start()
        assert process.wait(60) == 130
    watch.verdict()
    assert len(started) == 1


def test_like_posts_each_keep_their_own_answer(watch):
    again = SEARCH.replace("<search>", "<again>")
    watch.edit(before=SEARCH + again, after='Log "${<search: job>} ${<again: job>}" to the <console>.')
    serve_searches(watch)
    watch.interrupt("/page/3")
    assert watch.run().stdout == "1 2\n"


def test_a_write_to_a_url_is_not_sent_twice(watch):
    watch.edit(before='Create the <hook> with "${url}search".\nWrite "started" to the <url: hook>.')
    started = serve_searches(watch)
    watch.interrupt("/page/3")
    watch.verdict()
    assert len(started) == 1


def test_only_the_login_is_sent_again(aro, watching):
    watch = watching(members_only=True)
    watch.edit(before=LOG_IN + SEARCH)
    started = serve_searches(watch)
    watch.interrupt("/page/3", records=20)
    assert not any(PASSWORD.encode() in path.read_bytes() for path in aro.folder.rglob("*") if path.is_file())
    watch.shop.sessions.clear()
    watch.verdict()
    assert (watch.shop.logins, len(started)) == (2, 1)
    assert watch.items_asked() == REST


@pytest.mark.parametrize("expired", [False, True])
def test_a_login_whose_form_only_visitors_see_resumes(watching, expired):
    watch = watching(members_only=True)
    watch.edit(before=LOG_IN.replace('"${url}login"', "<url>"))
    watch.interrupt("/page/3", records=20)
    if expired:
        watch.shop.sessions.clear()
    watch.verdict()
    assert watch.saved() == watch.expected()


def test_a_login_by_request_is_sent_again(watching):
    watch = watching(members_only=True)
    watch.edit(before='Request the <in> to "${url}login" with { form: { password: <env: SHOP_PASSWORD> } }.')
    watch.shop.expire_login_after(20)
    watch.verdict(code=1)
    watch.verdict()
    assert watch.saved() == watch.expected()


# Changes between the interruption and the next command


def test_two_sites_are_never_mixed(aro, watching):
    first, second = watching(), watching(size=3)
    second.shop.stock = {101: 1, 102: 2}
    aro.write(
        "script.aro", script(before="Log <url> to the <console>.").replace("from <url>", "from <env: SITE>")
    )
    first.env["SITE"] = first.url
    first.interrupt("/page/3", records=20)
    first.env["SITE"] = second.url
    said = first.run(code=2).stderr
    assert "SITE" in said or "start URL" in said
    assert "--fresh" in said
    assert second.site.paths == []
    first.verdict("--fresh")
    assert first.saved() == second.expected()


@pytest.mark.parametrize("way", ["--resume", "--fresh"])
def test_start_urls_that_a_file_lists_may_not_change(aro, watch, way):
    reading = 'Read the <starts> from "starts.json". Log <url> to the <console>.'
    aro.write("script.aro", script(before=reading).replace("from <url>", "from <starts>"))
    aro.write("starts.json", json.dumps([f"{watch.url}page/2"]))
    watch.interrupt("/page/3", records=10)
    aro.write("starts.json", json.dumps([watch.url]))
    assert "start URL" in watch.run(code=2).stderr
    watch.verdict(way)
    assert watch.saved() == watch.expected(range(11 if way == "--resume" else 1, 51))


def test_a_changed_variable_is_named(watch):
    watch.edit(handler="Log <env: REGION> to the <console>.")
    watch.env["REGION"] = "north"
    watch.interrupt("/page/3", records=20)
    watch.env["REGION"] = "south"
    assert "REGION" in watch.run(code=2).stderr
    watch.env["REGION"] = "north"
    watch.verdict()
    assert watch.items_asked() == REST


def test_a_secret_may_change(watch):
    watch.edit(
        before='Request the <account> from "${url}account" with { headers: { key: <env: API_TOKEN> } }.'
    )
    watch.env["API_TOKEN"] = "first-token-1234"
    watch.interrupt("/page/3", records=20)
    watch.env["API_TOKEN"] = "second-token-5678"
    watch.verdict()
    assert watch.items_asked() == REST


def test_comments_and_layout_are_no_edit(aro, watch):
    watch.edit(before=SEARCH)
    started = serve_searches(watch)
    watch.interrupt("/page/3", records=20)
    relaid = aro.read("script.aro").replace("    ", "\t").replace("{\n", "{  // a remark\n\n")
    aro.write("script.aro", f"(* Lamps. *)\n{relaid}")
    watch.verdict()
    assert (watch.items_asked(), len(started)) == (REST, 1)


def test_an_edit_starts_a_new_run_and_keeps_the_unfinished_one(watch):
    watch.interrupt("/page/3", records=20)
    watch.edit(after='Log "done" to the <console>.')
    assert "--resume" in watch.run().stderr
    assert watch.items_asked() == list(range(1, 51))
    assert watch.exported("--run", 1) == watch.expected(range(1, 21))


def test_resume_goes_on_after_an_edit(watch):
    watch.edit(before=SEARCH)
    started = serve_searches(watch)
    watch.interrupt("/page/3", records=20)
    watch.edit(before=f'Log "starting" to the <console>.\n{SEARCH}')
    watch.verdict("--resume")
    assert (watch.items_asked(), len(started)) == (REST, 1)
    assert watch.saved() == watch.expected()


def test_fresh_keeps_the_last_good_run(watch):
    watch.run()
    watch.interrupt("/page/3")
    watch.shop.renamed = {"price"}
    watch.verdict("--fresh", code=4)
    assert watch.exported("--run", 1) == watch.expected()


def test_retry_failed_works_after_a_handler_is_fixed(watch):
    watch.edit(handler='Throw a <Slip> for "a mistake" when <found: id> > 47.')
    watch.verdict(code=3)
    watch.edit()
    watch.verdict("--retry-failed")
    assert watch.items_asked() == [48, 49, 50]
    assert watch.saved() == watch.expected()
    assert list(watch.runs().values()) == ["complete"]


def test_retry_failed_mends_a_suspect_run(watch):
    watch.run()
    watch.shop.stock[1] = 1
    watch.shop.break_page("/page/2", Reply("", 500))
    watch.verdict(code=4)
    watch.shop.recover()
    watch.verdict("--retry-failed")
    assert min(watch.items_asked()) == 11
    assert watch.saved() == watch.expected()
    assert watch.changes() == {"changed": [1]}


def test_retry_failed_sends_no_post_again(watch):
    watch.edit(before=SEARCH)
    started = serve_searches(watch)
    search = watch.shop.fault
    watch.shop.fault = lambda request: Reply("", 500) if item_of(request) == 4 else search(request)
    watch.verdict(code=3)
    watch.shop.fault = search
    watch.verdict("--retry-failed")
    assert len(started) == 1
