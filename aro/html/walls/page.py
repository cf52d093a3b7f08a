"""Parses and checks a page that may be a wall. It is one only if it has no other content."""

import re
from functools import cached_property

from aro.errors import AroError
from aro.html import addresses
from aro.html.document import Document, Node
from aro.html.tags import BLOCKS
from aro.html.walls import REFUSALS, Answer, Wall, words

_GONE = (404, 410)
_UNSEEN = "head, script, style, template, svg, select"
_HIDDEN_FORMS = "form[hidden], form[style*=none], :is([hidden], .hidden, .modal, dialog:not([open])) form"
_MARGINS = (
    "nav, aside, footer, header:not(main *, article *, form *), [role=banner], [role=navigation], "
    "[role=contentinfo], [role=complementary], [class*=sidebar i], [id*=sidebar i], .navbar, .nav, .menu, "
    ".header, .footer, .topbar, .dropdown-menu, #nav, #menu, #header, #footer"
)
_QUOTATIONS = "blockquote, q, pre, code, samp, cite"
_TYPED = "textarea, input:not([type]), input[type=text i], input[type=email i], input[type=tel i]"
_PASSWORD = "input[type=password i]"
_CONTROLS = "button, a[href], input[type=submit i], input[type=button i]"
_BREAK = "\u2029"
_QUOTED = re.compile(
    r'"[^"]{1,200}"|[“„][^“”]{1,200}[”“]|«[^»]{1,200}»|「[^」]{1,200}」|(?<!\w)\'.{1,200}?\'(?!\w)'
)
_PRICE = re.compile(r"[$€£¥₹₽] ?\d|\d ?(?:[$€£₽円元]|(?:usd|eur|gbp|chf|zł|kr)\b)")
_TITLE_PARTS = re.compile(r" [-–—|·‹›»/] |::? |[|｜]")


def judge(answer: Answer) -> Wall | None:
    try:
        page = _Page(answer)
    except AroError:  # past the parser's limits, which whoever reads the page is told
        return None
    if page.is_bot_check():
        return Wall.BOT_CHECK
    if answer.status in _GONE:
        return None
    return Wall.CONSENT if page.is_consent() else Wall.LOGIN if page.is_login() else None


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").replace("‘", "'").split())


def _lines(node: Node) -> list[str]:
    return [line for piece in node.text().split(_BREAK) if (line := _plain(piece))]


def _size(lines: list[str]) -> int:
    """In bytes, since a character of Chinese says about as much as three letters."""
    return sum(len(line.encode(errors="replace")) for line in lines)


def _remove(root: Node, css: str) -> None:
    for node in reversed(root.css(css)):
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)


def _holds_content(margin: Node) -> bool:
    """A class such as `has-sidebar` is on what wraps the content, and so is a tag that was never closed."""
    if margin.tag in ("html", "body", "main") or margin.css_first("main, article"):
        return True
    linked = sum(len(_plain(link.text())) for link in margin.css("a"))
    if len(_plain(margin.text())) - linked > 2000:
        return True
    return "sidebar" in margin.attrs.sget("class").lower() and margin.css_first("h1") is not None


