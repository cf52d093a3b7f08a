import pytest


def test_link_headers_lead_through_every_book(client):
    responses = [client.get("/api/books?per_page=25")]
    while link := responses[-1].links.get("next"):
        responses.append(client.get(link["url"]))
    assert len(responses) == 3
    assert [book["id"] for response in responses for book in response.json()] == list(range(1, 61))


def test_a_page_past_the_end_is_empty(client):
    assert client.get("/api/books?page=6").json() == []


def test_addresses_follow_the_origin_of_the_request(client):
    response = client.get("http://127.0.0.1:8000/api/books")
    assert response.links["next"]["url"] == "http://127.0.0.1:8000/api/books?page=2"
    assert response.json()[0]["url"] == "http://127.0.0.1:8000/books/the-salt-road/"


def test_search_names_its_next_page(client):
    answers = [client.post("/api/search", json={"tag": "sea", "page": page}).json() for page in (1, 2, 3)]
    assert [(len(answer["results"]), answer["next_page"]) for answer in answers] == [
        (5, 2),
        (5, 3),
        (2, None),
    ]
    assert all("sea" in book["tags"] for answer in answers for book in answer["results"])


@pytest.mark.parametrize("query", ["page=0", "page=two", "per_page=-1", "per_page="])
def test_bad_paging_is_refused(client, query):
    assert client.get(f"/api/books?{query}").status_code == 400


@pytest.mark.parametrize("body", [b"", b"\xff", b"[]", b"{}", b'{"tag": 1}', b'{"tag": "sea", "page": true}'])
def test_a_bad_search_is_refused(client, body):
    response = client.post("/api/search", content=body)
    assert response.status_code == 400
    assert response.json()["error"]
