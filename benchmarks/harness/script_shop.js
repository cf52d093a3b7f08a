const each = (items, draw) => items.map(draw).join("");
const upTo = count => [...Array(count).keys()];

const menu = `<ul class="menu">${each(upTo(60), n => `<li><a href="/aisle-${n}.html">Aisle ${n}</a></li>`)}</ul>`;

const card = n => `<article class="card">
  <a href="product-${n}.html"><img src="/images/${n}.jpg" alt=""></a>
  <h3><a href="product-${n}.html">Product ${n}</a></h3></article>`;

const listing = data => `<h1>Products</h1>${each(data.products, card)}
  <div class="pager">${each(upTo(data.listings), n => `<a href="listing-${n}.html">${n + 1}</a> `)}</div>`;

const product = data => `<div class="product"><img src="/images/${data.number}.jpg" alt=""><h1>${data.title}</h1>
  <p class="price">$${(data.cents / 100).toFixed(2)}</p>
  <p class="stock">${data.stock} in stock</p>
  <table><tr><th>Code</th><td class="sku">SKU-${String(data.number).padStart(6, "0")}</td></tr>
  <tr><th>Brand</th><td class="brand">${data.brand} &amp; Co</td></tr></table></div>
  <section id="description"><h2>Description</h2><p>${data.description}.</p></section>
  <ul>${each(data.reviews, review => `<li><h4>${review.title}</h4><p>${review.text}.</p></li>`)}</ul>
  <aside>${each(data.related, card)}</aside>`;

fetch(`/api${location.pathname.replace(".html", ".json")}`)
  .then(answer => answer.json())
  .then(data => {
    const main = data.products ? listing(data) : product(data);
    document.querySelector("#app").innerHTML = `<header>${menu}</header><main>${main}</main><footer>${menu}</footer>`;
  });