class _Page:
    """`root` is a copy of the page without its menus, sidebars and footer, so it holds the content alone."""

    def __init__(self, answer: Answer) -> None:
        self.url, self.asked = answer.url, (answer.redirects or [answer.url])[0]
        self.redirected = self.url.rstrip("/") != self.asked.rstrip("/")
        self.refused = answer.status in REFUSALS
        document = Document(answer.text)
        self.title, self.root = _plain(document.title[:300]), document.root
        self.scripts = " ".join(script.html or "" for script in self.root.css("script")).lower()
        self.refreshes = "refresh" in answer.fields or self.has("meta[http-equiv=refresh i]")
        self.has_password = self.has(_PASSWORD)
        self.markup = " ".join(
            f'"{value}"'
            for node in self.root.css(
                "meta[http-equiv=refresh i], link, form, iframe, img, div[id], div[class]"
            )
            for value in node.attributes.values()
        ).lower()
        _remove(self.root, _UNSEEN)
        for block in self.root.css(", ".join([*BLOCKS - {"html", "body"}, "br", "button", "label"])):
            block.insert_before(_BREAK)
            block.insert_after(_BREAK)
        self.all_lines = _lines(self.root)
        for margin in reversed(self.root.css(_MARGINS)):
            if not _holds_content(margin):
                margin.decompose(recursive=False)
        _remove(self.root, _HIDDEN_FORMS)
        self.lines = _lines(self.root)
        self.size = _size(self.lines)
        heading = self.root.css_first("h1") or self.root.css_first("h2, h3")
        self.heading = _plain(heading.text()) if heading else ""

    def has(self, css: str) -> bool:
        return self.root.css_first(css) is not None

    @cached_property
    def offers_content(self) -> bool:
        """Signs of a product, an article or a list, however short."""
        return (
            any(map(_PRICE.search, self.lines))
            or self.has(
                f"time, [itemprop], .price, .author, .byline, textarea:not([name*=captcha]), {_QUOTATIONS}"
            )
            or len(self.root.css("a[href]")) > 8
        )

    def is_bot_check(self) -> bool:
        if self.size > 3000:
            return False
        if words.VENDOR_MARKUP.search(self.scripts + self.markup) and (
            self.refused or not self.offers_content
        ):
            return True
        if (self.refused or self.size < 150) and words.VENDOR_TEXT.search(" ".join(self.all_lines)):
            return True
        if not self.all_lines and words.VENDOR_SCRIPT.search(self.scripts):
            return self.refused or not (self.title or self.has("body div"))
        fields = len(self.root.css(_TYPED)) - len(self.root.css("input[name*=captcha i]:not([type=hidden])"))
        if self.has(_PASSWORD) or fields > 1 or self.has("input[type=email i]"):
            return False  # the captcha guards a form
        if self.offers_content and not self.refused:
            return False
        captcha = self.has(words.CAPTCHA)
        diverted = self.redirected and addresses.is_check_address(self.url)
        acts = captcha or self.refreshes or bool(words.RELOADING.search(self.scripts))
        signs = self.refused + diverted + acts
        said = [_QUOTED.sub("", line) for line in (self.title, *self.lines)]
        if saying := [line for line in said if words.CHECKING.search(line)]:
            rest = self.size - _size([line for line in saying if len(line) < 200])
            return rest <= (120, 500, 3000, 3000)[signs]
        if words.WAITING.fullmatch(self.title) or words.WAITING.fullmatch(self.heading):
            return self.size <= (len(self.heading) + 15, 200, 1000, 1000)[signs]
        if not captcha or fields > 0:
            return False
        return (
            self.size <= 600 if self.refused or diverted else self.size <= 120 and "captcha" not in self.asked
        )

    def is_consent(self) -> bool:
        if addresses.is_about_privacy(self.asked) or addresses.is_consent_address(self.asked):
            return False
        diverted = self.redirected and addresses.is_consent_address(self.url)
        if diverted and not self.lines:
            return True  # a script draws it
        labels = (_plain(node.attrs.sget("value") + " " + node.text()) for node in self.root.css(_CONTROLS))
        if not any(len(label) < 60 and words.ACCEPT.search(label) for label in labels):
            return False
        if not any(map(words.CONSENT_TALK.search, [self.title, *self.lines])):
            return False
        if diverted:
            return True
        # A banner has the page behind it, or the empty element that a script will fill.
        if words.CONSENT_TITLE.search(self.title):
            allowed = 300
        elif words.CONSENT_TITLE.search(self.heading) and not self.has("#root, #app, #__next"):
            allowed = 60 if self.has("h1") else 0
        else:
            return False
        own = (words.CONSENT_TALK, words.CONSENT_TITLE, words.ACCEPT)
        controls = {_plain(node.text()) for node in self.root.css("button")}
        rest = [line for line in self.lines if line not in controls and not any(p.search(line) for p in own)]
        return _size(rest) <= allowed and self.size < 3000 and not any(map(_PRICE.search, rest))

    def is_login(self) -> bool:
        if addresses.is_login_address(self.asked) or addresses.is_logout_address(self.asked):
            return False
        titled = any(
            words.LOG_IN_TITLE.fullmatch(part) for part in (*_TITLE_PARTS.split(self.title), self.heading)
        )
        if self.redirected and addresses.is_login_address(self.url):
            if self.has(_PASSWORD) or not self.lines:
                return True
            says_so = titled or any(map(words.LOG_IN.search, self.lines))
            if self.has_password or self.has(_TYPED):
                return self.size < (1500 if says_so or self.has_password else 300)
            return self.size < (600 if says_so else 40) and not self.offers_content
        if self.redirected and self.has(_PASSWORD) and addresses.leads_back(self.url, self.asked):
            return True
        if addresses.is_account_address(self.asked) and not self.redirected:
            return False
        if self.has(_PASSWORD):
            return self._is_for_its_form(titled)
        if self.offers_content or self.size > 400:
            return False
        if self.redirected and titled and self.has(f"form :is({_TYPED})"):
            return True  # the password is asked for on the next page
        demands = any(words.DEMANDS_LOGIN.search(_QUOTED.sub("", line)) for line in (self.title, *self.lines))
        return demands and _size(self._beside_login()) <= (100 if titled or self.refused else 0)

    def _is_for_its_form(self, titled: bool) -> bool:
        """Whether the password form is the page's purpose, and not a box beside its content."""
        if len(self.root.css(_PASSWORD)) > 1 and not titled:
            return False  # it sets a password
        if self.has(".price, [itemprop=price]") or any(map(_PRICE.search, self.lines)):
            return False
        opens_with_heading = not self.heading or self.heading in self.lines[:2]
        for form in reversed(self.root.css(f"form:has({_PASSWORD})")):
            # Some frameworks wrap the whole page in one form, so a larger one only loses its labels.
            if _size(_lines(form)) < 100 and not form.css_first("h1, h2"):
                form.decompose(recursive=False)
            else:
                _remove(form, "label, button, legend")
        self.lines = _lines(self.root)
        rest = self._beside_login()
        if any(words.LOG_IN_TITLE.fullmatch(part) for part in _TITLE_PARTS.split(self.title)):
            return _size(rest) <= 800
        if self.refused or (titled and len(self.root.css("h1")) == 1):
            return _size(rest) <= 400
        if re.search(r"\d", " ".join([self.heading, *rest])):
            return False
        if titled and len(self.root.css("h1, h2, h3")) == 1 and self.lines[:1] == [self.heading]:
            return _size(rest) <= 120
        # The heading is then the site's name, unless the address shows it to be the page's subject.
        subject = "-".join(self.heading.split())
        if subject and not titled and subject in addresses.path_of(self.asked):
            return any(map(words.DEMANDS_LOGIN.search, self.lines)) and not rest
        return not rest and opens_with_heading

    def _beside_login(self) -> list[str]:
        """The lines that are neither the heading, which may be the site's name, nor about logging in."""
        own = (words.LOG_IN, words.DEMANDS_LOGIN, words.ACCOUNT_TALK)
        return [
            line
            for line in self.lines
            if line != self.heading and (len(line) > 160 or not any(pattern.search(line) for pattern in own))
        ]
