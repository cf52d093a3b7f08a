"""Save eight fields of each product in a shop with Scrapy."""

from collections.abc import Iterator

from crawling import lexbor, turbohtml
from scrapy import Request
from scrapy.http import Response
from scrapy_runner import TunedSpider, UsualSpider, run

PRODUCTS = "article.card h3 a"
LISTINGS = ".pager a"
TEXTS = {
    "title": "h1",
    "price": ".product .price",
    "sku": ".product .sku",
    "brand": ".product .brand",
    "stock": ".product .stock",
    "description": "#description p",
}
IMAGE = ".product img"


def product(response: Response, texts: dict[str, str], image: str) -> dict[str, object]:
    return {"url": response.url, **texts, "price": float(texts["price"].removeprefix("$")), "image": image}


class Usual(UsualSpider):
    def parse(self, response: Response) -> Iterator[Request]:
        yield from response.follow_all(css=PRODUCTS, callback=self.parse_product)
        yield from response.follow_all(css=LISTINGS)

    def parse_product(self, response: Response) -> dict[str, object]:
        texts = {name: response.css(f"{css}::text").get() for name, css in TEXTS.items()}
        return product(response, texts, response.css(IMAGE).attrib["src"])


class Tuned(TunedSpider):
    """It parses and selects with turbohtml, which is faster than Scrapy's lxml."""

    def parse(self, response: Response) -> Iterator[Request]:
        document = turbohtml().parse(response.text, positions=False)
        for css, callback in ((PRODUCTS, self.parse_product), (LISTINGS, self.parse)):
            hrefs = (link.attrs["href"] for link in document.select(css))
            yield from self.follow(response, hrefs, callback=callback)

    def parse_product(self, response: Response) -> dict[str, object]:
        document = turbohtml().parse(response.text, positions=False)
        texts = {name: document.select_one(css).text for name, css in TEXTS.items()}
        return product(response, texts, document.select_one(IMAGE).attrs["src"])


class Lexbor(TunedSpider):
    def parse(self, response: Response) -> Iterator[Request]:
        document = lexbor().LexborHTMLParser(response.body)
        for css, callback in ((PRODUCTS, self.parse_product), (LISTINGS, self.parse)):
            hrefs = (link.attrs["href"] for link in document.css(css))
            yield from self.follow(response, hrefs, callback=callback)

    def parse_product(self, response: Response) -> dict[str, object]:
        document = lexbor().LexborHTMLParser(response.body)
        texts = {name: document.css_first(css).text() for name, css in TEXTS.items()}
        return product(response, texts, document.css_first(IMAGE).attrs["src"])


if __name__ == "__main__":
    run(Usual, Tuned, Lexbor)
