"""The pages here are written for these tests, after what each vendor is known to send."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.html.addresses import is_login_address, is_logout_address
from aro.html.document import Document
from aro.html.logout import logout_targets
from aro.html.walls import Wall, holds_password_field
from aro.http.response import Response

SITE = "https://shop.test"
FORM = """<form method=post><label>Name <input name=user></label>
<label>Password <input type="password" name=pw></label><button>Log in</button></form>"""
CAPTCHA = '<div class="g-recaptcha" data-sitekey="k"></div>'
PROSE = "<p>The tide comes in twice a day, and each time a little later than on the day before.</p>"
MENU = "<nav>" + "".join(f'<a href="/c/{number}">Aisle {number}</a>' for number in range(30)) + "</nav>"
PRODUCT = '<h1>Kettle</h1><p class="price">£9.99</p>'
BANNER = "<div id=cookie-banner><h2>We use cookies</h2><p>Cookies help us.</p><button>Accept</button></div>"
STYLE = "<style>" + "div{margin:0}" * 500 + "</style>"


def page(title, body):
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"


def wall(html, status=200, asked="/items/7", at=None, headers=(), charset="utf-8"):
    fields = {"Content-Type": f"text/html; charset={charset}", **dict(headers)}
    final = at if at and "://" in at else SITE + (at or asked)
    response = Response(final, status, [(name.encode(), value.encode()) for name, value in fields.items()])
    response.content = html.encode(charset)
    response.redirects = [SITE + asked] if at else []
    return response.wall


@pytest.mark.parametrize("status", [200, 202, 403, 429, 503])
@pytest.mark.parametrize(
    "html",
    [
        page("Just a moment...", STYLE + "<script>window._cf_chl_opt={cType:'managed'}</script>"),
        page("shop.test", "<script src='https://ct.captcha-delivery.com/c.js'></script>"),
        page("Access to this page has been denied", '<div id="px-captcha"></div>'),
        page("", '<iframe src="/_Incapsula_Resource?SWUDNSAI=31"></iframe>'),
        '<html><head><script src="/_Incapsula_Resource?SWJIYLWA=1"></script><body></body></html>',
        page("", "<script>window.gokuProps = {}</script><div id=challenge-container></div>"),
        "<title>You are being redirected...</title><script>var sucuri_cloudproxy_js='';</script>",
        page("Making sure you&#39;re not a bot!", '<script id="anubis_challenge">{}</script>'),
        page("DDoS-Guard", '<script src="/.well-known/ddos-guard/js-challenge/index.js"></script>'),
        page("", '<div id="sec-if-cpt-container"></div>'),
        page("Client Challenge", '<script src="/_fs-ch-1T1w/script.js"></script>'),
        page("Shop", STYLE + '<form action="/errors/validateCaptcha"><input name=keywords></form>'),
        page(
            "Search", f"<form>{CAPTCHA}</form><p>Our systems have detected unusual traffic from your network."
        ),
        page("Pardon Our Interruption", "<p>Something about your browser made us think you were a bot.</p>"),
        page("Shop", "<h1>Checking your browser</h1><p>This takes a few seconds.</p>"),
        page("Shop", STYLE + "<p>Please <b>verify</b> you are a human to continue.</p>"),
        page("Shop", f"{MENU}<main><h1>Are you a robot?</h1></main><footer>{PROSE}</footer>"),
        page("Shop", f"{MENU}<form>{CAPTCHA}<button>Go on</button></form>"),
        page(
            "Just a moment...",
            "<p>Please wait.</p><script>setTimeout(() => location.reload(), 5000)</script>",
        ),
        page("Just a moment...", ""),
        page("Security check", "<p>Please complete the CAPTCHA to continue.</p>"),
        page("Access denied", "<h1>Access denied</h1><p>Please solve the captcha below.</p>" + CAPTCHA),
        "<HTML><BODY><H1>ARE YOU HUMAN?</H1></BODY></HTML>",
        *(
            page("Shop", f"<p>{sentence}</p>")
            for sentence in [
                "Bitte bestätigen Sie, dass Sie kein Roboter sind.",
                "Veuillez confirmer que vous n’êtes pas un robot.",
                "Verifica que eres un ser humano.",
                "Confirme que você não é um robô.",
                "Conferma di essere umano.",
                "Bevestig dat je een mens bent.",
                "Potwierdź, że jesteś człowiekiem.",
                "Подтвердите, что вы не робот.",
                "ロボットではないことを確認してください。",
                "请完成人机验证",
                "로봇이 아님을 확인해 주세요.",
            ]
        ),
    ],
)
def test_bot_checks(html, status):
    assert wall(html, status) is Wall.BOT_CHECK


def test_bot_checks_known_by_more_than_their_text():
    assert wall("", 202, headers={"x-amzn-waf-action": "challenge"}) is Wall.BOT_CHECK
    assert wall("{}", 403, headers={"cf-mitigated": "challenge", "Content-Type": "text/x"}) is Wall.BOT_CHECK
    denied = """<H1>Access Denied</H1>You don't have permission to access "/" on this server.<P>
        Reference&#32;&#35;18&#46;5f2a&#46;1700000000&#46;1b"""
    assert wall(denied, 403) is Wall.BOT_CHECK
    assert wall(page("Shop", CAPTCHA + PROSE * 3), 429, at="/sorry/index?continue=x") is Wall.BOT_CHECK
    assert wall("<p>Проверка вашего браузера</p>", charset="windows-1251") is Wall.BOT_CHECK


