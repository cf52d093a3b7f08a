from tests.support.command import EXAMPLES, entry


def test_each_statement_is_shown_with_its_value(aro):
    result = aro(
        "run", EXAMPLES / "books.aro", "--url", "https://practice.test/books/", "--max-pages", 2, "--trace"
    )
    lines = [" ".join(line.split()) for line in result.stderr.splitlines()]
    assert lines[:3] == [
        "(Bookshop)",
        "4 Crawl the <Listing> from <url>.",
        "(Turn pages) on https://practice.test/books/",
    ]
    assert "→ 12 links, such as https://practice.test/books/the-salt-road/" in lines[3]
    assert '→ { title: "The Salt Road", price: 12.5,' in lines[6]
    assert max(map(len, lines)) < 200
    assert result.stdout == ""


def test_secrets_and_what_is_made_of_them_are_hidden(aro):
    script = entry("""
        Extract the <word> from the <env: WORD>.
        Compute the <coded: base64-encode> from "me:${word}".
        for each <item> in [<coded>] { Create the <copy> with <item>. }
        Store { pin: 991177, password: "hunter-4" } into the <login-repository>.
        Create the <password> with "hunter-1".
        Create the <login> with { user: "me", token: "hunter-2" }.
        Extract the <given> from the <parameter: api-key>.
        Request the <page> from "https://practice.test/" with { headers: { x-auth: <coded> } }.
        Read the <owners> from "keys.json".
        Log 1 to the <console> when false.
        Compute the <open> from 6 * 7.
    """)
    aro.write("keys.json", '{"hunter-3": 1}')
    said = aro.run(script, "--trace", "--api-key", "hunter-3", env={"WORD": "zq"}).stderr
    for secret in ("hunter", "zq", "bWU6", "991177"):
        assert secret not in said
    for shown in ("response 200 from https://practice.test/", "→ skipped", "→ 42", 'user: "me"'):
        assert shown in said
