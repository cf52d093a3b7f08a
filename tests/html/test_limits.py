import pytest

from aro.errors import AroError
from aro.html.document import Document
from aro.html.markdown import MarkdownPage


def numbered(pattern, count):
    return "".join(map(pattern.format, range(count)))


# Each would keep the parser busy for many seconds.
HOSTILE = {
    "unclosed blocks": "<div>" * 100_000,
    "many tags at great depth": "<div>" * 5000 + "</p>" * 1_000_000,
    "end tags in attributes": '<div a="</div>">' * 100_000,
    "formatting that is never alike": numbered("<b a={}>", 100_000),
    "attributes merged into the root": numbered("<html a{0} b{0} c{0} d{0}>", 30_000),
    "tag names": numbered("<x{0}></x{0}>", 300_000),
    "formatting reopened in every block": "<p>" + numbered("<b a={}>", 2000) + "<p>x" * 2000,
    # These are refused whatever the clock says.
    "depth that is quick to parse": "<span>" * 11_000,
    "attributes on one tag": "<p " + numbered("a{} ", 20_000) + ">",
    "attributes with brackets in them": "<p " + numbered("""a{0}='<">' b{0}=">'" """, 9000) + ">",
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
    "long prose": "<pre>" + "a word " * 20_000 + "</pre>",
    "long script": "<script>a<b;" + numbered("var a{}; ", 20_000) + "</script>",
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


def test_a_page_after_a_refused_one_is_whole():
    hostile = HOSTILE["unclosed blocks"].encode()
    with pytest.raises(AroError, match="too long to parse"):
        Document(hostile)
    assert hostile == HOSTILE["unclosed blocks"].encode()
    assert len(Document("<p>x" * 5000).root.css("p")) == 5000


def test_markdown_refuses_a_hostile_page():
    with pytest.raises(AroError, match="too long to parse"):
        MarkdownPage("<span>" * 50_000 + "</p>" * 200_000, None)


def test_markdown_reads_a_long_page_in_chunks():
    assert MarkdownPage("<p>é\r\n&#120;</p>" * 20_000, None).markdown == "\n\n".join(["é x"] * 20_000)