@pytest.mark.parametrize("status", [200, 401, 403])
@pytest.mark.parametrize(
    "html",
    [
        FORM,
        page("Shop", f"<h1>Shop</h1>{FORM}"),
        page("Log in | Shop", f"{MENU}{FORM}{PROSE * 3}<footer>{PROSE * 20}</footer>"),
        page("Shop", f"{MENU}<main><h1>Sign in</h1>{FORM}<a href=/reset>Forgot your password?</a></main>"),
        page("Shop", f"<h2>Please sign in</h2><p>This page is for our members and staff.</p>{FORM}"),
        page("Shop", f"<p>Your session has expired.</p>{FORM}{CAPTCHA}"),
        page("Shop", '<h1>Session expired</h1><p>Please <a href="/login">log in</a> again.</p>'),
        page("Shop", "<p>You must be logged in to view this page.</p>"),
        page(
            "Shop", "<form>User: <input name=u> Pass: <input type=password name=p><input type=submit></form>"
        ),
        page("Anmelden", "<form><input name=n><input type=password><button>Weiter</button></form>"),
        page("ログイン", "<form><input name=n><input type=password></form>"),
    ],
)
def test_login_pages_served_in_place(html, status):
    assert wall(html, status) is Wall.LOGIN
    assert wall(html, status, asked="/account/orders/3") is Wall.LOGIN
    for own in ["/login", "/users/sign_in?next=/", "/register", "/my-account/", "/logout"]:
        assert wall(html, status, asked=own) is None


@pytest.mark.parametrize(
    ("html", "at"),
    [
        (page("Shop", MENU + PROSE * 12 + FORM), "/login?next=/items/7"),
        (page("Shop", "<div id=root></div>"), "https://id.test/oauth2/v1/authorize?client_id=1"),
        (page("Shop", "<form><input type=email><button>Next</button></form>"), "/signin"),
        (page("Sign in", "<form><input type=email><button>Next</button></form>"), "/gate"),
        (page("Shop", f"<h1>Shop</h1>{FORM}"), "/"),
        (page("Shop", "<p>Please log in</p>"), "/login"),
        (page("Shop", f"<h1>Shop</h1><p>Good to see you, it has been a while.</p>{FORM}"), "/login.php"),
    ],
)
def test_login_pages_after_a_redirect(html, at):
    assert wall(html, at=at) is Wall.LOGIN
    assert wall(html, asked="/account", at=at) is Wall.LOGIN
    assert wall(html, asked="/wp-login.php", at=at) is None


