"""`aro new`, from the command to the records of its script."""

import pytest

from tests.suggest.test_unaided import NAMES, cards, shop
from tests.support.server import Reply, redirect

SITE = "https://practice.test"
NEXT = '<a class="next" href="/2">Next</a>'


def records_of(aro, url, *flags):
    result = aro("new", url, *flags, "-o", "s.aro")
    assert "Warning" not in aro("check", "s.aro").stderr
    aro("fmt", "--check", "s.aro")
    aro("run", "s.aro", "--url", url, "-o", "out.jsonl")
    return result.stderr, aro.records()


def test_a_shop_with_its_next_pages_and_detail_pages(aro):
    said, books = records_of(aro, f"{SITE}/books/")
    assert "12 records" in said and "The Salt Road" in said
    assert f"Checked on {SITE}/books/?page=2: 12 records." in said
    assert len({book["url"] for book in books}) == len(books) > 24
    book = next(book for book in books if book["title"] == "The Salt Road")
    assert book["price"] == 12.5
    assert type(book["pages"]) is int and book["tags"] and book["description"]


def test_examples_in_a_row(aro):
    _, books = records_of(
        aro, f"{SITE}/books/", "--example", "title=The Salt Road", "--example", "price=12.50"
    )
    assert len(books) > 24
    assert {"title": "The Salt Road", "price": 12.5} in books


def test_a_row_is_kept_though_its_page_shows_no_product(aro, serve):
    data = '{"@type": "Product", "name": "Thing", "sku": "A1", "offers": {"price": "3.00"}}'
    product = f'<script type="application/ld+json">{data}</script><h1>Thing</h1>'
    site = serve({"/": shop(), "/p/5": "<h1>Sold</h1>", "*": product})
    _, found = records_of(aro, site.url)
    assert {each["title"]: each.get("sku") for each in found} == dict.fromkeys(NAMES, "A1") | {NAMES[5]: None}


def test_a_rows_text_does_not_displace_its_pages(aro, serve):
    rows = cards(lambda n: f"<p class=description>Made in {n + 2} parts</p>")
    data = '{"@type": "Product", "name": "Thing", "description": "The whole story."}'
    site = serve({"/": shop(rows), "*": f'<script type="application/ld+json">{data}</script><h1>Thing</h1>'})
    _, found = records_of(aro, site.url)
    assert {each["description"] for each in found} == {f"Made in {n + 2} parts" for n in range(6)}
    assert {each["full_description"] for each in found} == {"The whole story."}


def test_a_product_with_long_reviews_is_no_article(aro, serve):
    reviews = "".join(f"<p>Review {n}. {'It boils fast and pours well. ' * 9}</p>" for n in range(8))
    page = f"<h1>Kettle</h1><p class=price>$9.50</p><p>SKU: K-100</p><p>In stock</p><div>{reviews}</div>"
    _, found = records_of(aro, serve({"/": shop(cards(price=lambda n: "")), "*": page}).url)
    assert {each["sku"] for each in found} == {"K-100"}


def test_a_table(aro):
    _, rates = records_of(aro, f"{SITE}/tables/")
    assert rates[1] == {"region": "Town", "service": "Bicycle", "days": 1, "price": 2.5}


def test_it_reads_a_few_pages_one_at_a_time(aro, serve):
    site = serve({"/": shop(after=NEXT), "/2": shop(after=NEXT.replace("2", "3")), "*": "<h1>Thing</h1>"})
    aro("new", site.url)
    assert site.paths == ["/", "/2", "/p/0", "/p/1", "/p/2"]
    assert site.busiest == 1


def test_it_obeys_robots_and_stays_on_the_host(aro, serve):
    other = serve({"*": shop()})
    rules = Reply("User-agent: *\nDisallow: /p/", headers={"Content-Type": "text/plain"})
    site = serve({"/robots.txt": rules, "/": shop(after=NEXT), "/2": redirect(other.url)})
    result = aro("new", site.url)
    assert (site.paths, other.requests) == (["/", "/2"], [])
    assert "Not checked" in result.stderr and "Detail" not in result.stdout


def test_it_says_what_the_next_page_lacks(aro, serve):
    site = serve({"/": shop(after=NEXT), "/2": shop(cards(price=lambda n: "Ask us"))})
    assert "/2: 6 records, with no price." in aro("new", site.url).stderr


def test_a_file_opens_no_connection(aro, serve):
    site = serve({"*": shop()})
    result = aro("new", aro.write("page.html", shop(after=NEXT)), "--base", site.url)
    assert NAMES[0] in result.stderr and '"a.next"' in result.stdout
    assert site.requests == []


