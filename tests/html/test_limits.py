import pytest

from aro.errors import AroError
from aro.html.document import Document


def numbered(pattern, count):
    return "".join(map(pattern.format, range(count)))


# Each is small enough that a guard that let it through would fail the test rather than hang it.
HOSTILE = {
    "unclosed blocks": "<div>" * 11_000,
    "bogus end tags": "<div></x>" * 11_000,
    "end tags in comments": "<div><!--</div>-->" * 11_000,
    "end tags in attributes": '<div a="</div>">' * 11_000,
    "end tags that a block stops": "<span><div></span>" * 11_000,
    "forms": "<form><div></form>" * 11_000,
    "self-closing HTML": "<div/>" * 11_000,
    "cells outside a table": "<td><div>" * 11_000,
    "options outside a select": "<option><span>" * 11_000,
    "void tags in SVG": "<svg><style>" + "<input></x>" * 11_000,
    "many tags at great depth": "<div>" * 5000 + "</p>" * 40_000,
    "formatting reopened in every block": "<p>" + numbered("<b a={}>", 700) + "<p>x" * 700,
    "formatting that seems closed in an attribute": numbered("<p><b a={} t='</b>'></p>", 1000),
    "formatting whose end tag is another's": numbered("<p><b a={}><b></b></p>", 1000),
    "attributes on one tag": "<p " + numbered("a{} ", 20_000) + ">",
    "attributes merged into the root": numbered("<html a{0} b{0} c{0} d{0}>", 3000),
    "blocks in a comment that is none": "<textarea><!--</textarea>" + "<div>" * 11_000 + "-->",
    "blocks in a script that is none": "<svg><script>" + "<div>" * 11_000 + "</script></svg>",
    "attribute names on a long page": "<p "
    + numbered("a{0} b{0} c{0} d{0}><br ", 3000)
    + ">"
    + "x" * 500_000,
    "attributes behind brackets": "<p " + numbered("a{}='<' ", 9000) * 8 + ">",
    "tag names": numbered("<x{0}></x{0}>", 11_000),
}
ORDINARY = {
    "deep": "<section>" * 3000,
    "paragraphs": "<p><font size=2>x" * 11_000,
    "items": "<ul>" + "<li><a href=x>x" * 11_000,
    "terms": "<dl>" + "<dt>a<dd>b" * 11_000,
    "cells": "<table>" + numbered("<tr><td><font color={}>a<td>b", 11_000),
    "options": "<select>" + "<option selected>a" * 11_000,
    "icons": numbered('<p><i class="icon-{}"></i>', 3000),
    "drawing": "<svg>" + "<path d='x'/>" * 11_000,
    "after an unclosed drawing": "<svg><p>" + "<input>" * 11_000,
    "markup in a script": "<script>" + "'<div>'+" * 11_000 + "</script>",
}


@pytest.mark.parametrize("shape", HOSTILE)
def test_hostile_pages_are_refused(shape):
    with pytest.raises(AroError, match="too long to parse"):
        Document(HOSTILE[shape])


@pytest.mark.parametrize("shape", ORDINARY)
def test_big_and_sloppy_pages_are_read(shape):
    assert Document(ORDINARY[shape] + "<title>end</title>").root.css_first("title")


def test_scripts_that_never_end_are_searched_once():
    assert len(Document("<script>" * 200_000).root.css("script")) == 1
