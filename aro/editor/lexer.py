"""A Pygments lexer. Unlike the parser it reads any text, so the server uses it for half-written scripts."""

from pygments.lexer import RegexLexer, bygroups, default, include
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

CONTROL = ("for", "parallel", "match", "case", "otherwise", "while", "break", "publish")
_KEYWORDS = """
    each from against to into via with on at by as matching where default when ascending descending
    recursively the an a and or not is in contains matches
"""
KEYWORDS = _KEYWORDS.split()
_NAME = r"[^\W\d]\w*(?:-\w+)*"
_QUALIFIER = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\w+*?.,|-]*(?:[ ]*\|[ ]*[\w+-]*)*(?:<[\w ,<]*>+(?=>))?)"""


def _words(*words: str) -> str:
    return rf"(?i:{'|'.join(words)})(?![\w-])"


class AroLexer(RegexLexer):
    name = "ARO"
    aliases = ("aro",)
    filenames = ("*.aro",)

    tokens = {  # noqa: RUF012 (Pygments reads this attribute)
        "root": [
            (
                r"""(?:^|(?<=\})|(?<=\*\)))([^\S\n]*)(\()(?![*"'])([^:(){}<>]+)(:)""",
                bygroups(Whitespace, Punctuation, Name.Class, Punctuation),
                "header",
            ),
            (
                r"^([^\S\n]*)((?i:import))([ \t]+)(\S+)",
                bygroups(Whitespace, Keyword, Whitespace, Name.Namespace),
            ),
            include("code"),
        ],
        "header": [
            (r"\)|(?=\{)", Punctuation, "#pop"),
            include("blank"),
            (r"(?i:takes)(?=\s*<)", Keyword, ("#pop", "takes")),
            (r"<[^<>(){}]*>", Name.Attribute),
            (r"[^\s(){}<]+", Name.Decorator),
            (r".", Text),
        ],
        "takes": [(r"\)|(?=\{)", Punctuation, "#pop"), include("code")],
        "blank": [
            (r"\n|[^\S\n]+|[\ufeff\u200b]+", Whitespace),
            (r"//.*", Comment.Single),
            (r"\(\*[\s\S]*?(?:\*\)|\Z)", Comment.Multiline),
        ],
        "code": [
            include("blank"),
            (
                rf"(<(?:[ ]*(?={_NAME}[ ]*[>:]))?)({_NAME})(?:([ ]*:[ ]*)({_QUALIFIER}))?([ ]*>)?",
                bygroups(Punctuation, Name.Variable, Punctuation, Name.Property, Punctuation),
            ),
            (rf"{_NAME}(?=[ ]*:)", Name.Tag),
            (r"When(?![\w-])", Name.Function),
            (_words(*CONTROL, *KEYWORDS), Keyword, "value"),
            (_words("true", "false", "null", "nil", "none", "exists"), Keyword.Constant),
            (
                rf"(?<![Aa]s )(?:[A-Z]\w*\.(?=\w))?(?=[A-Z]){_NAME}(?:(?<=\bApplication)\.)?",
                Name.Function,
                "value",
            ),
            (_NAME, Name),
            (r"\.(?=[a-z_])" + _NAME, Name.Attribute),
            (r'"""(?:[^\\]|\\[\s\S])*?(?:"""|\\?\Z)', String.Heredoc),
            (r'"', String.Double, "string"),
            (r"'(?:\\'|[^'\n])*'?", String.Single),
            (r"0[xX][\da-fA-F_]+|0[bB][01_]+|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d+)?", Number),
            (r"\|>|[<>=!]=|\+\+|[-+*/%<>=]", Operator, "value"),
            (r"[(\[,:]", Punctuation, "value"),
            (r"[)\]{}.]", Punctuation),
            (r".", Text),
        ],
        # Where a value is due, a slash opens a regular expression.
        "value": [
            (r"[^\S\n]+", Whitespace),
            (
                r"(\s*)(/(?:\\.|\[(?:\\.|[^\[\]\\\n])*+\]|[^/\\\n])++/[a-z]*)",
                bygroups(Whitespace, String.Regex),
                "#pop",
            ),
            default("#pop"),
        ],
        "string": [
            (r'"|$', String.Double, "#pop"),
            (r"\\u\{\w*\}|\\.?", String.Escape),
            (r"\$\{", String.Interpol, "interpolation"),
            (r'[^"\\$\n]+|\$', String.Double),
        ],
        "interpolation": [
            (r'\}|(?=")|$', String.Interpol, "#pop"),
            (r"\{", String.Interpol, "#push"),
            include("code"),
        ],
    }
