import pytest


@pytest.fixture
def fields(visit):
    page = visit("/login")
    given = {field.attributes["name"]: field.attributes.get("value") for field in page.css("form [name]")}
    return given | {name: page.css_first(f"#demo-{name}").text() for name in ("user", "password")}


@pytest.mark.parametrize("path", ["/members/", "/members/offers.html", "/members/orders.html"])
def test_logging_in_opens_the_members_pages(client, fields, path):
    assert client.get(path).headers["Location"] == "/login"
    response = client.post("/login", data=fields)
    assert (response.status_code, response.headers["Location"]) == (303, "/members/")
    assert client.get(path).status_code == 200


@pytest.mark.parametrize(("field", "status"), [("user", 401), ("password", 401), ("token", 403)])
def test_a_wrong_field_is_refused(client, fields, field, status):
    assert client.post("/login", data=fields | {field: "wrong"}).status_code == status
    assert not client.cookies


def test_the_club_takes_the_token_that_its_login_gives(client):
    assert client.get("/api/club").status_code == 401
    assert client.post("/api/token", json={"user": "reader", "password": "wrong"}).status_code == 401
    assert client.post("/api/token", content="[").status_code == 401
    token = client.post("/api/token", json={"user": "reader", "password": "practice"}).json()["token"]
    assert not client.cookies
    client.headers["Authorization"] = f"Bearer {token}"
    latest = client.get("/api/club").json()
    earlier = [client.get("/api/club", params={"month": month}).json() for month in latest["months"]]
    assert len({book["id"] for answer in [latest, *earlier] for book in answer["books"]}) == 12
    assert client.get("/api/club?month=Never").status_code == 404
