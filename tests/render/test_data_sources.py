import json

import pytest

from aro.http.request import Request
from aro.http.response import Response
from aro.placeholders import Placeholders
from aro.render.data_sources import DataSources
from aro.render.rendered import Answer, Rendered


def answer(target, sent=None, **fields):
    response = Response(f"https://shop.test{target}", 200, [(b"content-type", b"application/json")])
    response.content = json.dumps({"name": "Salt Road", **fields}).encode()
    return Answer(Request(response.url, "POST" if sent else "GET", {}, sent), response)


@pytest.mark.parametrize(
    ("answers", "ending"),
    [
        ([answer("/api?size=20", next=None)], '/api?size=20".'),
        ([answer("/api?size=20&page=1")], "repeat it with each `page`."),
        ([answer("/api?size=20"), answer("/api?size=20&cursor=a")], "repeat it with each `cursor`."),
        ([answer("/api", b'{"offset": 0}')], "repeat it with each `offset`."),
        ([answer("/api/1"), answer("/api/2")], "the first of several such requests: `capture` lists them."),
        ([answer("/api", hasMore=True)], "its `hasMore` tells of more."),
    ],
)
def test_the_quicker_request_says_if_it_gives_only_a_part(answers, ending):
    page = Rendered(Response("https://shop.test/", 200, []), "<p>Salt Road", [])
    page.answers = answers
    (remark,) = DataSources(Placeholders()).of_page(page)
    assert remark.endswith(ending)
