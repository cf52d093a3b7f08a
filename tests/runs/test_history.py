"""Earlier runs: `aro runs`, `--run`, `aro diff`, `changes` and `once`."""

import csv
import shutil
from io import StringIO

import pytest

from tests.support.command import crawler
from tests.support.server import Reply, links

ONCE = '{ select: "li.item a", once: true }'
NEWS = 'Retrieve the <news: changes> from the <item-repository>.\nWrite <news> to "news.jsonl".'


@pytest.fixture
def watch(watching):
    return watching(size=12, per_page=5)


def restock(shop):
    del shop.stock[2]
    shop.stock |= {3: 1, 13: 23}


def test_runs_are_listed_newest_first(aro, watch):
    watch.run()
    watch.shop.break_items(Reply("", 500), [1])
    watch.run(code=3)
    watch.shop.renamed = {"price"}
    watch.run(code=4)
    assert list(watch.runs().items()) == [(3, "suspect"), (2, "incomplete"), (1, "complete")]
    assert {"15", "12"} <= set(aro("runs", "script.aro").stdout.splitlines()[-1].split())


def test_export_and_why_take_an_earlier_run(aro, watch):
    watch.run()
    first = watch.expected()
    watch.shop.break_items(Reply("", 500), [1])
    watch.run(code=3)
    assert watch.exported("--run", 1) == first
    assert watch.exported() == first[1:]
    assert "500" in aro("why", "script.aro", f"{watch.url}item/1").stdout
    assert "handled" in aro("why", "script.aro", f"{watch.url}item/1", "--run", 1).stdout


def test_export_says_when_the_latest_run_is_not_good(aro, watch):
    watch.run()
    watch.shop.renamed = {"price"}
    watch.run(code=4)
    said = aro("export", "script.aro", "-o", "latest.jsonl").stderr
    assert "suspect" in said
    assert "--run 1" in said


@pytest.mark.parametrize("number", ["7", "0", "last"])
def test_a_run_that_is_not_kept_is_a_clear_error(aro, watch, number):
    watch.run()
    for command in (("export", "-o", "-"), ("diff",), ("why", watch.url)):
        result = aro(command[0], "script.aro", *command[1:], "--run", number, code=2)
        assert number in result.stderr
        assert not result.stdout


def test_a_diff_needs_a_run(aro, watch):
    assert "script.aro" in aro("diff", "script.aro", code=2).stderr
    watch.run()
    assert watch.changes() == {"added": list(range(1, 13))}


def test_five_runs_are_kept_with_the_last_good_one(watch):
    watch.run()
    watch.shop.renamed = {"price"}
    for _ in range(7):
        watch.run(code=4)
    assert list(watch.runs()) == [8, 7, 6, 5, 4, 1]
    assert watch.exported("--run", 1) == watch.expected()


def test_old_runs_take_bounded_disk(aro, watch):
    def used():
        return sum(path.stat().st_size for path in (aro.folder / ".aro").rglob("*"))

    sizes = []
    for _ in range(9):
        watch.run()
        sizes.append(used())
    assert list(watch.runs()) == [9, 8, 7, 6, 5]
    assert sizes[-1] < 1.1 * sizes[5]


def test_the_complete_run_outlasts_many_incomplete_ones(watch):
    watch.run()
    restock(watch.shop)
    watch.shop.break_items(Reply("", 500), [1])
    for _ in range(6):
        watch.run(code=3)
    watch.shop.recover()
    watch.run()
    assert watch.changes() == {"added": [13], "changed": [3], "removed": [2]}


def test_jobs_keep_their_own_history(aro, watching):
    big, small = watching(size=30), watching(size=3)
    big.run()
    for _ in range(6):
        small.verdict()
    assert small.changes() == {}
    assert big.url in aro("runs", "script.aro").stdout
    del big.shop.stock[1]
    big.run()
    assert big.changes() == {"removed": [1]}


def test_history_moves_with_its_folder(aro, watch, tmp_path_factory):
    watch.run()
    aro.folder = shutil.copytree(aro.folder, tmp_path_factory.mktemp("moved") / "here")
    watch.shop.renamed = {"price"}
    watch.verdict(code=4)


