"""A suspect run puts back the files that it replaced, and nothing else."""

import json
import os
import time

import pytest

from tests.support.server import Reply

SAVING = """(Start: Demo takes <url>) {
    Request the <first> from <url>.
    Parse the <note: record> from the <first> with { text: "body" }.
    Write <note: text> to "early.txt".
    Crawl the <Listing> from <url>.
}
(List: Listing Handler) { Follow the <Item> from the <response> with "li a". }
(Read: Item Handler) {
    Parse the <item: record> from the <response> with { id: ".sku", price: ".price" }.
    Store the <item> into the <item-repository>.
    Write <item> to "items/${<item: id>}.json".
    %s
}"""


def saved_files(aro):
    return {path.name: path.read_text() for path in (*aro.folder.glob("*.txt"), *aro.folder.glob("items/*"))}


def new_prices(aro):
    return [json.loads(path.read_text())["price"] for path in aro.folder.glob("items/*.suspect.json")]


@pytest.mark.parametrize("more", ["", 'Make the <folder> at the <path: "made">.'], ids=["plain", "journal"])
def test_a_suspect_run_puts_back_the_files_that_it_replaced(aro, watch, more):
    aro.write("script.aro", SAVING % more)
    watch.verdict()
    good = saved_files(aro)
    watch.shop.renamed, watch.shop.extra = {"price"}, "<p>A new look"
    assert "new content in files such as early.suspect.txt: 11" in watch.run(code=4).stderr
    assert saved_files(aro).items() > good.items()
    assert new_prices(aro) == [None] * 10
    assert "A new look" in aro.read("early.suspect.txt")
    watch.verdict(code=4)
    assert saved_files(aro).items() > good.items()
    watch.verdict("--accept")
    assert json.loads(aro.read("items/1.json"))["price"] is None
    assert not list(aro.folder.glob(".aro/*.originals"))


@pytest.mark.parametrize("flags", [(), ("--fresh",)])
def test_replaced_files_outlast_a_killed_run(aro, watch, flags):
    aro.write("script.aro", SAVING % "")
    watch.verdict()
    good = saved_files(aro)
    watch.shop.renamed, watch.shop.extra = {"price"}, "<p>A new look"
    with watch.waiting_for("/item/10", "--concurrency", 1):
        pass
    assert aro.read("early.txt") != good["early.txt"]
    watch.verdict(*flags, code=4)
    assert saved_files(aro).items() > good.items()


def test_a_retry_that_makes_the_run_good_brings_its_files_in(aro, watch):
    aro.write("script.aro", SAVING % "")
    watch.verdict()
    watch.shop.stock = dict.fromkeys(watch.shop.stock, 77)
    watch.shop.break_items(Reply("", 500), range(4, 11))
    watch.verdict(code=4)
    assert new_prices(aro) == ["77"] * 3
    watch.shop.recover()
    watch.verdict("--retry-failed")
    assert [json.loads(path.read_text())["price"] for path in aro.folder.glob("items/*")] == ["77"] * 10


def saving_with(after):
    return (SAVING % "").replace("from <url>.\n}", f"from <url>.\n{after}\n}}")


def test_a_file_that_was_edited_after_a_killed_run_is_not_reverted(aro, watch):
    aro.write("script.aro", SAVING % "")
    watch.verdict()
    watch.shop.renamed = {"price"}
    with watch.waiting_for("/item/10", "--concurrency", 1):
        pass
    aro.write("early.txt", "My notes")
    later = time.time() + 60
    os.utime(aro.folder / "early.txt", (later, later))
    watch.verdict(code=4)
    assert aro.read("early.txt") == "My notes"


@pytest.mark.parametrize(
    "after",
    [
        'Write <note: text> to "draft". Move the <file: "draft"> to the <destination: "last.txt">.',
        'Copy the <file: "early.txt"> to the <destination: "last.txt">. Append "End" to "last.txt".',
    ],
    ids=["move", "append"],
)
def test_a_retry_does_not_undo_its_changes_on_a_file_that_was_put_back(aro, watch, after):
    aro.write("script.aro", saving_with(after))
    watch.verdict()
    good = aro.read("last.txt")
    watch.shop.extra = "<p>Look"
    watch.shop.break_items(Reply("", 500), range(4, 11))
    watch.verdict(code=4)
    said = watch.run("--retry-failed", code=4).stderr
    assert "may be there twice" not in said
    assert aro.read("last.txt") == good
    assert "Look" in aro.read("last.suspect.txt")


def test_a_rotation_is_taken_back_whole(aro, watch):
    rotate = 'Move the <file: "early.txt"> to the <destination: "older.txt">.'
    aro.write("script.aro", (SAVING % "").replace("Write <note", f"{rotate} Write <note"))
    aro.write("early.txt", "The first")
    watch.verdict()
    good = saved_files(aro)
    watch.shop.renamed, watch.shop.extra = {"price"}, "<p>A new look"
    watch.verdict(code=4)
    assert saved_files(aro).items() > good.items()


def test_a_good_run_removes_the_suspect_files_that_it_outdates(aro, watch):
    aro.write("script.aro", SAVING % "")
    watch.verdict()
    watch.shop.renamed = {"price"}
    watch.verdict(code=4)
    aro.write("items/1.suspect.json", '{"price": "edited"}')
    watch.shop.recover()
    del watch.shop.stock[2]
    watch.verdict()
    assert {path.name for path in aro.folder.glob("items/*.suspect.*")} == {
        "1.suspect.json",
        "2.suspect.json",
    }
