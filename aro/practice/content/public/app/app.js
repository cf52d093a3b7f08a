import { card, element } from "/app/shelf.js";

const books = await (await fetch("/api/books")).json();
document.querySelector("#app").append(
  element("p", { className: "back" }, element("a", { href: "/" }, "← Practice Books")),
  element("h1", {}, "The shop window"),
  element("div", { className: "shelf" }, ...books.map(card)),
);
