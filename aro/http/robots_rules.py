"""The rules in a robots.txt file, as RFC 9309 reads them."""

import re
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import quote

# Like Google's parser, this accepts common misspellings and a missing colon.
_LINE = re.compile(
    r"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow|diasllow|disallaw)"
    r"|(?P<delay>crawl[- ]?delay)|(?P<sitemap>site-?maps?))(?=[\s:])\s*:?",
    re.I,
)
_NAME = re.compile(r"[^\s/;,()*]*")
_BROWSER_PRODUCTS = {"mozilla", "applewebkit", "gecko", "chrome", "safari", "firefox", "version", "mobile"}
_NEEDS_NORMALIZING = re.compile(r"[^\w/.~?=&-]", re.ASCII)
_ESCAPE = re.compile("%([0-9a-fA-F]{2})")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)


class _Rule(NamedTuple):
    length: int
    allows: bool
    pieces: list[str]  # the text between wildcards
    anchored: bool

    def matches(self, path: str) -> bool:
        """Takes the first place for each piece, so that many wildcards cause no backtracking."""
        first, *rest = self.pieces
        if not path.startswith(first):
            return False
        start, end = len(first), len(path)
        if self.anchored:
            if not rest:
                return start == end
            last = rest.pop()
            if not path.endswith(last, start):
                return False
            end -= len(last)
        for piece in rest:
            if (start := path.find(piece, start, end)) < 0:
                return False
            start += len(piece)
        return True


class _Policy:
    """All the rules for one crawler."""

    def __init__(self, rules: list[_Rule], delay: float) -> None:
        self.delay = delay
        self.rules = sorted(rules, reverse=True)  # the longest rule wins, and Allow wins a tie
        # Most paths have none of these, which is much quicker to learn than which rule matches.
        banned = [rule.pieces for rule in rules if not rule.allows]
        self.prefixes = tuple(pieces[0] for pieces in banned if len(pieces) == 1)
        self.fragments = tuple({max(pieces, key=len) for pieces in banned if len(pieces) > 1})


class RobotsRules:
    def __init__(self, text: str) -> None:
        self.sitemaps: list[str] = []
        self._groups: defaultdict[str, list[list[_Rule]]] = defaultdict(list)
        self._delays: dict[str, float] = {}
        self._policies: dict[str, _Policy] = {}
        self._parse(text)

    def allows(self, url: str, user_agent: str) -> bool:
        """`url` is resolved, and has no fragment."""
        policy = self._policies.get(user_agent) or self._policy(user_agent)
        if not policy.rules:
            return True
        path = url[url.find("/", len("https://")) :]
        if _NEEDS_NORMALIZING.search(path):
            path = _normalized(path)
        if not path.startswith(policy.prefixes) and not any(map(path.__contains__, policy.fragments)):
            return True
        return path == "/robots.txt" or next((r.allows for r in policy.rules if r.matches(path)), True)

    def crawl_delay(self, user_agent: str) -> float:
        """In seconds; 0 if the file asks for none."""
        return (self._policies.get(user_agent) or self._policy(user_agent)).delay

    def _policy(self, user_agent: str) -> _Policy:
        name = next((name for name in _crawler_names(user_agent) if name in self._groups), "*")
        rules = [rule for group in self._groups.get(name, ()) for rule in group]
        self._policies[user_agent] = policy = _Policy(rules, self._delays.get(name, 0))
        return policy

    def _parse(self, text: str) -> None:
        group: list[_Rule] = []
        names: set[str] = set()
        undelayed: list[str] = []  # a Crawl-delay is for the names above it, though it does not end the group
        has_rules = False
        for line in re.split(r"[\r\n]+", text.removeprefix("\ufeff")):
            line = line.partition("#")[0].strip()
            if not (field := _LINE.match(line)):
                continue
            value = line[field.end() :].strip()
            if field["agent"]:
                if has_rules:
                    group, names, undelayed, has_rules = [], set(), [], False
                name = "*" if value.split()[:1] == ["*"] else _name(value)
                undelayed.append(name)
                if name not in names:
                    names.add(name)
                    self._groups[name].append(group)
            elif field["sitemap"]:
                self.sitemaps += [value] if value else []
            elif field["delay"]:
                if re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+", value):
                    self._delays.update(dict.fromkeys(undelayed, float(value)))
                    undelayed = []
            else:
                has_rules = True
                if value:
                    group.append(_rule(value, allows=bool(field["allow"])))
                if field["allow"] and value.endswith("/index.html"):  # the same page as its folder
                    group.append(_rule(value.removesuffix("index.html") + "$", allows=True))


def _rule(pattern: str, *, allows: bool) -> _Rule:
    anchored = pattern.endswith("$")
    pieces = [_normalized(piece) for piece in re.split(r"\*+", pattern.removesuffix("$"))]
    return _Rule(len("*".join(pieces)) + anchored, allows, pieces, anchored)


def _normalized(text: str) -> str:
    """One spelling for each character, so that a rule and a path can be compared as text."""

    def respell(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return _ESCAPE.sub(respell, quote(text, safe="/?=&%", errors="replace"))


def _name(text: str) -> str:
    """`aro` for `Aro/0.1.0`."""
    found = _NAME.match(text)
    return found[0].lower() if found else ""


def _crawler_names(user_agent: str) -> list[str]:
    """The names by which a site may address this user agent, the most specific first."""
    first = _name(user_agent)
    names = [_name(name) for name in re.findall(r"compatible;\s*(\S+)", user_agent, re.I)]
    if first != "mozilla":
        return [name for name in (first, *names) if name]
    products = re.findall(r"(?<![^\s(;])([\w.-]+)/", user_agent.lower())
    return [name for name in (*names, *products) if name and name not in _BROWSER_PRODUCTS] + [first]
