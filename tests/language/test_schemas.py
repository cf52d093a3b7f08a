import json

from tests.language.test_data import assert_refused, results

OPENAPI = """
openapi: 3.0.3
components:
  schemas:
    Book:
      type: object
      required: [title]
      properties:
        title: {type: string, pattern: '^[A-Z]'}
        price: {type: number, nullable: true, minimum: 0, exclusiveMinimum: true}
        seen: {type: string}
        sequel: {nullable: true, allOf: [{$ref: '#/components/schemas/Book'}]}
        shops: {type: array, items: {$ref: '#/components/schemas/Shop'}}
    Shop:
      properties:
        country: {enum: [NO, SE]}
"""


def test_a_value_that_fits_is_kept(aro):
    aro.write("openapi.yaml", OPENAPI)
    book = {"title": "Tides", "price": None, "sequel": None, "shops": [{"country": "NO"}], "extra": 1}
    cases = {
        f"Extract the <r: Book> from {json.dumps(book)}": book,
        """Extract the <r: Book> from '{"title": "T", "price": 0.5}'""": {"title": "T", "price": 0.5},
        'Extract the <_b: Book> from { title: "T", seen: <now> }. Get the <r> from <_b: title>': "T",
        'Extract the <r: Title> from { Title: "Tides" }': "Tides",
    }
    assert results(aro, cases) == cases


def test_an_error_names_the_field(aro):
    aro.write("openapi.yml", OPENAPI)
    cases = {
        "Extract the <r: Book> from {}": "'title' is a required property",
        "Extract the <r: Book> from { title: null }": "`title` does not fit the schema Book: null is not",
        'Extract the <r: Book> from { title: "T", price: 0 }': "`price`",
        'Extract the <r: Book> from { title: "T", shops: [{ country: "X" }] }': "`shops[0].country`",
        'Extract the <r: Book> from { title: "T", sequel: { title: "t" } }': "`sequel.title`",
        "Extract the <r: Bok> from {} default 1": "no schema `Bok`",
    }
    assert_refused(aro, cases)


def test_a_reference_never_leaves_the_file(aro, serve):
    site, local = serve({"/a.json": "{}"}), aro.write("a.json", "{}")
    schemas = {"Far": {"$ref": f"{site.url}/a.json"}, "Near": {"$ref": local.as_uri()}}
    aro.write("openapi.json", json.dumps({"openapi": "3.1.0", "components": {"schemas": schemas}}))
    assert_refused(aro, {f"Extract the <r: {name}> from 1": "cannot follow `$ref`" for name in schemas})
    assert not site.requests


def test_the_file_is_read_only_when_needed(aro):
    aro.write("openapi.yaml", "a: [")
    assert aro.value("Extract the <result: a> from { a: 1 }.") == 1
    assert_refused(aro, {"Extract the <r: Book> from {}": "openapi.yaml"})
