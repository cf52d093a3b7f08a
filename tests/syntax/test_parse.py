from pathlib import Path

import pytest

from aro.errors import Source
from aro.syntax import nodes, parse

TOUR = Path(__file__).with_name("tour.aro").read_text("utf-8")


def script(text):
    return parse(Source("demo.aro", text))


def body(text):
    return script(f"(Start: Demo) {{ {text} }}").feature_sets[0].body


def expression(text):
    return body(f"Create the <it> with {text} .")[0].object


def sketch(node):
    """The tree as a short text in which every operator is bracketed."""
    match node:
        case nodes.Literal():
            return repr(node.value)
        case nodes.Word():
            return node.text
        case nodes.Reference():
            return f"{node.name}:{node.qualifier.text}" if node.qualifier else node.name
        case nodes.Regex():
            return f"/{node.pattern}/{node.flags}"
    label = getattr(node, "operator", type(node).__name__) + "!" * getattr(node, "negated", False)
    return f"({' '.join([label, *map(sketch, nodes.children(node))])})"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("1 + 2 * 3 - 4", "(- (+ 1 (* 2 3)) 4)"),
        ("(1 + 2) % 3 ++ 'x'", "(++ (% (+ 1 2) 3) 'x')"),
        ("<a> or <b> AND not <c> = <d>", "(or a (and b (== (not c) d)))"),
        ("<n>-1", "(- n 1)"),
        ("<n> - -1", "(- n -1)"),
        ("-<n>.size", "(- (Member n 'size'))"),
        ("<i>==3", "(== i 3)"),
        ("<i>>=3", "(>= i 3)"),
        ("<i><<n>", "(< i n)"),
        ("i<n", "(< i n)"),
        ("<a> / 2 / <b>", "(/ (/ a 2) b)"),
        ("<a>/2/<b>", "(/ (/ a 2) b)"),
        (r"<a> matches /x\/[^/]+/is", r"(matches a /x\/[^/]+/is)"),
        ("a + an * the", "(+ a (* an the))"),
        ("not-found or nothing or true-ish", "(or (or not-found nothing) true-ish)"),
        ("[true, FALSE, null, nil, none,]", "(ListOf True False None None None)"),
        ("{ with: 1, 'a b': 2, x-y: {}, }", "(ObjectOf (Pair with 1) (Pair a b 2) (Pair x-y (ObjectOf)))"),
        ("[<content-type>, <when>, <größe>, < a : b >]", "(ListOf content-type when größe a:b)"),
        ("[<a: b.c>, <a: x | y>, <a: +2d>, <a: 0,2>]", "(ListOf a:b.c a:x|y a:+2d a:0,2)"),
        ('[<a: List<Row>>, <a: 1-3>, <a: "x>.y">]', "(ListOf a:List<Row> a:1-3 a:x>.y)"),
        ("<a>.match.Title[0]", "(Member (Member (Member a 'match') 'Title') 0)"),
        ("'a' in <xs> and 'b' not in <xs>", "(and (in 'a' xs) (not in 'b' xs))"),
        ("<a> is a String", "(TypeTest a String)"),
        ("<a> is not empty", "(TypeTest! a empty)"),
        ("<a> is nothing", "(TypeTest a nothing)"),
        ("<a> is (b)", "(== a b)"),
        ("<a> is not null", "(!= a None)"),
        ("<a> is not defined", "(not (Exists a))"),
        ("not <a> exists", "(not (Exists a))"),
        ("<n> == 1 or 2 or 3", "(or (or (== n 1) (== n 2)) (== n 3))"),
        ("<s> matches /a/ or /b/", "(or (matches s /a/) (matches s /b/))"),
        ("<n> > 0 and <flag>", "(and (> n 0) flag)"),
        ("<n> > 0 and true", "(and (> n 0) True)"),
        ("<n> == 1 or (2)", "(or (== n 1) 2)"),
        ("(<n> == 1) or 2", "(or (== n 1) 2)"),
        ('"$${<n>} ${my-n}"', "(Template '$' n ' ' my-n)"),
        ('"${<row: id> + 1}"', "(Template (+ row:id 1))"),
        ('''"${{ a: '}"' }.a}"''', """(Template (Member (ObjectOf (Pair a '}"')) 'a'))"""),
        ("sum(<price>)", "(Aggregate sum price)"),
        ("count()", "(Aggregate count)"),
        ("1\u00a0+ (* one *) 2 // two\n", "(+ 1 2)"),
    ],
)
def test_expression(text, tree):
    assert sketch(expression(text)) == tree


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1_000", 1000),
        ("007", 7),
        ("-0x1F", -31),
        ("0b11", 3),
        ("2e3", 2000.0),
        ("1.5e-1_0", 1.5e-10),
        ("-9223372036854775808", -(2**63)),
        (r'"\n\t\\\"\0\u{1F600}"', '\n\t\\"\0😀'),
        (r'"\${a} costs $5"', "${a} costs $5"),
        ('""', ""),
        ('"// (* no comment"', "// (* no comment"),
        (r"'\d+ it\'s ${a}'", r"\d+ it's ${a}"),
        ('"""\n  a\\t\n    "b" ${c}\n\n\n  """', 'a\t\n  "b" ${c}\n'),
        ('"""\n"""', ""),
    ],
)
def test_literal(text, value):
    assert repr(expression(text).value) == repr(value)


