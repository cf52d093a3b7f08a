import asyncio
import gc
from types import SimpleNamespace

import lxml.html
import pytest

import aro as library
from tests.support.command import EXAMPLES, entry
from tests.support.server import links

SHOP = "https://practice.test/books/"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_twice_in_one_process_and_leaving_nothing_behind(tmp_path):
    first, second = (library.run(EXAMPLES / "books.aro", url=SHOP, max_pages=count) for count in (3, 2))
    assert (len(first.repositories["book"]), len(second.repositories["book"])) == (2, 1)
    assert second.repositories["book"][0]["tags"] == ["fiction", "sea"]
    assert list(tmp_path.iterdir()) == []


def test_inside_a_running_loop_and_side_by_side(serve):
    site = serve({"/": links("/a", "/gone"), "/a": "leaf"})

    async def notebook():
        waited = library.run(EXAMPLES / "crawl.aro", url=site.url)
        return waited, *await asyncio.gather(
            *(library.run_async(EXAMPLES / "crawl.aro", url=site.url) for _ in "ab")
        )

    first, *others = asyncio.run(notebook())
    assert others == [first, first]
    assert first.failures == [
        {"url": f"{site.url}/gone", "referrer": f"{site.url}/", "status": 404, "reason": "HTTP 404"}
    ]


def test_values_go_in_and_come_out_as_plain_data(aro):
    script = """(Go: Demo takes <the-rows>) {
        Compute the <n: twice> from <the-rows>.
        Return an <OK: status> with <n>.
    }"""
    registry = library.Registry()
    registry.operation("twice")(lambda value: value * 2)
    assert (
        library.run(aro.write("a.aro", script), the_rows=({"a": 1},), plugin=registry).value == [{"a": 1}] * 2
    )
    with pytest.raises(library.AroError, match="unknown Compute operation `twice`"):
        library.run("a.aro", the_rows=[])


def test_errors_are_raised_with_their_place(aro):
    with pytest.raises(library.AroError, match=r"a\.aro:2:5"):
        library.run(aro.write("a.aro", entry("Log 1 / 0 to the <console>.")))


def test_state_and_exports_on_request(aro):
    library.run(EXAMPLES / "books.aro", url=SHOP, max_pages=2, state=aro.folder / "kept", o="out.jsonl")
    aro("export", EXAMPLES / "books.aro", "--state", "kept", "-o", "again.jsonl")
    assert len(aro.records()) == 1
    assert aro.records("again.jsonl") == aro.records()


def test_the_public_names():
    assert all(getattr(library, name).__name__ == name for name in library.__all__)


def test_an_endless_loop_can_be_cancelled(aro):
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(library.run_async(aro.write("a.aro", entry("while true { }"))), 0.2))


def test_the_garbage_collector_is_left_as_it_was(aro):
    before = gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()
    library.run(aro.write("a.aro", entry("")))
    with pytest.raises(library.AroError):
        library.run("missing.aro")
    assert (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()) == before


def test_a_notebook_shows_a_bounded_table_of_text(aro):
    script = aro.write("a.aro", "(Go: Demo takes <rows>) { Store the <rows> into the <row-repository>. }")
    wide = {"<b>": "<script>" * 999, "tags": ["<i>"]} | {f"n{n}": n for n in range(50)}
    result = library.run(script, rows=[wide] * 500 + [7])
    table = lxml.html.fromstring(result._repr_html_())
    assert not table.xpath("//script | //b | //i")
    assert table.xpath("string(//caption)") == "row: 501 records, the first 20; 20 of 52 fields"
    assert (table.xpath("string(//th)"), table.xpath("string(//td[2])")) == ("<b>", '["<i>"]')
    assert len(result._repr_html_()) < 20_000
    result._repr_pretty_(SimpleNamespace(text=(plain := []).append), False)
    assert "501 records" in plain[0]
    assert len(plain[0]) < 3000


def test_pandas_takes_a_repository_and_a_stream():
    pandas, flags = pytest.importorskip("pandas"), {"url": SHOP, "max_pages": 3}
    frame = pandas.DataFrame(library.run(EXAMPLES / "books.aro", **flags).repositories["book"])
    assert frame["title"][0] == "The Salt Road"
    assert frame.equals(pandas.DataFrame(library.stream(EXAMPLES / "books.aro", **flags)))