def test_a_file_is_replaced_only_when_asked(aro):
    aro.write("mine.aro", "mine")
    assert "--force" in aro("new", "-", "-o", "mine.aro", input=shop(), code=2).stderr
    aro("new", "-", "-o", "mine.aro", "--force", input="<h1>Nothing</h1>", code=1)
    assert aro.read("mine.aro") == "mine"
    aro("new", "-", "-o", "mine.aro", "--force", input=shop())
    assert "Crawl" in aro.read("mine.aro")


def test_an_empty_file(aro):
    assert "is empty" in aro("new", aro.write("page.html", ""), code=1).stderr


def test_a_password_is_not_written_down(aro, serve):
    site = serve({"/": shop()})
    result = aro("new", site.url.replace("//", "//me:hunter2@"), "--cookie", "session=hunter2")
    assert "hunter2" not in result.stdout + result.stderr


def test_a_setting_that_changes_the_page_goes_into_the_script(aro, serve):
    site = serve({"/": f"<body><script>document.write({shop()!r})</script>"})
    _, found = records_of(aro, site.url, "--javascript")
    assert [record["title"] for record in found] == NAMES


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ([f"{SITE}/app/"], 1, "--render"),
        ([f"{SITE}/members/"], 1, "login page"),
        ([f"{SITE}/api/books"], 1, "needs a web page"),
        ([f"{SITE}/feed.xml"], 1, "aro feed"),
        ([f"{SITE}/books/", "--example", "title"], 2, "NAME=TEXT"),
        ([f"{SITE}/books/", "--example", "title=The Salt Raod"], 1, "The Salt Road"),
        ([f"{SITE}/books/", "--example", "each=12.50"], 2, "`each`"),
        ([f"{SITE}/books/", "-o", "books.csv"], 2, "-o books.aro"),
    ],
)
def test_what_it_refuses(aro, arguments, code, words):
    result = aro("new", *arguments, code=code)
    assert words in result.stderr and not result.stdout


def test_a_row_is_kept_though_its_page_is_gone_but_other_failures_count(aro, serve):
    pages = {f"/p/{n}": f"<h1>Thing</h1><p class=brand>Maker {n}</p>" for n in range(5)}
    site = serve({"/": shop(), **pages, "/p/5": Reply("", 404)})
    _, found = records_of(aro, site.url)
    assert sorted(each["title"] for each in found) == sorted(NAMES)
    broken = serve({"/": shop(), **pages, "/p/5": Reply("", 501)})
    aro("run", "s.aro", "--url", broken.url, "-o", "out.jsonl", code=3)
    assert {each["title"]: each.get("brand") for each in aro.records()}[NAMES[5]] is None
    aro("run", "s.aro", "--url", serve({"*": Reply("", 404)}).url, code=1)


def test_a_row_is_kept_though_its_page_is_disallowed_or_is_another_rows_too(aro, serve):
    pages = {f"/p/{n}": f"<h1>Thing</h1><p class=brand>Maker {n}</p>" for n in range(4)}
    rules = Reply("User-agent: *\nDisallow: /p/5", headers={"Content-Type": "text/plain"})
    twin = cards().partition("</li>")[0].replace(NAMES[0], "Spare lantern")
    twin += '<li class="card"><h3>Gift wrap</h3><div class="price">$1</div></li>'
    lists = {"/": shop(after=NEXT), "/2": shop(twin)}
    site = serve({"/robots.txt": rules, **lists, **pages, "/p/4": redirect("/p/1")})
    _, found = records_of(aro, site.url)
    assert sorted(each["title"] for each in found) == sorted([*NAMES, "Spare lantern", "Gift wrap"])
    brands = {each["title"]: each.get("brand") for each in found}
    assert (brands[NAMES[0]], brands[NAMES[2]]) == ("Maker 0", "Maker 2")


def test_a_repeated_row_and_a_dead_link_do_not_cost_the_others_their_details(aro, serve):
    def page(request):
        return f"<main><h1>Thing</h1><dl><dt>Weight<dd>{request.path[-1]}00<dt>Shelf<dd>North</dl></main>"

    rows = cards()
    repeated = rows[: rows.index("<li", 1)].replace('/p/0"', '/p/0#top"')
    site = serve(
        {
            "/": shop(rows + repeated),
            "/p/1": Reply("", 404),
            "/p/0": "<h1>Thing</h1><dl><dt>Weight<dd>900<dt>Shelf<dd>North</dl>",
            "*": page,
        }
    )
    _, found = records_of(aro, site.url)
    assert [each.get("weight") for each in found] == [900, None, 200, 300, 400, 500, 900]
