def test_lines_in_a_field(aro):
    page = r"<address>1 Main\nSt<br><br><b>Big</b> City<p>US</address><pre>one\n<i>two</i> more\nthree</pre>"
    fields = '{ address: "address | lines", pre: "pre | lines" }'
    assert aro.value(f'Parse the <result: record> from "{page}" with {fields}.') == {
        "address": ["1 Main St", "Big City", "US"],
        "pre": ["one", "two more", "three"],
    }
