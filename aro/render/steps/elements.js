// Finds and handles elements for steps. Selectors are matched in Python, against `markup`.
() => {
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const RAW = /^(script|style|xmp|iframe|noembed|noframes)$/;
  const NOT_TYPED = /^(checkbox|radio|file|button|submit|reset|image|hidden)$/;
  const PICKED = /^(date|time|datetime-local|month|week|range|color)$/;
  const FIELDS = "input:not([type=hidden]), textarea, [contenteditable]";
  let numbered = [], chosen, stopWatching, masked = [], lastMarkup;
  const secretFields = new WeakSet();

  // A form's fields hide its own properties of the same name.
  const own = (type, name) => {
    const { get } = Object.getOwnPropertyDescriptor(type.prototype, name);
    return (node) => get.call(node);
  };
  const childNodes = own(Node, "childNodes"), attributes = own(Element, "attributes");
  const tagOf = own(Element, "localName"), actionOf = own(HTMLFormElement, "action");

  const isSlot = (node) => node instanceof HTMLSlotElement && node.getRootNode() instanceof ShadowRoot;
  const children = (node) =>
    [...childNodes(node.shadowRoot ?? node)].flatMap((child) =>
      isSlot(child) ? child.assignedNodes({ flatten: true }) : child);
  function* descendants(node) {
    for (const pending = [node]; pending.length; ) {
      yield (node = pending.pop());
      for (const child of children(node).reverse()) pending.push(child);
    }
  }

  const escape = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
  const serialize = (node, extra = () => "") => {
    if (node instanceof Text) return RAW.test(node.parentNode?.localName) ? node.data : escape(node.data);
    if (!(node instanceof Element) || tagOf(node) == "noscript") return "";
    const tag = tagOf(node);
    const written = [...attributes(node)].map(({ name, value }) => ` ${name}="${escape(value)}"`);
    const start = `<${tag}${extra(node)}${written.join("")}>`;
    if (VOID.test(tag)) return start;
    return `${start}${children(node).map((child) => serialize(child, extra)).join("")}</${tag}>`;
  };

  const isVisible = (element) =>
    element.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(element).display == "contents" && [...element.children].some(isVisible));
  const isDisabled = (element) =>
    element.matches(":disabled") ||
    !!element.closest("button:disabled, [aria-disabled=true], [inert]") ||
    [element, element.parentElement].some((each) => each?.matches(".disabled, .is-disabled, a[disabled]"));
  // A label or a wrapper stands for its field.
  const within = (element, css) =>
    element.control ?? [...descendants(element)].find((node) => node.matches?.(css)) ?? element;
  const label = (option) => option.label.trim().replace(/\s+/g, " ");
  const optionFor = (select, wanted) => {
    const options = [...select.options].filter((option) => !option.disabled);
    return options.find((option) => option.value == wanted) ?? options.find((each) => label(each) == wanted.trim());
  };
  const announce = (element, ...types) =>
    types.forEach((type) => element.dispatchEvent(new Event(type, { bubbles: true, composed: true })));
  const focused = () => {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  };

  const usable = (element) => (!isVisible(element) ? "hidden" : isDisabled(element) ? "disabled" : null);
  // Each gives the element to act on, and what keeps a step from doing so.
  const candidates = {
    "wait-for": (element) => [element, null],
    scroll: (element) => [element, isVisible(element) ? null : "hidden"],
    click(element) {
      if (!isVisible(element)) element = [...(element.labels ?? [])].find(isVisible) ?? element;
      return [element, usable(element)];
    },
    fill(element) {
      const field = within(element, FIELDS);
      const isInput = field.matches("input, textarea") && !NOT_TYPED.test(field.type);
      if (!isInput && !field.isContentEditable) return [field, "not a text field"];
      return [field, usable(field) ?? (field.readOnly ? "read-only" : null)];
    },
    // A styled drop-down often hides the real one, so that need not be visible.
    select(element, values) {
      const select = within(element, "select");
      if (!select.matches("select")) return [select, "not a <select>"];
      if (values.length > 1 && !select.multiple) return [select, "a <select> that takes one value"];
      const lacksOption = values.some((value) => !optionFor(select, value));
      return [select, isDisabled(select) ? "disabled" : lacksOption ? "no option" : null];
    },
  };

  return {
    children, descendants, serialize, isVisible,
    chosen: () => chosen,

    // Null if it is as it was.
    markup(attribute) {
      if (document.readyState == "loading" || !document.documentElement) return "";
      numbered = [];
      const number = (element) => ` ${attribute}="${numbered.push(element) - 1}"`;
      const doctype = document.compatMode == "CSS1Compat" ? "<!doctype html>" : "";
      const markup = doctype + serialize(document.documentElement, number).toWellFormed();
      return markup == lastMarkup ? null : (lastMarkup = markup);
    },

    // Chooses the first element that the step can act on, or else says what is wrong with the first.
    choose({ numbers, kind, values }) {
      let first;
      for (const element of numbers.map((number) => numbered[number]).filter((each) => each?.isConnected)) {
        const [candidate, obstacle] = candidates[kind](element, values);
        if (!obstacle) return void (chosen = candidate);
        first ??= { obstacle, options: [...(candidate.options ?? [])].map(label) };
      }
      return first ?? { obstacle: "gone", options: [] };
    },

    // Where the mouse can reach the element. Null if it is covered or has no size.
    aim() {
      const link = chosen.closest("a[target], area[target]") ?? chosen.form;
      if (link?.getAttribute("target") == "_blank") link.setAttribute("target", "_self");
      chosen.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
      const box = [...chosen.getClientRects()].find((each) => each.width && each.height);
      const [x, y] = box ? [box.x + box.width / 2, box.y + box.height / 2] : [-1, -1];
      const root = chosen.getRootNode(), hit = root.elementFromPoint?.(x, y);
      if (!hit || !(hit == root.host || [...descendants(chosen)].includes(hit))) return null;
      // The page may move under the mouse, and a click must not land on something else.
      let missed = false;
      const watch = (event) => {
        if (!(missed = !event.composedPath().includes(chosen))) return stopWatching();
        event.preventDefault();
        event.stopImmediatePropagation();
      };
      addEventListener("click", watch, true);
      stopWatching = () => (removeEventListener("click", watch, true), missed);
      return [x, y];
    },
    missed: () => stopWatching() && chosen.isConnected,
    click() {
      chosen.focus?.();
      const how = { bubbles: true, cancelable: true, composed: true, pointerType: "mouse", isPrimary: true };
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
        chosen.dispatchEvent(new PointerEvent(type, how));
    },

    field: () => ({
      isPassword: chosen.type == "password" || /password/.test(chosen.autocomplete ?? ""),
      isPicked: PICKED.test(chosen.type),
      action: chosen.form ? actionOf(chosen.form) : "",
    }),
    noteSecret: () => void secretFields.add(chosen),
    selectText() {
      chosen.focus();
      chosen.select ? chosen.select() : getSelection().selectAllChildren(chosen);
      return focused() == chosen || (chosen.isContentEditable && focused()?.contains(chosen));
    },
    typed(isLast) {
      for (const type of ["keydown", "keyup"]) chosen.dispatchEvent(new KeyboardEvent(type, { bubbles: true, composed: true }));
      if (isLast) announce(chosen, "change"); // otherwise the next step causes it
    },
    setValue(value) {
      chosen.focus();
      chosen.value = value;
      announce(chosen, "input", "change");
      return chosen.value == value.toLowerCase() || chosen.value == value;
    },
    select(values) {
      const wanted = values.map((value) => optionFor(chosen, value));
      chosen.focus();
      if (chosen.multiple) for (const option of chosen.options) option.selected = wanted.includes(option);
      else wanted[0].selected = true;
      announce(chosen, "input", "change");
    },

    // A lazy image that is off the screen would be missing from a screenshot of the whole page.
    async loadImages() {
      const images = [...descendants(document.documentElement)].filter((node) => node instanceof HTMLImageElement);
      const lazy = images.filter((image) => image.loading == "lazy" && isVisible(image));
      for (const image of lazy) image.loading = "eager";
      await Promise.allSettled(images.filter((image) => image.loading != "lazy").map((image) => image.decode()));
      for (const image of lazy) image.loading = "lazy";
    },
    // The texts that a screenshot could show. `mask` takes positions in this list.
    texts() {
      const read = (node) => (node instanceof Text ? node.data : node.matches?.("input, textarea") && node.value);
      numbered = [...descendants(document.documentElement)].filter((node) => read(node)?.trim?.());
      return numbered.map((node) => read(node).toWellFormed());
    },
    mask(numbers) {
      const holder = (node) => (node instanceof Text ? node.parentElement ?? node.parentNode.host : node);
      const telling = numbers.map((number) => holder(numbered[number])).filter(Boolean);
      // A field may have reformatted its secret.
      const elements = new Set([...telling, ...numbered.map(holder).filter((each) => secretFields.has(each))]);
      masked = [...elements].map((element) => [element, element.getAttribute("style")]);
      for (const element of elements) element.style?.setProperty("-webkit-text-security", "disc", "important");
    },
    unmask() {
      for (const [element, style] of masked)
        style === null ? element.removeAttribute("style") : (element.style.cssText = style);
    },
  };
}
