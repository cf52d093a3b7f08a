import json
import random
import re
from pathlib import Path

from pygments.token import Error, Name, String, Text

from aro.actions import built_in
from aro.editor.completion import complete
from aro.editor.cursor import Cursor
from aro.editor.lexer import CONTROL, KEYWORDS, AroLexer
from aro.editor.project import Project
from tests.support.command import EXAMPLES, ROOT

TOUR = (ROOT / "tests/syntax/tour.aro").read_text()


def test_the_lexer_knows_all_the_syntax():
    for text in [TOUR, *(file.read_text() for file in EXAMPLES.glob("*.aro"))]:
        assert {word for kind, word in AroLexer().get_tokens(text) if kind in (Error, Text)} <= {""}
    tokens = list(AroLexer().get_tokens(TOUR))
    assert [word for kind, word in tokens if kind is String.Regex] == ["/^a[^/]+/i"]
    assert {(Name.Class, "What's in it"), (Name.Function, "Application.Twice")} <= set(tokens)


def test_both_highlighters_have_the_keywords_of_the_grammar():
    rules = (ROOT / "grammar/aro.lark").read_text()
    keywords = set(re.findall(r'"(\w+)"i', rules)) - {
        "import",
        "true",
        "false",
        "null",
        "nil",
        "none",
        "exists",
    }
    assert keywords <= {*CONTROL, *KEYWORDS}
    textmate = json.loads((ROOT / "grammar/aro.tmLanguage.json").read_text())
    patterns = [
        rule["match"]
        for rule in textmate["repository"]["code"]["patterns"]
        if rule.get("name", "").startswith("keyword")
    ]
    assert all(re.fullmatch("|".join(patterns), word) for word in keywords)


def test_any_place_in_any_text_has_an_answer():
    chance, registry, file = random.Random(0), built_in(), Path("untitled")
    lexemes = re.findall(r"\w+|\s+|.", TOUR)
    for _ in range(150):
        cut = chance.randrange(len(lexemes))
        before = "".join(lexemes[:cut] + chance.choices(lexemes, k=chance.randrange(4)))
        text = before + "".join(lexemes[cut + chance.randrange(60) :])
        assert "".join(word for _, _, word in AroLexer().get_tokens_unprocessed(text)) == text
        for offset in range(max(0, len(before) - 4), len(before) + 1):
            cursor = Cursor(Project(file, {file: text}, [], registry), offset)
            assert 0 <= complete(cursor)[0] <= offset
            assert all(span.text for span in cursor.definitions())
            cursor.subject()


def test_completion_and_hover_know_when_blocks_and_add():
    start = "(A: B) {\nCreate the <xs> with [].\nwhen <xs> is empty { Create the <o> with { [1]: 2 }. }"

    def cursor(ending):
        file, text = Path("untitled"), start + ending
        return Cursor(Project(file, {file: text}, [], built_in()), len(text))

    for ending, wanted in {
        "\n": {"when", "otherwise", "Add"},
        " otherwise ": {"when"},
        " otherwise when <": {"xs"},
        "\nAdd <": {"o"},
        "\nAdd <o> to the <": {"xs"},
        "\nMap the <m> from <xs> ": {"to", "where"},
        "\nMap the <m> from <xs> to <": {"item"},
        "\nCompute the <r: ": {"range", "entries", "floor"},
    }.items():
        assert wanted <= {choice.label for choice in complete(cursor(ending))[1]}, ending
    assert cursor("\nAdd").subject()[0].name == "Add"
    assert cursor("\nCompute the <r: entries").subject()[0].name == "entries"
