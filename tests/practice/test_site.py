import io
import zipfile

import pytest
from selectolax.lexbor import LexborHTMLParser


@pytest.fixture
def everything(client):
    """The response at every address that the home page leads to."""
    responses, waiting = {}, [client.base_url.join("/")]
    while waiting:
        url = waiting.pop().copy_with(fragment=None)
        if str(url) not in responses:
            response = responses[str(url)] = client.get(url, follow_redirects=True)
            if is_html(response):
                nodes = LexborHTMLParser(response.text).css("[href], [src]")
                waiting += [response.url.join(node.attrs.get("href") or node.attrs["src"]) for node in nodes]
    return responses


def is_html(response):
    return response.headers["Content-Type"].startswith("text/html")


def test_only_the_link_checking_corner_has_broken_links(everything):
    assert {url: response.status_code for url, response in everything.items() if response.is_error} == {
        "https://practice.test/links/missing": 404,
        "https://practice.test/links/lost-picture": 404,
        "https://practice.test/links/old-offer": 404,
        "https://practice.test/links/withdrawn": 410,
        "https://elsewhere.practice.test/missing": 404,
    }


def test_no_link_leads_to_a_real_host(everything):
    hosts = {response.url.host for response in everything.values()}
    assert hosts == {"practice.test", "elsewhere.practice.test"}


def test_every_page_but_the_empty_shell_has_one_main_heading(everything):
    for response in filter(is_html, everything.values()):
        headings = LexborHTMLParser(response.text).css("html[lang=en] h1")
        assert len(headings) == (0 if response.url.path == "/app/" else 1)


def test_robots_txt_disallows_a_linked_page(everything):
    assert "Disallow: /private/" in everything["https://practice.test/robots.txt"].text
    assert everything["https://practice.test/private/"].is_success


@pytest.mark.parametrize(
    ("url", "location"), [("/books", "/books/"), ("/books?page=2", "/books/?page=2"), ("/docs", "/docs/")]
)
def test_a_folder_gains_its_slash(client, url, location):
    response = client.get(url)
    assert (response.status_code, response.headers["Location"]) == (301, location)


@pytest.mark.parametrize("path", ["/nope", "/%2e%2e/books.csv", "/docs/%00", "/members.html"])
def test_an_unknown_address_gets_the_404_page(client, path):
    response = client.get(path)
    assert response.status_code == 404
    assert "<h1>Not Found</h1>" in response.text


def test_a_wrong_method_is_told_the_right_ones(client):
    assert client.get("/api/search").headers["Allow"] == "POST"
    assert client.post("/").status_code == 405


@pytest.mark.parametrize("path", ["/", "/api/books", "/files/covers.zip"])
def test_an_unchanged_page_is_not_sent_again(client, path):
    etag = client.get(path).headers["ETag"]
    for known, status in [(etag, 304), (f'"other", W/{etag}', 304), ("*", 304), ('"other"', 200)]:
        assert client.get(path, headers={"If-None-Match": known}).status_code == status


@pytest.mark.parametrize("path", ["/books/", "/nope"])
def test_head_is_get_without_the_body(client, path):
    head, get = client.head(path), client.get(path)
    assert (head.status_code, head.headers, head.content) == (get.status_code, get.headers, b"")


def test_downloads(client):
    assert client.get("/files/spring/price-list.csv").text != client.get("/files/autumn/price-list.csv").text
    assert (
        client.get("/files/latest").headers["Content-Disposition"] == 'attachment; filename="catalogue.csv"'
    )
    assert len(zipfile.ZipFile(io.BytesIO(client.get("/files/covers.zip").content)).namelist()) == 3