def test_a_damaged_old_run_does_not_stop_new_ones(aro, watch):
    watch.run()
    for path in (aro.folder / ".aro").rglob("*.sqlite"):
        path.write_bytes(b"not a database" * 400)
    if "--fresh" in watch.run(code=None).stderr:
        watch.run("--fresh")
    watch.verdict()
    assert watch.saved() == watch.expected()


# Diffs


def test_a_diff_gives_each_record_before_and_after(aro, watch):
    watch.edit(after=NEWS)
    watch.run()
    _, sold, dear, *_ = watch.expected()
    restock(watch.shop)
    watch.run()
    cheap, new = watch.expected([3, 13])
    rows = watch.diff()
    assert sorted(rows, key=lambda row: row["key"]) == [
        {"change": "removed", "key": 2, "before": sold, "after": None},
        {"change": "changed", "key": 3, "before": dear, "after": cheap},
        {"change": "added", "key": 13, "before": None, "after": new},
    ]
    assert aro.records("news.jsonl") == rows
    table = aro("diff", "script.aro").stdout
    assert all(word in table for word in ("added", "changed", "removed"))
    aro("diff", "script.aro", "-o", "diff.csv")
    assert len(list(csv.DictReader(StringIO(aro.read("diff.csv"))))) == 3


def test_a_diff_of_an_earlier_run_and_by_another_key(aro, watch):
    watch.run()
    restock(watch.shop)
    watch.run()
    watch.run()
    assert watch.changes() == {}
    changes = watch.changes("--run", 2, "--key", "name")
    assert changes == {"added": ["Lamp 13"], "changed": ["Lamp 3"], "removed": ["Lamp 2"]}
    assert "nmae" in aro("diff", "script.aro", "--key", "nmae", code=2).stderr


def test_records_with_no_id_go_by_url(aro, serve, watch):
    site = serve({"/": links("/a", "/b"), "*": "<p>A page.</p>"})
    aro.crawl(site, script=crawler())
    site.pages["/"] = links("/c", "/a")
    aro.crawl(site, script=crawler())
    assert watch.changes() == {"added": [f"{site.url}/c"], "removed": [f"{site.url}/b"]}


def test_a_diff_passes_over_an_incomplete_run(watch):
    watch.run()
    watch.shop.break_items(Reply("", 500), [1])
    watch.run(code=3)
    watch.shop.recover()
    watch.run()
    assert watch.changes() == {}


def test_changes_in_a_script_are_unknown_after_a_loss(aro, watch):
    watch.edit(after=NEWS)
    watch.run()
    watch.shop.break_items(Reply("", 500), [1])
    watch.run(code=3)
    assert [(row["change"], row["key"]) for row in aro.records("news.jsonl")] == [("unknown", 1)]


def test_an_unfinished_run_removes_nothing(watch):
    watch.run()
    watch.interrupt("/page/2", records=5)
    assert watch.changes() == {"unknown": list(range(6, 13))}


def test_a_run_that_reaches_max_pages_removes_nothing(watch):
    watch.run("--max-pages", 17)
    watch.shop.stock |= dict.fromkeys(range(100, 130), 1)
    watch.shop.shelves = lambda: [sorted(watch.shop.stock, reverse=True)]
    watch.run("--max-pages", 17)
    assert set(watch.changes()) == {"added", "unknown"}


def test_a_page_that_is_refused_on_two_days_is_not_removed(watch):
    watch.run()
    watch.shop.break_items(Reply("", 403), [1])
    watch.run(code=3)
    watch.run(code=None)
    assert watch.changes() == {"unknown": [1]}


def test_a_pager_that_is_renamed_for_two_days_removes_nothing(watching):
    watch = watching(size=12, per_page=8)
    watch.run()
    watch.shop.renamed = {"next"}
    watch.run(code=3)
    watch.run(code=None)
    assert watch.changes() == {"unknown": [9, 10, 11, 12]}


