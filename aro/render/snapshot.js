// The document as HTML, with each open shadow root in its host's place and each slot filled.
(limit) => {
  const inert = document.implementation.createHTMLDocument(""); // in which a copy loads and runs nothing
  const isData = (node) => ["script", "template", "meta", "link"].includes(node.localName) && !node.assignedSlot;
  const shownIn = (node) =>
    node.shadowRoot ? [...node.shadowRoot.childNodes, ...[...node.children].filter(isData)] : node.childNodes;

  const flattened = (root) => {
    const top = inert.importNode(root, false);
    for (const pending = [[root, top]]; pending.length; ) {
      const [node, copy] = pending.pop();
      for (const child of shownIn(node)) {
        const isSlot = child instanceof HTMLSlotElement && child.getRootNode() != document;
        for (const shown of isSlot ? child.assignedNodes({ flatten: true }) : [child])
          if (shown.localName != "noscript")
            pending.push([shown, copy.appendChild(inert.importNode(shown, shown.localName == "template"))]);
      }
    }
    return top;
  };

  let root = document.documentElement;
  if ([].some.call(document.querySelectorAll("*"), (element) => element.shadowRoot)) root = flattened(root);
  else if (document.querySelector("noscript")) {
    root = inert.importNode(root, true);
    root.querySelectorAll("noscript").forEach((element) => element.remove());
  }
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return [(doctype + (root?.outerHTML ?? "")).slice(0, limit + 1).toWellFormed(), location.hash];
}
