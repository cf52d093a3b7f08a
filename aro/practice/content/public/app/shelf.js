export function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

export function card(book) {
  const cover = book.cover
    ? element("img", { className: "cover", src: book.cover, alt: `Cover of ${book.title}` })
    : element("div", { className: "no-cover" }, "No cover yet");
  const price = book.price === null
    ? element("p", { className: "no-price" }, "Price on request")
    : element("p", { className: "price" }, `$${book.price.toFixed(2)}`);
  const title = element("h2", { className: "title" }, book.title);
  return element("article", { className: "book" }, element("a", { href: book.url }, cover, title), price);
}

export async function catalogue(page) {
  const answer = await fetch(`/api/books?page=${page}`);
  const books = await answer.json();
  return { cards: books.map(card), isLast: !answer.headers.get("Link").includes('rel="next"') };
}
