// Scrolls, tells whether a page has gained content, and keeps the rows that a list drops.
({ children, descendants, serialize, isVisible, chosen }) => {
  const UNSEEN = "script, style, noscript, template";
  const NO_ROW = `${UNSEEN}, td, th, option, br`;
  const LIST_ROWS = 5;
  const MAX_TICKER_LENGTH = 100;
  const tickers = new WeakSet(); // clocks and counters, which change with no step
  const lists = new Map(); // by container: its `rows` as last seen, those `dropped`, and its `path`
  const rowCache = new WeakMap();
  let observer, placeholders = [], panes = [], lengths, hasMutated = false;

  const frames = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  const elementsIn = (root) => [...descendants(root)].filter((node) => node instanceof Element);

  // A picture counts only in the place of text, since its address changes when it is loaded lazily.
  const strings = (root) => {
    const texts = [], pictures = [];
    for (const pending = [root]; pending.length; ) {
      const node = pending.pop();
      if (node instanceof Text) texts.push(node.data.trim());
      if (!(node instanceof Element) || tickers.has(node) || node.matches(UNSEEN)) continue;
      if (node.matches("a[href]")) texts.push(node.getAttribute("href"));
      if (node.matches("img[src]")) pictures.push(node.getAttribute("src"));
      for (const child of children(node).reverse()) pending.push(child);
    }
    return [texts.filter(Boolean), pictures];
  };

  const lines = (texts) => texts.flatMap((text) => text.toWellFormed().split("\n"));

  const pathOf = (element) => {
    const parent = parentOf(element);
    if (!parent || element.getAttribute("id")) return `#${element.getAttribute("id")}`;
    const alike = children(parent).filter((node) => kindOf(node) == kindOf(element));
    return `${pathOf(parent)}>${kindOf(element)}[${alike.indexOf(element)}]`;
  };
  const kindOf = (node) => `${node.localName}.${node.classList?.[0]?.replace(/\d+|^(odd|even)$/g, "") ?? ""}`;

  // The children of the commonest kind, in the order in which they are shown.
  const rowsOf = (container) => {
    const elements = children(container).filter((node) => node instanceof Element && !node.matches(NO_ROW));
    if (elements.length < 2) return [];
    const rows = elements.map((element) => {
      const [texts, pictures] = strings(element);
      const box = element.getBoundingClientRect();
      return { element, key: (texts.length ? texts : pictures).join("\n"), box };
    });
    const kinds = Map.groupBy(rows.filter((row) => row.key && isVisible(row.element)), (row) => kindOf(row.element));
    const commonest = [...kinds.values()].reduce((most, each) => (each.length > most.length ? each : most), []);
    const origin = container.getBoundingClientRect().top - container.scrollTop;
    for (const row of commonest) {
      const isOnScreen = row.box.bottom > 0 && row.box.top < innerHeight;
      if (isOnScreen || rowCache.get(row.element)?.key != row.key)
        rowCache.set(row.element, { key: row.key, html: serialize(row.element) });
      row.html = rowCache.get(row.element).html;
      row.top = Math.round(row.box.top - origin);
    }
    const isPlaced = commonest.length && getComputedStyle(commonest[0].element).position == "absolute";
    return isPlaced ? commonest.sort((a, b) => a.top - b.top) : commonest;
  };

  // How far the window onto a list has moved on, in rows. Null if the two have no row in common.
  const shift = (before, now) => {
    const fits = (a, b, by) => a.slice(by).every((row, index) => row.key == b[index]?.key);
    for (let by = 0; by < before.length; by++) if (fits(before, now, by)) return by;
    const places = new Map(now.map((row, index) => [row.key, index]).reverse());
    const common = before.findIndex((row) => places.has(row.key));
    return common < 0 ? null : common - places.get(before[common].key);
  };

  const track = (container) => {
    const now = rowsOf(container);
    if (now.length < 2) return;
    if (!lists.has(container)) {
      // A script may draw a new container each time.
      const path = pathOf(container);
      const [old, list] = [...lists].find(([old, list]) => list.path == path && !old.isConnected) ?? [];
      lists.delete(old);
      lists.set(container, list ?? { path, rows: [], dropped: [] });
    }
    const list = lists.get(container), { dropped } = list;
    let before = list.rows, pinned = 0;
    while (pinned < before.length && before[pinned].key == now[pinned]?.key) pinned++;
    const movesBelowPinned = pinned && pinned < before.length && shift(before.slice(pinned), now.slice(pinned)) > 0;
    const start = movesBelowPinned ? pinned : 0;
    before = before.slice(start);
    let by = shift(before, now.slice(start));
    if (by === null) {
      const arePlaceholders = new Set(before.map((row) => row.key)).size < 2;
      const isStacked = before.at(-1)?.top > before[0]?.top;
      const areEdited = before.every((row, index) => row.element == now[index]?.element && row.top == now[index].top);
      by = arePlaceholders || areEdited || (!isStacked && before.length < 3) ? 0 : before.length;
    }
    // A carousel moves its first row to its end.
    for (const { element, key, html } of before.slice(0, Math.max(by, 0)))
      if (!now.some((row) => row.element == element && row.key == key)) dropped.push({ key, html });
    // Rows come back when a list scrolls up.
    for (let index = -by - 1; index >= 0 && dropped.at(-1)?.key == now[start + index].key; index--) dropped.pop();
    list.rows = now;
    list.first = now[start].element;
  };

  const trackAround = (mutations) => {
    hasMutated = true;
    const containers = new Set();
    for (const { target, addedNodes } of mutations) {
      let element = target instanceof Element ? target : target.host ?? parentOf(target);
      for (; element && !containers.has(element); element = parentOf(element)) containers.add(element);
      for (const node of addedNodes) if (node.isConnected) watchBelow(node, containers);
    }
    for (const container of containers) if (container.isConnected) track(container);
  };
  const WATCHED = { subtree: true, childList: true, characterData: true };
  const watchBelow = (root, containers) => {
    for (const element of elementsIn(root)) {
      if (element.shadowRoot) observer.observe(element.shadowRoot, WATCHED);
      if ((element.shadowRoot ?? element).childElementCount > 2) containers.add(element);
    }
  };

  const stopKeepingRows = () => {
    observer?.disconnect();
    observer = null;
  };

  // The lists that have dropped rows, unless a later step has put other rows in them.
  const shortened = () =>
    [...lists].filter(([container, { dropped, rows }]) =>
      dropped.length && container.isConnected && shift(rows, rowsOf(container)) === 0);

  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight + 1 && element.clientHeight > 0 &&
    !element.matches("html, textarea, select") && /auto|scroll/.test(getComputedStyle(element).overflowY);
  const moveBy = (pane, screens) => {
    const before = pane.scrollTop, height = Math.min(pane.clientHeight, innerHeight);
    pane.scrollBy({ top: screens * height, behavior: "instant" });
    return Math.abs(pane.scrollTop - before) >= 1;
  };
  const distanceToEnd = () => panes.reduce((sum, pane) => sum + pane.scrollHeight - pane.clientHeight - pane.scrollTop, 0);
  const announceScroll = () => {
    for (const pane of panes) {
      const isPage = pane == document.scrollingElement;
      pane.dispatchEvent(new WheelEvent("wheel", { deltaY: 100, bubbles: true }));
      (isPage ? document : pane).dispatchEvent(new Event("scroll", { bubbles: isPage }));
    }
  };

  const listLengths = () => {
    const found = new Map();
    for (const container of elementsIn(document.documentElement)) {
      const rows = (container.shadowRoot ?? container).childElementCount >= LIST_ROWS ? rowsOf(container) : [];
      const { top: end, key: last } = rows.at(-1) ?? {};
      if (rows.length >= LIST_ROWS) found.set(pathOf(container), { count: rows.length, end, last });
    }
    return found;
  };

  return {
    content: () => lines(strings(document.documentElement).flat()),
    controlContent: () => lines(strings(chosen()).flat()),
    droppedContent: () => lines(shortened().flatMap(([, list]) => list.dropped.map((row) => row.key))),

    // The page's own timer ends the watch, so that a busy machine cannot make it miss a tick.
    async watchTickers(seconds) {
      const tickerObserver = new MutationObserver((mutations) => {
        for (const { target } of mutations) {
          const element = target instanceof Element ? target : parentOf(target);
          if (element?.textContent.length < MAX_TICKER_LENGTH && element.childElementCount < 3) tickers.add(element);
        }
      });
      tickerObserver.observe(document, WATCHED);
      await new Promise((done) => setTimeout(done, seconds * 1000));
      tickerObserver.disconnect();
    },

    // A list may drop rows several times before it comes to rest, so every change is looked at.
    keepRows() {
      if (observer) return;
      for (const [container, { rows }] of lists) if (shift(rows, rowsOf(container)) !== 0) lists.delete(container);
      observer = new MutationObserver(trackAround);
      observer.observe(document, WATCHED);
      const containers = new Set();
      watchBelow(document.documentElement, containers);
      containers.forEach(track);
    },
    stopKeepingRows,
    // Since the last call.
    isUnchanged() {
      const isUnchanged = Boolean(observer) && !hasMutated;
      hasMutated = false;
      return isUnchanged;
    },
    // Marks where dropped rows belong with comments, which disturb no script, and gives their HTML.
    markDropped(prefix) {
      stopKeepingRows();
      const rows = shortened().map(([container, { dropped, first }], index) => {
        placeholders.push(document.createComment(prefix + index));
        (first.isConnected ? first : rowsOf(container)[0].element).before(placeholders.at(-1));
        return dropped.map((row) => row.html).join("").toWellFormed();
      });
      return { rows, isWhole: rows.length == [...lists.values()].filter((list) => list.dropped.length).length };
    },
    forgetDropped() {
      placeholders.splice(0).forEach((comment) => comment.remove());
      lists.clear();
    },

    // Less than a screen at a time, so that every row is drawn once.
    async scroll([isChosen, isUnchanged]) {
      const page = document.scrollingElement ?? document.documentElement;
      let pane = isChosen && chosen();
      if (isUnchanged && !pane) panes = panes.filter((each) => each != page);
      else panes = elementsIn(pane || document.documentElement).filter(scrolls);
      if (pane && !panes.length) {
        while (pane && !scrolls(pane)) pane = parentOf(pane);
        panes = [pane ?? page];
      } else if (pane) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
      else panes.push(page);
      // A pane is scrolled while it is on the screen, where its rows are drawn.
      const isInView = (each) => each == page || each.getBoundingClientRect().bottom <= innerHeight + 1;
      const inner = panes.filter((each) => each != page);
      const move = (some) => some.map((each) => moveBy(each, 0.9)).includes(true);
      const moved = move(inner.filter(isInView)) || move(panes.filter((each) => each == page)) || move(inner);
      const distance = distanceToEnd();
      await frames();
      return [moved, distance];
    },
    // With `hasLongerList`, tries out whether scrolling adds rows. False if the page has no list.
    async jumpToEnd() {
      if (!(lengths = listLengths()).size) return false;
      panes = [...elementsIn(document.documentElement).filter(scrolls), document.scrollingElement].filter(Boolean);
      for (const pane of panes) pane.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
      await frames();
      announceScroll();
      return true;
    },
    hasLongerList: () =>
      [...listLengths()].some(([path, { count, end, last }]) => {
        const before = lengths.get(path);
        return before && last != before.last && (count > before.count + 1 || end > before.end);
      }),

    distanceToEnd,
    // A script that missed the last scroll, or whose page is too short for one, gets another.
    async nudge() {
      for (const screens of [-0.5, 0.5]) {
        panes.forEach((pane) => moveBy(pane, screens));
        await frames();
      }
      announceScroll();
    },
  };
}
