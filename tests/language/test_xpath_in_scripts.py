from tests.support.server import Reply

PAGE = """<ul><li><a href=/shops.xml>One</a> <b>Price:</b> 12<li><a href=/none>Two</a> <b>Price:</b> 7</ul>
<h2>Rates</h2><table><tr><th>Day<tr><td>Mon</table><form id=f><input name=q value=v></form>"""
SHOPS = "<s><link>u</link><phone/><city>Rome</city><n><![CDATA[a & b]]></n></s>"
SCRIPT = """
(Start: Crawler takes <url>) { Crawl the <Index> from <url>. }
(List: Index Handler) {
    Parse the <rows: records> from the <response> with {
        each: "//li",
        fields: { name: "a", link: "./a/@href", price: "b + #text | number", all: ["./a | ./b | uppercase"] }
    }.
    Parse the <lines: records> from the <response> with {
        each: "li > #text", fields: { line: ":scope" }
    }.
    Store { lines: <lines> } into the <found-repository>.
    Parse the <rates: table> from the <response> with "//h2[.='Rates']/following::table".
    Parse the <search: form> from the <response> with "//form[@id='f']".
    Parse the <outline: tree> from the <response> with { tags: ["//h2", "//h2/text()"] }.
    Parse the <none: select> from the <response> with "//table/tr | //h9".
    Store { rows: <rows>, rates: <rates>, form: <search: fields>, outline: <outline> }
        into the <found-repository>.
    Visit the <Label> from the <response> with "(//b)[1]/text()".
    Follow the <Shops> from the <response> with { select: "//a[.='One']", accept: "application/xml" }.
}
(Show: Label Handler) { Store { label: <element: text> } into the <found-repository>. }
(Save: Shops Handler) {
    Parse the <shop: record> from the <response> with { link: "link", phone: "phone", n: "//n" }.
    Extract the <text> from the <response: body>.
    Parse the <links: select> from the <text> with "link".
    Store { shop: <shop>, links: <links> } into the <found-repository>.
}
"""


def test_xpath_and_xml_work_wherever_a_selector_goes(aro, serve):
    site = serve({"/": PAGE, "/shops.xml": Reply(SHOPS, headers={"Content-Type": "application/xml"})})
    done = aro.run(SCRIPT, "--url", site.url, "-o", "out.jsonl")
    lines, listing, label, shops = aro.records()
    assert lines == {"lines": [{"line": "12"}, {"line": "7"}]}
    assert listing == {
        "rows": [
            {"name": "One", "link": "/shops.xml", "price": 12, "all": ["ONE", "PRICE:"]},
            {"name": "Two", "link": "/none", "price": 7, "all": ["TWO", "PRICE:"]},
        ],
        "rates": [{"Day": "Mon"}],
        "form": {"q": "v"},
        "outline": [{"name": "h2", "attributes": {}, "children": [{"name": "#text", "text": "Rates"}]}],
    }
    assert label == {"label": "Price:"}
    assert shops == {"shop": {"link": "u", "phone": "", "n": "a & b"}, "links": ["u"]}
    assert 'Did you mean "//table/*/tr | //h9"?' in done.stderr
