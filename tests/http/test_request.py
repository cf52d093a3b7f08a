import json

import pytest

from tests.support.command import entry
from tests.support.server import Reply, redirect


def test_a_response(aro, serve):
    site = serve({"/go": redirect("/here"), "/here": Reply('{"n": 1}', headers={"X-Shelf": "7"})})
    got = aro.value(
        f'Request the <r> from "{site.url}/go".',
        "[<r: url>, <r: status>, <r: headers.x-SHELF>, <r: body>, <r: n>, <r: redirects>]",
    )
    assert got == [f"{site.url}/here", 200, "7", {"n": 1}, 1, [f"{site.url}/go"]]


@pytest.mark.parametrize(
    ("charset", "body", "text"),
    [
        ("; charset=koi8-r", b"\xef\xbb\xbf<p>na\xc3\xafve", "naïve"),
        ("", b'<meta charset="iso-8859-1"><p>sm\xf8r \x80 5', "smør € 5"),
        (
            "",
            b'<meta httpequiv="ContentType" content="text/html; charset=shift_jis"><p>\x93\xfa\x96\x7b',
            "日本",
        ),
        ("; charset=utf-7", b"<p>salt+pepper", "salt+pepper"),
        ('; CHARSET="windows-1251"', b"<meta charset=utf-8><p>\xec\xe8\xf0", "мир"),
        (
            "",
            b'<meta http-equiv="content-type" content="text/html; charset=windows-1251"><p>\xec\xe8\xf0',
            "мир",
        ),
    ],
)
def test_decoding(aro, serve, charset, body, text):
    site = serve({"/": Reply(body, headers={"Content-Type": f"text/html{charset}"})})
    assert aro.value(f'Request the <r> from "{site.url}". Parse the <result: text> from the <r>.') == [text]


@pytest.mark.parametrize("use", ["Log <r: body> to the <console>.", "Parse the <l: links> from the <r>."])
def test_an_error_page_is_not_taken_for_the_page(aro, serve, use):
    request = f'Request the <r> from "{serve().url}/gone".\n'
    assert "status 404" in aro.run(entry(request + use), code=1).stderr
    aro.run(entry(f"{request}Log <r: status> to the <console>.\n{use}"))


def test_methods_bodies_and_queries(aro, serve):
    site = serve({"*": "fine"})
    aro.run(
        entry(f"""
            Request the <a> to "{site.url}/a" with "text".
            Request the <b> from "{site.url}/b" with {{ method: "put", body: {{ n: 1 }},
                headers: {{ x-k: 2 }} }}.
            Request the <c> from "{site.url}/c?z=0" with {{ query: {{ q: "a&b=c", tag: [1, null, 2] }} }}.
            Request the <d> to "{site.url}/d" with {{ form: {{ name: "é 1" }} }}.
        """)
    )
    a, b, c, d = (request for request in site.requests if request.path != "/robots.txt")
    assert (a.method, a.body) == ("POST", b"text")
    assert (b.method, json.loads(b.body), b.headers["X-K"]) == ("PUT", {"n": 1}, "2")
    assert b.headers["Content-Type"] == "application/json"
    assert (c.method, c.path) == ("GET", "/c?z=0&q=a%26b%3Dc&tag=1&tag=2")
    assert d.body == b"name=%C3%A9+1"
