import random
import re
import stat
from pathlib import Path

import pytest

from aro.errors import AroError, Source
from aro.syntax import formatter, parse
from aro.syntax.formatter import formatted
from tests.support.command import EXAMPLES

MESSY = '(A:B){Log "é"   TO THE <console >.}'
TIDY = '(A: B) {\n    Log "é" to the <console>.\n}\n'

# Tokens are parted by spaces, and `~` is a space within one.
RULES = {
    "SCRIPT": ["SET", "SET SET", "import ../a\n import b.aro\n SET"],
    "SET": [
        "( Go on : Demo ) BODY",
        "( *Star : A takes~<a> , <b:Int> AND <c> ) When E BODY",
        "( It's : X Handler < k : a , b ; j.s : c > takes~<a> ) BODY",
    ],
    "BODY": ["{ }", "{ DO }", "{ DO DO DO }"],
    "DO": [
        "Log E to THE <console> .",
        "<Log> [ E ] to <out> when E ...",
        "Publish As <x> <y> .",
        "Break when E .",
        "Sleep the <p> for 2 ms .",
        "Reduce <t> as List<A,~B> from <r> with sum ( <p> ) where E |> Sort <s> from <t> by E Descending .",
        "For Each <x> at <i> in E where E BODY",
        "parallel for each <x> in E with <concurrency:4> BODY",
        "for <i> from E to E BODY",
        "while E BODY",
        "when E BODY",
        "when E BODY Otherwise When E BODY otherwise BODY",
        'Reduce <t> from <r> with sum ( "a~b" ) .',
        "match E { case /a+/ BODY case -1 where E BODY otherwise BODY }",
    ],
    "E": [
        *("<~x~:~b~|~c~>", '<f:"a~~b">', "1.5", "-2", "- 2", "TRUE", "'//~(*'", '"${<a>+1}~é😀\u2028"'),
        *('"""\n~~a\n\n~~~~b~\n~~~\n\tc\n~~"""', '"""~\n~a\n~b"""', '"""\n\n"""', "[ ]", "{ }"),
        *("( E ) - E", "- ( E )", "( not E )", "E ++ E", "( E < E )", "( E Is~~Not E )", "E or E"),
        *("( E is a list )", "( E ) .b [ E ]", "[ E , E , ]", '{ k : E , "a~b" : E }'),
        "{ [ E ] : E , k : E }",
    ],
}
GAPS = [*[" "] * 12, "\n", "\n\n\n", "\t ", "\n      ", " // c# \n", " (* c# *) ", "\n\n  (* c#\n     d *)\n"]


def generate(chance, symbol="SCRIPT", depth=0):
    if symbol not in RULES:
        return [symbol.replace("~", " ")]
    choices = RULES[symbol]
    if depth > 5:
        choices = [rule for rule in choices if not {"E", "DO"} & set(rule.split())] or choices
    parts = chance.choice(choices).split(" ")
    return [token for part in parts for token in generate(chance, part, depth + 1)]


def tree(text):
    return re.sub(
        r"span=Span\(source=Source\('x'\), start=\d+, end=\d+\)", "", repr(parse(Source("x", text)))
    )


@pytest.mark.parametrize("seed", range(4))
def test_any_layout_keeps_its_tree_and_comments_and_settles(seed):
    chance = random.Random(seed)
    for _ in range(60):
        tokens = generate(chance)
        text = "".join(
            chance.choice(GAPS).replace("#", str(n)) + token for n, token in enumerate([*tokens, ""])
        )
        once = formatted(text, "x")
        assert tree(once) == tree(text)
        assert re.findall(r"\bc\d+", once) == re.findall(r"\bc\d+", text)
        assert formatted(once, "x") == once


def test_spaces_do_not_count():
    chance = random.Random(0)
    for _ in range(30):
        tokens = generate(chance)
        assert formatted(" ".join(tokens), "x") == formatted(" \t ".join(tokens), "x")


def test_the_style():
    text = """import a
(* one
   two *)
(A:B) {   // why


  For Each <x> in [1,-2] { Log <x>[0]-1 to <out> . }


        (* three
           four *)
  Store {a:1,
  b:\"\"\"
   text
  \"\"\"}
  into <r>.
  // last

} (C:D Handler<k:a,b>){}"""
    expected = """import a

(* one
   two *)
(A: B) { // why

    for each <x> in [1, -2] {
        Log <x>[0] - 1 to <out>.
    }

    (* three
       four *)
    Store {
        a: 1,
        b: \"\"\"
             text
            \"\"\"
    }
        into <r>.
    // last
}

(C: D Handler<k:a,b>) { }
"""
    assert formatted(text, "x") == expected
    tour = Path(__file__).with_name("tour.aro").read_text()
    assert tree(formatted(tour, "x")) == tree(tour)


@pytest.mark.parametrize("damage", [("1", "1.0"), ("// c", "// d"), ("}", "")])
def test_a_change_of_meaning_is_refused(monkeypatch, damage):
    text = "(A: B) { Log 1 to <x>. } // c"
    monkeypatch.setattr(formatter.Layout, "text", text.replace(*damage))
    with pytest.raises(AroError, match="left as it is"):
        formatted(text, "x")


def test_the_examples_are_formatted(aro):
    aro("fmt", "--check", EXAMPLES)


def test_files_and_folders(aro):
    files = {
        "a/broken.aro": b"(A: B) { Log }",
        "a/latin.aro": b"// \xe9",
        "a/sub/messy.aro": MESSY.encode(),
        "a/tidy.aro": TIDY.encode(),
        "a/windows.aro": b"\xef\xbb\xbf" + f"// c\r\n{MESSY}".encode(),
        "empty.aro": b"",
    }
    for name, content in files.items():
        aro.write(name, content).chmod(0o600)
    assert (
        aro("fmt", "--check", "a/sub", "a/tidy.aro", code=1).stdout == "a/sub/messy.aro: would be formatted\n"
    )
    assert aro.read("a/sub/messy.aro") == MESSY

    result = aro("fmt", "missing.aro", "a", "empty.aro", code=2)
    assert all(part in result.stderr for part in ("missing.aro", "broken.aro:1:", "latin.aro is not UTF-8"))
    files["a/sub/messy.aro"] = TIDY.encode()
    files["a/windows.aro"] = f"// c\n{TIDY}".replace("\n", "\r\n").encode()
    assert {name: (aro.folder / name).read_bytes() for name in files} == files
    assert stat.S_IMODE((aro.folder / "a/windows.aro").stat().st_mode) == 0o600


def test_stdin(aro):
    assert aro("fmt", "-", input=MESSY).stdout == TIDY
    assert aro("fmt", "-", input="(A", code=2).stdout == ""
    assert "is missing" in aro("fmt", code=2).stderr
