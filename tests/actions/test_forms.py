import email
import json
import ssl
from urllib.parse import parse_qsl

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from aro.actions.submit import _body
from tests.support.command import entry
from tests.support.server import Reply, redirect

SECRET = "hunter2-secret"
LOGIN = "<form method={} action='{}'><input name=user><input type=password name=password></form>"

# What a form holds, the fields that the script gives, and the body that must be sent.
BODIES = [
    ("<input name=plan value=gold disabled><input type=hidden name=tok value=7>", "", "tok=7"),
    ("<input name=u value=a><button name=do value=in>Go</button>", "", "u=a&do=in"),
    (
        "<fieldset disabled><legend><input name=a></legend><legend><input name=b></legend>"
        "<input name=c><p><input name=d></fieldset>",
        "",
        "a=",
    ),
    ("<input type=checkbox name=a checked><input type=CHECKBOX name=b><input value=nameless>", "", "a=on"),
    ("<input type=radio name=r value=1 checked><input type=radio name=r value=2 checked>", "", "r=2"),
    ("<select name=s><option disabled>x<option> a \n b <option>c</select>", "", "s=a+b"),
    ("<select name=s><option selected disabled>x<option>y</select><select name=t size=3><option>z", "", ""),
    ("<select name=s multiple><option selected>a<option>b<option selected value=''>c</select>", "", "s=a&s="),
    ("<textarea name=t>\na\nb</textarea><input name=i value='a\nb*~'>", "", "t=a%0D%0Ab&i=ab*%7E"),
    (
        "<button type=button name=a></button><input type=reset name=b><input type=image name=go>",
        "",
        "go.x=0&go.y=0",
    ),
    ("<input name=a form=other></form><input name=b form=f><input name=c>", "", "b="),
    (
        "<template><input name=a></template><datalist><input name=b></datalist><input type=file name=c>",
        "",
        "c=",
    ),
    (
        "<input type=number name=n value=x><input type=range name=r><input type=textarea name=t value=v>",
        "",
        "n=&r=50&t=v",
    ),
    ("<input type=hidden name=_charset_><input name=a dirname=d>", "", "_charset_=UTF-8&a=&d=ltr"),
    ("<input name=a value=1><input name=b value=2><input name=a value=3>", "", "a=1&b=2&a=3"),
    ("<input name=a><input name=b><input name=a>", 'a: [1, "é", 3], b: null', "a=1&a=%C3%A9&a=3"),
    ("<input type=hidden name=k value=0><input type=checkbox name=k value=1>", "k: true", "k=0&k=1"),
    ("<input type=checkbox name=k checked><input name=off disabled>", 'k: false, off: ""', "off="),
    ("<input type=radio name=r value=1><input type=radio name=r value=2 checked>", "r: 1", "r=1"),
    ("<button name=save value=1></button><button name=drop value=2></button>", "drop: true", "drop=2"),
    ("<button name=do value=a></button><button name=do value=b></button>", 'do: "b"', "do=b"),
    ("<button name=save></button><button name=drop></button>", "save: null", ""),
]


def submit(url, fields="", to=""):
    return f"""Request the <_page> from "{url}". Parse the <_form: form> from the <_page>.
        Submit the <_answer> from the <_form> with {{ {fields} }} {to}.\n"""


def send_each(aro, serve, pages, fields=None):
    """Submits the form of each page, and gives the site and the requests that this made."""
    site = serve({"*": "ok", **{f"/p/{n}?old=1": page for n, page in enumerate(pages)}})
    script = (submit(f"{site.url}/p/{n}?old=1", fields[n] if fields else "") for n in range(len(pages)))
    aro.run(entry("".join(script)))
    return site, [request for request in site.requests if request.path != "/robots.txt"][1::2]


def test_the_body_is_what_a_browser_sends(aro, serve):
    controls, fields, bodies = zip(*BODIES, strict=True)
    _, sent = send_each(aro, serve, [f"<form id=f method=post>{html}</form>" for html in controls], fields)
    assert [request.body.decode() for request in sent] == list(bodies)


def test_a_form_that_the_parser_closed_early_keeps_its_controls(aro, serve):
    pages = [
        "<input name=a><table><form method=post><tr><td><input name=a value=1></tr><input name=b></form>"
        "<tr><td><input name=c></table>",
        "<div><form method=post><input name=a></div><script>'</form>'</script><input name=b></form>"
        "<input name=b>",
    ]
    assert [request.body for request in send_each(aro, serve, pages)[1]] == [b"b=&a=1", b"a=&b="]


def test_where_a_form_goes(aro, serve):
    pages = [
        "<form><input name=q value='a b'></form>",
        "<base href=/base/><form method=post action=''></form>",
        "<base href=/base/><form method=PUT action='find?x=1#top'><input name=q></form>",
        "<form action=/a><button formaction=/b formmethod=post></button></form>",
        "<form action=/a><button></button><button name=n formaction=/c></button></form>",
    ]
    site, sent = send_each(aro, serve, pages, ["", "", "", "", "n: 1"])
    assert [f"{request.method} {request.path}" for request in sent] == [
        "GET /p/0?q=a+b",
        "POST /p/1?old=1",
        "GET /base/find?q=",
        "POST /b",
        "GET /c?n=1",
    ]
    assert [request.headers["Origin"] for request in sent[:2]] == [None, site.url]
    assert sent[3].headers["Referer"] == f"{site.url}/p/3?old=1"