def test_a_form_that_leads_back_to_the_page():
    assert wall(page("Shop", PROSE + FORM), at="/door?back=%2Fitems%2F7") is Wall.LOGIN
    assert wall(page("Kettle", f"<h1>Kettle</h1>{FORM}"), asked="/items/kettle") is None


def test_consent_pages():
    choice = "<p>We and our partners use cookies.</p><form><button>Accept all</button></form>"
    assert wall(page("Before you continue", choice)) is Wall.CONSENT
    assert wall(page("News", f"<h1>We value your privacy</h1>{choice}")) is Wall.CONSENT
    assert (
        wall(page("News", choice + PROSE * 20), at="https://consent.news.test/m?continue=x") is Wall.CONSENT
    )
    assert wall(page("News", "<div id=app></div>"), at="/consent?back=/items/7") is Wall.CONSENT
    assert wall(page("Cookie settings", choice), asked="/cookie-settings") is None


@pytest.mark.parametrize(
    "html",
    [
        "",
        page("Kettle", f"<header>{FORM}</header>{PRODUCT}"),
        page("Kettle", f"{PRODUCT}<div class=box><h3>Log in</h3>{FORM}</div>"),
        page("Kettle", f"<div id=sidebar>{FORM}</div><h1>Kettle</h1>"),
        page("Kettle", f"<div class=box>{FORM}</div><h1>Kettle</h1>"),
        page("Shop", f"<h1>Item 7</h1>{FORM}"),
        page("Shop", f"<h1>Kettle</h1><p>Boils water.</p><h2>Sign in</h2>{FORM}"),
        page("Shop", f"<h1>Catalogue</h1><a href=/a>Kettle</a> <a href=/b>Teapot</a>{FORM}"),
        page("Kettle", f"<form><h1>Kettle</h1>{PROSE}<input name=u><input type=password></form>"),
        page("Kettle", "<h1>Kettle</h1><p>Boils water.</p><p>Please log in to see prices.</p>"),
        page("Kettle", "<h1>Kettle</h1><a href=/login>Log in</a> <a href=/signup>Sign up</a>"),
        page("A thread", f'<div id=app></div><form style="display: none"><input type=password></form>{MENU}'),
        page("How to log in", f"<h1>How to log in</h1>{PROSE * 2}{FORM}"),
        page("Session expired: what it means", f"<h1>Session expired</h1>{PROSE * 2}"),
        page("Join us", "<form><input name=u><input type=password><input type=password></form>"),
        page("Contact", f"<form><input name=n><textarea></textarea>{CAPTCHA}I'm not a robot</form>"),
        page("News", f"<h1>Newsletter</h1><form><input type=email>{CAPTCHA}</form>"),
        page("Kettle", PRODUCT + CAPTCHA),
        page("Are you a robot?", f"<article><h1>Are you a robot?</h1>{PROSE * 2}</article>"),
        page("Captchas", f"<h1>How sites verify you are human</h1>{PROSE * 8}{CAPTCHA}"),
        page("Notes", "<p>Cloudflare says “Checking your browser before accessing” and then waits.</p>"),
        page("Notes", "<pre>window._cf_chl_opt = {}; Verify you are human</pre>"),
        page("Just a moment", f"<h1>Just a moment</h1>{PROSE}"),
        page("I'm not a robot", '<h1>I\'m not a robot</h1><p class="price">£9.99</p>'),
        page(
            "Kettle", "<h1>Kettle</h1><script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>"
        ),
        page("Shop", '<div id=app></div><script src="/_Incapsula_Resource?SWJIYLWA=1"></script>'),
        page("Shop", '<div id=app></div><script src="https://www.google.com/recaptcha/api.js"></script>'),
        page("Shop", "<div id=app></div><noscript>Please enable JavaScript to continue.</noscript>"),
        page("Kettle", PRODUCT + BANNER),
        page("Kettle", BANNER + "<h1>Kettle</h1>"),
        page("Shop", "<div id=root></div>" + BANNER),
        page("Cookies", "<h1>Cookies</h1><p>Chocolate cookies, £3.</p><a href=/>Continue shopping</a>"),
    ],
)
def test_pages_that_are_no_walls(html):
    assert wall(html) is None
    assert wall(html, at="/items/7/") is None


