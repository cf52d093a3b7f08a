from base64 import b64encode
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.http.binary import Binary
from aro.http.response import Response
from tests.support.command import entry
from tests.support.server import Reply

PDF = b"%PDF-1.4\r\n" + bytes(range(256))


def body_of(content, media_type):
    response = Response("http://files.test/", 200, [(b"content-type", media_type.encode())])
    response.content = content
    return response.body


@pytest.mark.parametrize(
    ("content", "media_type"),
    [(PDF, "application/pdf"), (PDF, "text/html"), (b"\xff\xfe\x80\x81\x82", "application/octet-stream")],
)
def test_the_bytes_are_kept(aro, serve, content, media_type):
    site = serve({"/f": Reply(content, headers={"Content-Type": media_type}), "/inbox": "thanks"})
    result = aro.value(
        f"""Request the <answer> to "{site.url}/f" with {{ form: {{ id: 1 }} }}.
        Write <answer: body> to "a.pdf".
        Write the <answer> to "b.pdf".
        Extract the <file> from <answer: body>.
        Append the <file> to "c.pdf".
        Read the <again> from <url: "{site.url}/f">.
        Write the <again> to "d.pdf".
        Write the <file> to <url: "{site.url}/inbox">.
        Compute the <digest: hash> from <file>.
        Compute the <packed: base64-encode> from <file>.""",
        "[<digest>, <packed>, <file: size>]",
    )
    assert result == [sha256(content).hexdigest(), b64encode(content).decode(), len(content)]
    assert [path.read_bytes() for path in aro.folder.glob("*.pdf")] == [content] * 4
    assert site.asked("/inbox")[0].body == content


@pytest.mark.parametrize(
    "statement",
    [
        "Store { file: <answer: body> } into the <file-repository>.",
        'Write "${<answer: body>}" to "a.pdf".',
        'Write { file: <answer: body> } to "a.json".',
        'Write the <answer> to "a.json".',
        "Compute the <parts: lines> from <answer: body>.",
        "Log <answer: body> to the <console>.",
    ],
)
def test_it_is_never_taken_for_text(aro, serve, statement):
    site = serve({"/f": Reply(PDF, headers={"Content-Type": "application/pdf"})})
    result = aro.run(entry(f'Request the <answer> from "{site.url}/f".\n{statement}'), code=1)
    assert f"the body of {site.url}/f is binary data, not text" in result.stderr


@given(st.binary(max_size=60), st.sampled_from(["application/octet-stream", "image/x-raw; charset=utf-8"]))
def test_any_body_that_is_not_called_text_is_exact(content, media_type):
    body = body_of(b"x" + content, media_type)
    assert (body.content if isinstance(body, Binary) else body.encode()) == b"x" + content


def test_text_stays_text():
    assert body_of("é,b".encode("utf-16"), "text/csv") == "é,b"
    assert body_of(b"<p>\xe9\x00", "text/html; charset=latin1") == "<p>é\0"
    assert body_of(b'{"a": 1}', "application/octet-stream") == {"a": 1}
    assert body_of(b"\xe9,b", "application/vnd.ms-excel; charset=latin1").text == "é,b"
