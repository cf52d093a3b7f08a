import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from aro.practice import respond


@pytest.fixture
def client():
    with httpx.Client(transport=httpx.MockTransport(respond), base_url="https://practice.test") as client:
        yield client


@pytest.fixture
def visit(client):
    return lambda url: LexborHTMLParser(client.get(url).raise_for_status().text)
