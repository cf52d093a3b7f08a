"""Random pages, CSS selectors and XPath expressions, for comparing selector engines."""

from random import Random

TAGS = ("div", "span", "section", "em")  # which every parser nests as written
WORDS = ("tea", "Jam", "1", "2.5", " 3 ", "tea jam", "é", " ")
AXES = (
    *("ancestor", "ancestor-or-self", "child", "descendant", "descendant-or-self", "parent", "self"),
    *("following", "following-sibling", "preceding", "preceding-sibling"),
)


class Generator:
    def __init__(self, seed):
        self.random = Random(seed)

    def pick(self, *choices):
        """A choice that is a function is called, so that only the chosen one recurses."""
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def some(self, make, least, most, separator=""):
        return separator.join(make() for _ in range(self.random.randint(least, most)))

    def maybe(self, text, chance=0.3):
        return text if self.random.random() < chance else ""

    def page(self, controls=False):
        body = self.some(lambda: self.element(4, controls), 3, 4)
        return f"<html><head></head><body>{body}</body></html>"

    def element(self, depth, controls):
        if controls and self.random.random() < 0.25:
            return self.control()
        tag = self.pick(*TAGS, *(("fieldset", "legend") if controls else ()))
        attributes = [
            self.maybe(f' class="{self.pick("a", "b", "a b", "A")}"', 0.5),
            self.maybe(f' type="{self.pick(*WORDS, "", "TEA")}"'),
            self.maybe(f' lang="{self.pick("en", "en-GB", "DE", "")}"', 0.15),
            self.maybe(" disabled", 0.3 * controls),
        ]
        parts = (
            lambda: self.pick(*WORDS),
            "<!--c-->",
            *[lambda: self.element(depth - 1, controls)] * 3 * (depth > 0),
        )
        return f"<{tag}{''.join(attributes)}>{self.some(lambda: self.pick(*parts), 0, 4)}</{tag}>"

    def control(self):
        def flags(*names):
            return "".join(self.maybe(f" {name}", 0.4) for name in names)

        def options():
            return self.some(lambda: f"<option{flags('disabled', 'selected')}>x</option>", 0, 3)

        kind = self.pick("radio", "RADIO", "checkbox", "text")
        group = f"<optgroup{flags('disabled')}>{options()}</optgroup>"
        return self.pick(
            f"<input type={kind}{flags('checked', 'disabled', 'name=n')}>",
            f"<form><input type={kind}{flags('checked', 'name=n')}></form>",
            f"<select{flags('multiple', 'disabled', 'size=3')}>{options()}{self.maybe(group)}</select>",
            f"<button{flags('disabled')}>b</button><textarea{flags('disabled')}></textarea>",
            f"<datalist>{options()}</datalist><a href=x disabled>a</a>",
        )

    def css(self, depth=2, in_has=False):
        def step():
            return self.pick(" ", " > ", " + ", " ~ ") + self.compound(depth, in_has)

        return self.compound(depth, in_has) + self.some(step, 0, 1 + (depth == 2))

    def compound(self, depth, in_has):
        def inner(in_has=in_has):
            return self.some(lambda: self.css(depth - 1, in_has), 1, 2, ", ")

        simple = (
            *(".a", ".b", "[type]", "[type=tea]", "[type^=t]", "[class~=b]", "[lang|=en]", "[type*=JAM i]"),
            *(":first-child", ":last-child", ":only-of-type", ":nth-child(2n+1)", ":nth-last-of-type(2)"),
            *(":checked", ":disabled", ":enabled", ":lang(en)", ":lang(de)", ":lang(en-gb)", ":empty"),
        )
        nested = [lambda: f":{self.pick('is', 'not', 'where')}({inner()})"] * 3
        nested.append(lambda: f":nth-child(odd of {inner()})")
        if not in_has:
            nested += [lambda: f":has({self.pick('', '> ', '+ ', '~ ')}{inner(True)})"] * 3
        condition = self.pick(*nested) if depth and self.random.random() < 0.5 else self.pick(*simple)
        tag = self.pick(*TAGS, "*")
        return self.pick(tag, condition, condition, tag + condition)

    def xpath(self):
        path = self.pick("//", "//", ".//", "./", "../", "/html/body/") + self.path(2)
        return self.pick(
            path,
            path,
            self.plain_path,
            self.plain_path,
            lambda: f"({path})[{self.pick('1', '2', 'last()', 'position() < 3')}]",
            lambda: f"{path} | //{self.path(1)}",
            lambda: f"({path})/{self.path(1)}",
            self.value,
        )

    def plain_path(self):
        """The usual kind, for which an engine has its shortcuts."""
        conditions = (
            "[1]",
            "[last()]",
            "[@class]",
            "[@class='a']",
            "[@type='tea']",
            "[contains(@class, 'b')]",
        )

        def step():
            return self.pick(*TAGS, "*") + self.maybe(self.pick(*conditions))

        further = self.some(lambda: self.pick("/", "/", "//", "/following-sibling::") + step(), 0, 2)
        return self.pick("//", ".//") + step() + further + self.pick("", "/text()", "/@class")

    def value(self):
        return self.random.choice((self.number, self.text, self.condition))(2)

    def path(self, depth):
        steps = self.step(depth) + self.some(lambda: self.pick("/", "/", "//") + self.step(depth), 0, 1)
        return steps + self.maybe(self.pick("/@type", "/@*", "//@class", "/text()", "/..", "/@class/.."))

    def step(self, depth):
        def predicate():
            positions = ("1", "2", "last()", "position() > 1", "last() - 1", "position() mod 2 = 0")
            nested = (lambda: self.condition(depth - 1),) * 9 * (depth > 0)
            return f"[{self.pick(*positions, *nested)}]"

        test = self.pick(*TAGS, "*", "*", "*", "node()", "text()", "comment()")
        return self.maybe(f"{self.pick(*AXES)}::", 0.5) + test + self.some(predicate, 0, self.pick(0, 1, 2))

    def nodes(self, depth):
        return self.pick(".", "@type", "@class", lambda: self.path(depth), lambda: f".//{self.path(depth)}")

    def text(self, depth):
        def inner():
            return self.text(depth - 1)

        functions = (
            lambda: f"{self.pick('normalize-space', 'string')}({self.maybe(inner(), 0.8)})",
            lambda: f"{self.pick('concat', 'substring-before', 'substring-after')}({inner()}, {inner()})",
            lambda: f"substring({inner()}, {self.number(0)}{self.maybe(', ' + self.number(0), 0.5)})",
            lambda: f"translate({inner()}, 'tat1', 'XY')",
            lambda: f"{self.pick('name', 'local-name')}({self.nodes(0)})",
        )
        return self.pick(f"'{self.pick(*WORDS, '', 'a')}'", lambda: self.nodes(0), *functions * (depth > 0))

    def number(self, depth):
        def inner():
            return self.number(depth - 1)

        functions = (
            lambda: f"{self.pick('count', 'sum', 'number', 'string-length')}({self.nodes(depth - 1)})",
            lambda: f"({inner()} {self.pick('+', '-', '*', 'div', 'mod')} {inner()})",
            lambda: f"{self.pick('round', 'floor', 'ceiling', '-')}({inner()})",
        )
        return self.pick(
            self.pick("0", "1", "2", "2.5", "-1.5", "(1 div 0)", "(0 div 0)"), *functions * (depth > 0)
        )

    def condition(self, depth):
        def operand():
            return self.pick(
                lambda: self.text(depth), lambda: self.number(depth), lambda: self.nodes(0), "true()"
            )

        nested = (
            lambda: f"not({self.condition(depth - 1)})",
            lambda: f"({self.condition(depth - 1)} {self.pick('and', 'or')} {self.condition(depth - 1)})",
        )
        return self.pick(
            lambda: self.nodes(depth),
            lambda: f"@{self.pick('type', 'class')} = '{self.pick('a', 'tea', '')}'",
            lambda: f"{operand()} {self.pick('=', '=', '!=', '<', '>=')} {operand()}",
            lambda: f"{self.pick('contains', 'starts-with')}({self.text(depth)}, {self.text(0)})",
            *nested * (depth > 0),
        )