def test_encodings(aro, serve):
    form = "<form method=post {}><input name=a></form>"
    pages = [
        Reply(form.format(""), headers={"Content-Type": "text/html; charset=latin1"}),
        Reply("<meta charset=shift_jis>" + form.format(""), headers={"Content-Type": "text/html"}),
        form.format("accept-charset='hex ISO-8859-15'"),
        form.format("accept-charset=utf-16 enctype=text/plain"),
        form.format("enctype=multipart/form-data><input type=file name='f\"'"),
    ]
    *sent, multipart = send_each(aro, serve, pages, ['a: "€日"'] * 5)[1]
    assert [request.body.decode() for request in sent] == [
        "a=%80%26%2326085%3B",
        "a=%26%238364%3B%93%FA",
        "a=%A4%26%2326085%3B",
        "a=€日\r\n",
    ]
    head = f"Content-Type: {multipart.headers['Content-Type']}\r\n\r\n".encode()
    assert [
        (
            part.get_param("name", header="Content-Disposition"),
            part.get_filename(),
            part.get_payload(decode=True),
        )
        for part in email.message_from_bytes(head + multipart.body).get_payload()
    ] == [("f%22", "", b""), ("a", None, "€日".encode())]


@given(st.lists(st.tuples(*[st.text(st.characters(codec="utf-8", exclude_characters="\r\n"))] * 2)))
def test_any_text_arrives_as_it_was_given(pairs):
    _, body = _body([(name, value, "text") for name, value in pairs], "", "utf-8")
    assert parse_qsl(body.decode(), keep_blank_values=True) == pairs


def test_choosing_a_form_and_reading_it(aro):
    html = "<div><form action=/s><input name=q value=1><input name=q></form></div>" + LOGIN.format(
        "post", "/in"
    )
    found = aro.value(
        f"Parse the <a: form> from {json.dumps(html)}."
        f' Parse the <b: form> from {json.dumps(html)} with "div".',
        "[<a>, <b>, <b: fields.q>]",
    )
    assert found == [
        {"action": "/in", "method": "POST", "fields": {"user": "", "password": ""}},
        {"action": "/s", "method": "GET", "fields": {"q": ["1", ""]}},
        ["1", ""],
    ]


@pytest.mark.parametrize(
    ("page", "fields", "message"),
    [
        ("<p>", "", "the page has no form"),
        ("<form id=a><input name=q></form><form></form>", "", "2 forms: form[id='a'] (q); form (no fields)"),
        (LOGIN.format("post", "/"), "pasword: <env: SECRET>", "Did you mean `password`?"),
        (LOGIN.format("post", "/"), "password: { a: <env: SECRET> }", "`password` takes text"),
        (LOGIN.format("post", "javascript:go()"), "", "leads to no web address"),
        ("<form><input type=file name=f></form>", "f: <env: SECRET>", "does not upload"),
        (LOGIN.format("get", "/missing"), "user: <env: SECRET>", "answered with status 404"),
        (LOGIN.format("get", "/"), "password: <env: SECRET>", "would put the password into the URL"),
    ],
)
def test_errors_name_the_cause_and_no_value(aro, serve, page, fields, message):
    script = submit(serve({"/": page}).url, fields) + "Log <_answer: body> to the <console>."
    result = aro.run(entry(script), code=1, env={"SECRET": SECRET})
    assert message in result.stderr
    assert SECRET not in result.stderr


def test_a_password_goes_only_where_the_user_says(aro, serve):
    other_port, other_host = serve({"*": "ok"}), serve({"*": "ok"}, host="127.0.0.2")
    site = serve(
        {"/port": LOGIN.format("post", other_port.url), "/host": LOGIN.format("post", other_host.url)}
    )
    site.pages["/moved"] = redirect(f"{other_host.url}/login")
    other_host.pages["/login"] = LOGIN.format("post", "/")
    for path in ("/port", "/host", "/moved"):
        result = aro.run(entry(submit(site.url + path, 'password: "p"')), "--allow-private", code=1)
        assert "which you did not name" in result.stderr
    assert (other_port.paths, other_host.paths) == ([], ["/login"])
    aro.run(entry(submit(f"{site.url}/port", 'password: "p"', f'to "{other_port.url}/in"')))
    [request] = other_port.requests
    assert (request.path, request.body, request.headers["Referer"]) == (
        "/in",
        b"user=&password=p",
        f"{site.url}/",
    )


def test_a_password_does_not_go_from_https_to_http(aro, serve):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    plain = serve({"*": "ok"})
    site = serve({"/": LOGIN.format("post", plain.url)}, tls=context)
    env = {"SSL_CERT_FILE": str(aro.write("ca.pem", authority.cert_pem.bytes()))}
    result = aro.run(entry(submit(site.url, 'password: "p"', "to <_form: action>")), code=1, env=env)
    assert "not encrypted" in result.stderr
    assert plain.requests == []
