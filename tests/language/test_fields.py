"""Operations and their arguments in the fields of a record."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aro as library
from aro.actions.field_syntax import split_field
from aro.errors import AroError
from tests.support.command import entry
from tests.support.inprocess import evaluate

PAGE = (
    "<h3>Tides of  1987</h3><p class=tags>sea, salt|sand</p><b>1.2.3.4</b><i>Tom &amp;amp; Jo</i>"
    "<time>2024-03-05</time><ul><li>4<li>1 or 2<li>6</ul>"
)

plugin = library.Registry()


@plugin.operation("wrap")
def wrap(value, call):
    return [value, call.argument]


@plugin.operation("between", needs=("to",), allows=("by",))
def between(value, call):
    return [call.to, call.by]


@plugin.operation("origin")
def origin(value, call):
    return call.source and [call.source.node.tag, call.source.attribute]


@plugin.operation("whole")
def whole(value):
    return int(value)


def run(tmp_path, statements):
    return evaluate(tmp_path, statements, plugin=plugin)


def parse(field):
    return f"Parse the <result: record> from {json.dumps(PAGE)} with {{ field: {field} }}."


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (r"'h3 | find /\d{4}/'", "1987"),
        (r"'h3|find /(\d\d)87/|number'", 19),
        (r"'h3 | find /(x)|(OF)/i'", "of"),
        (r"'h3 | find /x/'", None),
        (r"""'h3 | replace /\s+/ "-" | lowercase'""", "tides-of-1987"),
        (r"""'h3 | replace /(?<first>\w+) (of)/ "$2 $<first> $5 $$"'""", "of Tides $5 $ 1987"),
        ("""'b | replace "." "|"'""", "1|2|3|4"),
        ("""'b | replace { find: ".", replace: "}" }'""", "1}2}3}4"),
        ("""'b | split "."'""", ["1", "2", "3", "4"]),
        ("""'.tags | split /[,|]/ | trim | difference ["salt"] | join "/"'""", "sea/sand"),
        ("'i | html-unescape'", "Tom & Jo"),
        ("""'time | +1d | format "dd.MM."'""", "06.03."),
        ("""'h3 | clip 5'""", "Tides"),
        ("""'h9 | default "none" | uppercase'""", "NONE"),
        ("['li | number | default -1']", [4, -1, 6]),
        ("'h3 | whole | default null'", None),
        ("'li | wrap 1 true'", ["4", [1, True]]),
        ("'li | between 9 by 2'", [9, 2]),
        ("'p@class | origin'", ["p", "class"]),
    ],
)
def test_operations_take_arguments(tmp_path, field, expected):
    assert run(tmp_path, parse(field)) == {"field": expected}


@pytest.mark.parametrize(
    ("field", "message", "marked"),
    [
        ("'h3 | trmi'", "Did you mean `trim`", "trmi"),
        ("'//h3 | //h2 | numbr'", "Did you mean `number`", "numbr"),
        ("'h3 | find'", "needs an argument", "find"),
        ("'h3 | trim 3'", "does not take this argument", "3"),
        ("'h3 | find /(/'", "not a valid regular expression", "/(/"),
        (r'"a[b=\"c\"] | clip \"x\""', "expected a whole number", r"\"x\""),
        ("""'h3 | replace "a"'""", "needs 2 arguments", '"a"'),
        ("""'h3 | replace "a" "b" "c"'""", "at most 2", '"c"'),
        ("'h3 | split ,'", "not an argument", ","),
        ("'h3 | default <x>'", "not a literal", "<x>"),
        ("'h3 | default'", "takes one value", "default"),
        ("'h3 | union [1'", "never closed", "["),
        ("'h3 | trim |'", "expected an operation", "|"),
    ],
)
def test_mistakes_are_marked_at_load(tmp_path, field, message, marked):
    with pytest.raises(AroError, match=message) as caught:
        run(tmp_path, parse(field))
    assert caught.value.exit_code == 2
    assert caught.value.span.text == marked


def test_a_default_for_an_unreadable_value_is_counted(aro):
    result = aro.run(entry(parse("['li | number | default 0']")))
    assert "could not be read, replaced by their `default`" in result.stderr


@pytest.mark.parametrize(
    "selector", ["//a | //b", "./th | td", "(//a | date)[1]", "//a[.='x | trim']", "[lang|=en]"]
)
def test_a_pipe_may_belong_to_the_selector(selector):
    assert split_field(selector, ["trim", "date"]) == (selector, [])
    assert split_field(f"{selector} | trim", ["trim", "date"])[0] == selector


@given(st.lists(st.text(alphabet="a |/\"'\\[]{}(),"), max_size=3))
def test_any_text_can_be_an_argument(texts):
    _, (first, last) = split_field(f"h1 | one {' '.join(map(json.dumps, texts))} | two", ["one", "two"])
    assert ([argument.value for argument in first.arguments], last.name) == (texts, "two")


@pytest.mark.parametrize(
    ("attributes", "name", "expected"),
    [
        ('srcset="s.jpg 320w, w_9,h_9/l.jpg 1200w,m.jpg 640w"', "srcset", "w_9,h_9/l.jpg"),
        ('data-srcset="a.jpg, b.jpg 1.5x,"', "data-srcset", "b.jpg"),
        ('data-sizes="a.jpg 2x, b.jpg 1x"', "data-sizes", "a.jpg"),
        ("""data-all='{"a.jpg":[9,9],"b.jpg":[90,80]}'""", "data-all", "b.jpg"),
        ('src="data:image/gif;base64,R0" data-actualsrc="a.jpg"', "src", "a.jpg"),
        ('src="x.gif" data-lazy-src="a.jpg"', "src", "a.jpg"),
        ('src="blank.gif" data-srcset="a.jpg 1x, b.jpg 2x"', "src", "b.jpg"),
        ('src="a.jpg" data-hover-src="b.jpg" data-lazy="true" srcset="c.jpg 2x"', "src", "a.jpg"),
        ('src="a,b c.jpg"', "src", "a,b%20c.jpg"),
    ],
)
def test_url_gives_a_real_image(tmp_path, attributes, name, expected):
    page = json.dumps(f'<base href="https://shop.test/"><img {attributes}>')
    found = run(tmp_path, f'Parse the <result: record> from {page} with {{ image: "img@{name} | url" }}.')
    assert found == {"image": f"https://shop.test/{expected}"}


def test_an_empty_image_address_is_null_and_an_empty_link_is_the_page(tmp_path):
    page = json.dumps('<base href="https://shop.test/"><img src=" "><a href="">Here</a>')
    fields = '{ image: "img@src | url", link: "a@href | url" }'
    found = run(tmp_path, f"Parse the <result: record> from {page} with {fields}.")
    assert found == {"image": None, "link": "https://shop.test/"}


@pytest.mark.parametrize("rest", [', sku: "L1"', ", 'sku': \"L1\"", '\n sku: "L1"'])
def test_a_bare_key_in_json_ld_does_not_join_the_text_before_it(tmp_path, rest):
    block = f'{{"@type": "Product", "name": "Lamp"{rest}}}'
    page = json.dumps(f'<script type="application/ld+json">{block}</script>')
    assert run(tmp_path, f"Parse the <result: structured> from {page}.") == []


@pytest.mark.parametrize(
    ("tag", "name", "expected"),
    [
        ("video", "poster", None),
        ("img", "data-original", None),
        ("meta", "content", None),
        ("form", "action", "https://shop.test/"),
    ],
)
def test_other_empty_addresses(tmp_path, tag, name, expected):
    page = json.dumps(f'<base href="https://shop.test/"><{tag} {name}="">')
    found = run(tmp_path, f'Parse the <result: record> from {page} with {{ it: "{tag}@{name} | url" }}.')
    assert found == {"it": expected}
