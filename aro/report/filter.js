const filter = document.querySelector(".filter");
if (filter) {
  const [input, output] = filter.children;
  const cut = document.querySelector(".cut") ? ", among the URLs that are listed" : "";
  const groups = [...document.querySelectorAll(".group")].map(group => {
    const reason = group.querySelector(".reason").textContent;
    const text = row => [reason, ...[...row.children].map(part => part.textContent)].join(" ").toLowerCase();
    return { group, open: group.open, rows: [...group.querySelectorAll("li")].map(row => [row, text(row)]) };
  });
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().match(/\S+/g) ?? [];
    let total = 0;
    for (const { group, open, rows } of groups) {
      let found = 0;
      for (const [row, text] of rows) {
        row.hidden = !words.every(word => text.includes(word));
        found += !row.hidden;
      }
      group.hidden = !found;
      group.open = words.length ? found > 0 : open;
      total += found;
    }
    output.value = words.length ? `${total.toLocaleString("en")} found${cut}` : "";
  });
  filter.hidden = false;
}