@pytest.mark.parametrize("status", [401, 403, 404, 429, 500, 503])
def test_plain_error_pages_are_no_walls(status):
    for html in [
        "",
        "<h1>Forbidden</h1><p>You don't have permission to access this resource.</p>",
        page("Staff only", f"<header>{FORM}</header><h1>Access denied</h1>"),
        page("Maintenance", "<p>Back in a moment.</p><meta http-equiv=refresh content=60>"),
    ]:
        assert wall(html, status) is None


def test_an_article_at_an_address_like_a_login():
    assert wall(page("Logins", f"<header>{FORM}</header>{PROSE * 30}"), at="/blog/login") is None


PIECES = [FORM, CAPTCHA, MENU, BANNER, "<h1>Log in</h1>", "<p>Are you a robot?", "<div>", "</div>", "<form>"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=6), st.sampled_from([200, 403]))
def test_a_long_article_is_never_a_wall(pieces, status):
    assert wall(page("Tides", f"<article>{PROSE * 50}</article>{''.join(pieces)}"), status) is None


@given(st.binary(max_size=200), st.lists(st.sampled_from(PIECES), max_size=4))
def test_any_bytes_can_be_judged(noise, pieces):
    assert wall(noise.decode("latin-1").join(pieces), 403, charset="latin-1") in (None, *Wall)


def test_password_fields():
    for markup in [
        b"<input type=password>",
        b'<INPUT NAME="p"\nTYPE="PASSWORD">',
        b"<input id='a'type='password'",
    ]:
        assert holds_password_field(markup)
    for markup in [b"<input name=password>", b"&lt;input type=password>", b"<input data-type=password>"]:
        assert not holds_password_field(markup)


def test_login_addresses():
    for path in [
        "/login",
        "/Account/LogOn.aspx",
        "/users/sign_in",
        "/session/new",
        "/ucp.php?mode=login",
        "/ServiceLogin?continue=x",
        "/oauth/authorize",
        "/realms/a/protocol/openid-connect/auth",
        "/x?SAMLRequest=a",
        "/login;jsessionid=1",
    ]:
        assert is_login_address(SITE + path), path
    assert is_login_address("https://login.shop.test/")
    for path in [
        "/",
        "/blog/login-tips",
        "/author",
        "/docs/auth",
        "/search?q=login",
        "/a?next=/login",
        "/catalogin",
    ]:
        assert not is_login_address(SITE + path), path


def test_logout_links():
    by_address = (
        "/logout signout.php /users/sign_out /wp-login.php?action=logout&n=1 ?logout /d%C3%A9connexion"
    )
    assert all(map(is_logout_address, by_address.split()))
    root = Document(
        """<a href="/logout?next=/">Bye</a><a href="/x"><i></i> Log out (ann)</a><a href="/y">Выйти</a>
        <a href="/z" aria-label="Sign out"></a><a href="#">Log out</a><a href="/blog/logout-tips">Tips</a>
        <a href="/how-to-log-out-of-x">How to log out of X</a><a href="/search?q=logout">Search</a>
        <a href="/catalog-out">Out now</a><a href="/blog-out">Blog</a><a href>Empty</a>
        <a href="/">Log out</a><a href="javascript:leave()">Log out</a><a href="/docs/signout">Sign out</a>"""
    ).root
    assert logout_targets(root) == ["/logout?next=/", "/x", "/y", "/z"]
