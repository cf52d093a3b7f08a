"""What is known of steps, and of the need for them, without a browser."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aro.crawl.queued import request_for, with_steps
from aro.effects import Links
from aro.html.document import Document
from aro.html.partial_lists import load_more_control, scrolls_endlessly
from aro.html.selectors import selector
from aro.placeholders import Placeholders
from aro.render.steps.screenshots import name_for
from aro.secrets import Secrets
from aro.settings import Settings
from aro.steps import Step, StepKind
from tests.support.command import crawler, entry

MISTAKES = [
    ('{ clik: "a" }', "clik", "unknown step `clik`", "Did you mean `click`?"),
    ('{ type: "a", value: "x" }', "type", "unknown step `type`", "Did you mean `fill`?"),
    ('{ click: "a", repaet: true }', "repaet", "`click` has no option `repaet`", "Did you mean `repeat`?"),
    ('{ click: "a[" }', '"a["', "is not a valid selector", ""),
    ('{ wait-for: "//a[" }', '"//a["', "is not valid XPath", ""),
    ('{ click: "a@href" }', '"a@href"', "picks an attribute", ""),
    ('{ fill: "#a" }', "fill", "`fill` needs a `value`", ""),
    ('{ fill: "#a", value: <env: A>, repeat: 2 }', "repeat", "`fill` does not take `repeat`", "`click`"),
    ('{ press: "Enter", click: "a" }', "click", "cannot both", ""),
    ('{ click: "a", repeat: 0 }', "0", "a count above 0", ""),
    ('{ click: "a", pages: true }', "pages", "`pages` needs a crawl", "`repeat: true`"),
    ('{ press: "Entre" }', '"Entre"', 'unknown key "Entre"', 'Did you mean "Enter"?'),
    ('{ scroll: "bottom" }', '"bottom"', 'cannot scroll to "bottom"', '"end"'),
    ("{ optional: true }", "{ optional: true }", "does not say what to do", "`click`"),
    ('"a.more"', '"a.more"', "expected a step", ""),
]


def test_the_checker_points_at_each_mistake(aro):
    lines = [
        f'Request the <p{n}> from "https://a.test/" with {{ steps: [{case[0]}] }}.'
        for n, case in enumerate(MISTAKES)
    ]
    errors = aro.run(entry("\n".join(lines)), code=2).stderr.split("error: ")[1:]
    for (_, marked, message, hint), error in zip(MISTAKES, errors, strict=True):
        first, _, source, carets = error.splitlines()[:4]
        assert source[carets.index("^") : len(carets)] == marked
        assert message in first
        assert hint in error


def test_a_follow_stores_no_password(aro, serve):
    follow = 'Follow the <Page> from "/in" with { steps: [{ fill: "#password", value: "hunter2" }] }.'
    result = aro.crawl(serve({"/": "<p>home"}), script=crawler(follow=follow), code=None)
    assert "cannot hold a password" in result.stderr
    assert "hunter2" not in result.stderr


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text() | st.sampled_from(["sesame", "__secret_SITE_PASSWORD__", "__secret_!"]))
def test_queued_steps_come_back_as_they_were_without_being_stored_in_clear(value):
    secrets = Placeholders.of({"SITE_PASSWORD": "sesame"})
    steps = (Step(StepKind.FILL, "#a", (value,), place="a.aro:1"), Step(StepKind.FILL, "#b", ("sesame",)))
    links = with_steps(Links("Page", []), steps, secrets)
    assert b"sesame" not in links.request

    class Queued:
        url, accept, referrer, request = "https://a.test/", "", None, links.request

    assert request_for(Queued, Settings(), secrets, print)[1].steps == steps


def test_steps_tell_pages_apart_but_their_lines_do_not():
    def identity(value, place):
        step = Step(StepKind.SELECT, "#size", (value,), place=place)
        return with_steps(Links("Page", []), (step,), Placeholders()).identity

    assert identity("L", "a.aro:1") == identity("L", "a.aro:2") != identity("M", "a.aro:1")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(max_size=400))
def test_a_screenshot_has_a_plain_name(path):
    secrets = Secrets()
    secrets.add("sesame1234")
    name = name_for(f"https://a.test/sesame1234/../{path}", "", secrets)
    assert set(name.removesuffix(".png")) <= set("abcdefghijklmnopqrstuvwxyz0123456789-")
    assert "sesame" not in name
    assert len(name) < 150


LIST = f"<ul>{'<li><a href=/book>Book</a></li>' * 10}</ul>"
FEED = "<script>addEventListener('scroll', async () => list.append(await fetch('/next')))</script>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f'{LIST}<button class="btn more">Load more</button>', "button.more"),
        (f'{LIST}<p>10 of 50</p><div class="load-more"><a href="#" id="go">Show 10 more</a></div>', "#go"),
        (f"<button>Cart</button>{LIST}<button>More results (40)</button>", "button:contains('More results')"),
        (
            f"{'<div class=card>Book</div>' * 6}<input type=button value='Mehr laden'>",
            "input[value*='Mehr laden']",
        ),
        (f"""{LIST}<button id='a"b'>Load more'"]</button>""", "button:contains('Load more')"),
        (f'{LIST}<a href="?page=2">Load more</a>', None),
        (f"{LIST}<button hidden>Load more</button><button disabled>Load more</button>", None),
        (f"{LIST}<button>Read more</button><button>Learn more</button><button>More info</button>", None),
        (f"<nav>{LIST}<button>Show more</button></nav>", None),
        (f"{LIST}<button>More</button><button class=filter-more>See more</button>", None),
        (f"{LIST}<button aria-expanded=false>Show more</button>", None),
        (f"<div>{'<p>Words.</p>' * 9}</div><button>Show more</button>", None),
        (f"<ul>{'<li><input type=checkbox>Red</li>' * 9}</ul><button>Show more</button>", None),
        (f"<ul>{'<li>A review <button>Show more</button></li>' * 9}</ul>", None),
        (f"{LIST}<p>Click to load more.</p>", None),
    ],
)
def test_a_load_more_control_is_told_from_others(html, expected):
    root = Document(html).root
    assert load_more_control(root) == expected
    assert not expected or len(selector(expected).nodes(root)) == 1


def test_endless_scrolling_is_told_from_other_uses_of_scrolling():
    assert scrolls_endlessly(Document(f"<div class=infinite-scroll>{LIST}</div>").root)
    assert not scrolls_endlessly(Document(f"<p>No list{FEED}").root)
    assert not scrolls_endlessly(
        Document(f"{LIST}<script>onscroll = () => bar.hidden = !scrollY</script>").root
    )


def test_the_summary_names_the_step_that_a_plain_crawl_lacks(aro, serve):
    pages = {"/": f"{LIST}<button class=more>Load more</button><a href=/feed>Feed</a>", "/feed": LIST + FEED}
    said = aro.crawl(serve(pages | {"/book": f"{LIST}<p>and more"})).stderr
    assert 'add steps: [{ click: "button.more", repeat: true }]): 1\n' in said
    assert 'add steps: [{ scroll: "end" }]): 1\n' in said