@pytest.mark.parametrize(
    "follower",
    [
        'Log "b" to the <console>.',
        "Log <b> to the <console>.",
        "Log b to the <console>.",
        "Store { a: 1 } into the <x-repository>.",
        "Application.Twice the <r> from 4.",
        "<Log> the <b> to the <console>.",
        "for each <x> in <xs> { }",
        "parallel for each <x> in <xs> { }",
        "match <x> { }",
        "break.",
    ],
)
@pytest.mark.parametrize("stop", [".", ".\n", "... "])
def test_a_dot_before_a_statement_is_a_full_stop(stop, follower):
    first, _ = body(f"Create the <a> with <x>{stop}{follower}")
    assert sketch(first.object) == "x"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("Log theme to the <console>.", "(Action Log theme to console)"),
        ("Log a to the <console>.", "(Action Log a to console)"),
        ("Log <row>.Title to console.", "(Action Log (Member row 'Title') to console)"),
        ('Log "x" ++ <y> to <console>.', "(Action Log (++ 'x' y) to console)"),
        ("Create the <n> with 3.", "(Action Create n with 3)"),
        ("Map the <a> as List<Row> from the <c: d> * 2.", "(Action Map a:List<Row> from (* c:d 2))"),
        ("Sleep the <z> for 250ms.", "(Action Sleep z for 250 ms)"),
        ("Require the <KEY> from the <environment>.", "(Action Require KEY from environment)"),
        ("When the <r> from the <double>.", "(Action When r from double)"),
        ("Format the <a> from <b>.", "(Action Format a from b)"),
        ("<Log> the <a> to <b>.", "(Action Log a to b)"),
        ("A <a> to <b> |> B <c> to <d>.", "(Pipeline (Action A a to b) (Action B c to d))"),
        ("Publish as <alias> <v>.", "(Publish alias v)"),
        ("While <a> < 3 { break when <b>. }", "(While (< a 3) (Break b))"),
        ("for <i> from 0 to <n> { break. }", "(ForRange i 0 n (Break))"),
        ("For each <x> at <i> in <a>.Items where <x> { }", "(ForEach x i (Member a 'Items') x)"),
        (
            "match <v> { case -1 where <a> { } case _ { } otherwise { } }",
            "(Match v (Case -1 a) (Case) (Case))",
        ),
    ],
)
def test_statement(text, tree):
    assert [sketch(statement) for statement in body(text)] == [tree]


def test_each_clause_has_its_field():
    (action,) = body("Do the <a> from the <b> with 1 to 2 where 3 by 4 descending default 5 when 6.")
    clauses = action.argument, action.to, action.where, action.by, action.manner, action.default, action.when
    assert " ".join(map(sketch, clauses)) == "1 2 3 4 descending 5 6"
    assert action.article


def test_headers_and_imports():
    tour = script(TOUR)
    crawler, handler = tour.feature_sets
    assert [word.text for word in tour.imports] == ["../common"]
    assert (crawler.name, crawler.activity) == ("Bookshop 2", "Crawler")
    assert list(map(sketch, crawler.takes)) == ["url", "depth:Integer", "tag"]
    assert (handler.name, handler.activity) == ("What's in it", "Book Handler")
    assert [(each.field, each.values) for each in handler.filters] == [
        ("kind", ("a", "b")),
        ("job.state", ("c",)),
    ]
    assert sketch(handler.guard) == "(< event:depth 3)"
    assert handler.span.text == "(What's in it: Book Handler<kind:a,b;job.state:c>)"
    assert (handler.body[0].parallel, handler.body[0].concurrency) == (True, 4)


def test_a_script_may_be_empty():
    assert script("(* nothing yet *)").feature_sets == ()


def test_spans_are_exact_inside_strings_and_around_brackets():
    tree = expression(r'(1 + 2) * "\t${ <row: id> }!"')
    assert [node.span.text for node in nodes.walk(tree)] == [
        r'(1 + 2) * "\t${ <row: id> }!"',
        *("1 + 2", "1", "2"),
        *(r'"\t${ <row: id> }!"', r"\t", "<row: id>", "id", "!"),
    ]
