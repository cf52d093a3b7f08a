import json

from aro.html.document import Document
from aro.html.selectors import selector
from tests.render.test_browser import in_chromium
from tests.support.generated import Generator

SEARCH = """([html, searches]) => {
    document.open(); document.write(html); document.close();
    const all = [...document.querySelectorAll("*")];
    return JSON.stringify(searches.map(([css, row]) =>
        [...(row === null ? document : all[row]).querySelectorAll(css)].map(found => all.indexOf(found))));
}"""


@in_chromium
def test_selectors_agree_with_chromium():
    from playwright.sync_api import sync_playwright

    from aro.render.chromium import installed

    differences, found = [], 0
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=installed()).new_page()
        for seed in range(20):
            generator = Generator(seed)
            html = "<!doctype html>" + generator.page(controls=True)
            root = Document(html).root
            nodes = root.css("*")
            places = {node.mem_id: place for place, node in enumerate(nodes)}
            rows = (None, None, 2, generator.random.randrange(len(nodes)))
            searches = [(generator.css(), generator.pick(*rows)) for _ in range(150)]
            searches += [(css, None) for css in (":checked", ":disabled", ":enabled")]
            answers = json.loads(tab.evaluate(SEARCH, [html, searches]))
            for (css, row), expected in zip(searches, answers, strict=True):
                got = [
                    places[node.mem_id] for node in selector(css).nodes(root if row is None else nodes[row])
                ]
                found += bool(expected)
                if got != expected:
                    differences.append(
                        (css, seed, [nodes[place].html[:50] for place in {*got} ^ {*expected}][:2])
                    )
    assert not differences, sorted(differences, key=lambda each: len(each[0]))[:12]
    assert found > 500
