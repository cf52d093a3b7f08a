"""Given, When, Then and Assert, for the sets that `aro test` runs."""

from aro.errors import AroError, shorten
from aro.registry import Registry
from aro.runtime.call import Call
from aro.shapes import OBJECT, TEXT, Option, Options, Shape, is_number, is_text
from aro.values import Value, json_text, listed, plain

registry = Registry()

_TOLERANCE = 0.0001
_EXAMPLE = """\
(Add tax: Shop) {
    Return an <OK: status> with { total: <price> * 1.2 }.
}

(Tax is a fifth: Shop Test) {
    Given the <price> with 10.
    When the <total> from the <add-tax>.
    Then the <total> with 12.
    Assert the <price> with 10.
}"""


class Unmet(AroError):
    """A test's expectation, as opposed to any other error."""


@registry.verb("Given", prepositions=("with",), example=_EXAMPLE)
def given(value: Value, call: Call) -> Value:
    """Binds a value for a test."""
    return value


_PAGE_OPTIONS = {
    "html": Option(Shape("HTML text", is_text), "For a handler: the page."),
    "url": Option(TEXT, "For a handler: the page's address. Without `html`, it is fetched."),
    "replay": Option(TEXT, "A WARC file to take `url` from."),
    "event": Option(OBJECT, "Fields for the handler's `<event>`."),
}


@registry.verb("When", target="label", calls="Entry", takes=Options(_PAGE_OPTIONS, "html"), example=_EXAMPLE)
async def when(_: Value, call: Call) -> Value:
    """Runs the named feature set, which can read the test's names. Gives the returned field that has the
    result's name, or else the first one. `with` a page, it runs one handler, or all handlers of that kind,
    and gives what was `stored`, `followed` and `written`, and anything `attached`."""
    program = call.run.program
    called = program.named(call.site.target)
    if call.argument or not called:
        from aro.actions.handler_harness import run_on_page

        handlers = program.playing("Handler", call.site.target) or listed(called)
        return await run_on_page(handlers, call.argument, call)
    returned = await call.run.interpreter.invoke(called, call.frame.below({}))
    fields = returned.fields() if returned else {}
    return fields.get(call.name, next(iter(fields.values()), None))


@registry.verb("Then", prepositions=("with", "for"), result="reads", example=_EXAMPLE)
def then(expected: Value, call: Call) -> None:
    """Fails unless the two values are equal. Types count, and floats may differ by 0.0001."""
    if not _same(actual := call.subject, expected):
        raise Unmet(f"Expected {_subject(call)} to be {_shown(expected)}, but was {_shown(actual)}")


@registry.verb("Assert", prepositions=("with", "for"), result="reads", example=_EXAMPLE)
def assert_(expected: Value, call: Call) -> None:
    """The same as Then."""
    if not _same(actual := call.subject, expected):
        raise Unmet(f"Assertion failed: {_subject(call)} is {_shown(actual)}, expected {_shown(expected)}")


def _same(actual: Value, expected: Value) -> bool:
    actual, expected = plain(actual), plain(expected)
    if is_number(actual) and is_number(expected):
        return bool(abs(actual - expected) < _TOLERANCE)
    if type(actual) is type(expected) is list:
        return len(actual) == len(expected) and all(map(_same, actual, expected))
    if type(actual) is type(expected) is dict:
        return actual.keys() == expected.keys() and all(_same(actual[key], expected[key]) for key in actual)
    return json_text(actual) == json_text(expected)


def _subject(call: Call) -> str:
    return call.name if call.name and not call.qualifier else call.site.action.result.span.text


def _shown(value: Value) -> str:
    return shorten(json_text(value), 400)