def test_losses_on_several_days_leave_the_complete_run_whole(watching):
    watch = watching(size=16)
    watch.run()
    watch.shop.break_items(Reply("", 500), range(1, 8))
    watch.run(code=3)
    watch.shop.break_items(Reply("", 500), range(1, 12))
    watch.run(code=None)
    assert watch.exported("--run", 1) == watch.expected()


def test_a_page_that_a_failure_handler_takes_is_not_removed(watch):
    watch.edit(more="(Note: CrawlFailure Handler) { Log <event: url> to the <console>. }")
    watch.run()
    watch.shop.break_items(Reply("", 500), [1])
    watch.run()
    assert watch.changes() == {"unknown": [1]}


def test_a_page_that_robots_txt_now_forbids_is_not_removed(watch):
    watch.run()
    watch.site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /item/7", 200)
    watch.run(code=None)
    assert watch.changes() == {"unknown": [7]}


# once


@pytest.mark.parametrize("flags", [(), ("--workers", 2)], ids=["alone", "workers"])
def test_once_reads_only_new_pages_for_longer_than_runs_are_kept(aro, watching, flags):
    watch = watching(*flags, size=12, per_page=5)
    watch.edit(follow=ONCE, after=NEWS)
    watch.run()
    for number in range(13, 15 if flags else 20):
        watch.shop.stock[number] = 5
        watch.verdict()
        assert watch.items_asked() == [number]
        assert watch.saved() == watch.expected()
        assert [(row["change"], row["key"]) for row in aro.records("news.jsonl")] == [("added", number)]


def test_once_with_nothing_new_is_complete_and_a_later_redesign_is_seen(watch):
    watch.edit(follow=ONCE)
    watch.run()
    watch.verdict()
    assert watch.items_asked() == []
    assert watch.changes() == {}
    watch.shop.renamed = {"item"}
    assert "li.item a" in watch.verdict(code=3)
    assert watch.saved() == watch.expected()


def test_once_remembers_a_page_that_was_unlisted_for_a_while(watch):
    watch.edit(follow=ONCE)
    watch.run()
    watch.shop.break_page("/page/3", Reply("", 500))
    watch.run(code=3)
    watch.shop.recover()
    watch.verdict()
    assert watch.items_asked() == []
    assert watch.saved() == watch.expected()


def test_once_reads_a_page_that_failed(watch):
    watch.edit(follow=ONCE)
    watch.shop.break_items(Reply("", 500), [4])
    watch.run(code=3)
    watch.shop.recover()
    watch.verdict()
    assert watch.items_asked() == [4]
    assert watch.saved() == watch.expected()


def test_once_does_not_count_what_a_suspect_run_read(watch):
    watch.edit(follow=ONCE)
    watch.run()
    watch.shop.stock |= dict.fromkeys(range(13, 41), 5)
    watch.shop.renamed = {"price"}
    watch.verdict(code=4)
    watch.shop.recover()
    watch.verdict()
    assert watch.items_asked() == list(range(13, 41))
    assert watch.saved() == watch.expected()


def test_once_survives_an_interruption(watch):
    watch.edit(follow=ONCE)
    watch.run()
    watch.shop.stock[13] = 5
    watch.interrupt("/page/2")
    watch.verdict()
    assert watch.items_asked() == [13]
    assert watch.saved() == watch.expected()


def test_once_carries_a_record_that_was_changed_after_the_crawl(aro, serve):
    site = serve({"/": "<a href=/a>A</a><a href=/b>B</a>", "/a": "<h1>A</h1>", "/b": "<h1>B</h1>"})
    script = """
    (Start: Crawler takes <url>) {
        Crawl the <Listing> from <url>.
        Store { id: "A", seen: true } into the <row-repository> when <row-repository: count> == 2.
    }
    (List: Listing Handler) { Follow the <Detail> from the <response> with { once: true }. }
    (Detail: Detail Handler) {
        Parse the <row: record> from the <response> with { id: "h1" }.
        Store the <row> into the <row-repository>.
    }"""
    for _ in range(3):
        aro.run(script, "--url", site.url, "-o", "out.jsonl")
        assert sorted(aro.records(), key=str) == [{"id": "A", "seen": True}, {"id": "B"}]
