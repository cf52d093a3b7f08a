// Runs before a page's own scripts, and keeps track of the work that they have scheduled.
(() => {
  if (window !== top) return;
  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, cancelAnimationFrame, Promise } = window;
  const { addEventListener } = EventTarget.prototype;
  const { postMessage } = MessagePort.prototype;
  const { apply, construct } = Reflect;
  const now = performance.now.bind(performance);
  const evaluate = eval;
  const PROMPT = 1000; // milliseconds. A longer timer is seldom one that draws the page
  const timers = new Map();
  const frames = new Set();
  let promises = 0, messages = 0;
  let observes = false, animates = false, untracked = false, wroteCookie = false, wroteDatabase = false, left = false;

  const wrap = (owner, names, around) => {
    for (const name of names.split(" "))
      if (typeof owner?.[name] == "function") owner[name] = new Proxy(owner[name], { apply: around });
  };
  const notice = (owner, names, note) => wrap(owner, names, (...call) => (note(...call[2]), apply(...call)));

  const timer = (start, repeats) => (_, __, [handler, wanted, ...given]) => {
    if (left) return 0;
    const delay = Math.max(wanted | 0, 0);
    const entry = { due: now() + delay, repeats, prompt: !repeats && delay <= PROMPT };
    const id = start(() => {
      repeats ? (entry.due = now() + delay) : timers.delete(id);
      typeof handler == "function" ? apply(handler, window, given) : evaluate(`${handler}`);
    }, delay);
    timers.set(id, entry);
    return id;
  };
  wrap(window, "setTimeout", timer(setTimeout, false));
  wrap(window, "setInterval", timer(setInterval, true));
  notice(window, "clearTimeout clearInterval", (id) => timers.delete(+id));
  wrap(window, "requestAnimationFrame", (_, __, [callback]) => {
    if (left) return 0;
    const id = requestAnimationFrame((time) => (frames.delete(id), callback(time)));
    frames.add(id);
    return id;
  });
  notice(window, "cancelAnimationFrame", (id) => frames.delete(id));

  wrap(window, "requestIdleCallback", (request, _, [callback, options]) => {
    promises++;
    request(() => promises--, options); // the page may cancel its own
    return request(callback, options);
  });
  const awaited = (...call) => {
    const result = apply(...call);
    promises++;
    return result.finally(() => promises--);
  };
  wrap(Response.prototype, "json text blob arrayBuffer bytes formData", awaited);
  wrap(Blob.prototype, "text arrayBuffer bytes", awaited);
  wrap(ReadableStreamDefaultReader.prototype, "read", awaited);
  wrap(window.SubtleCrypto?.prototype, "decrypt encrypt digest sign verify importKey deriveKey deriveBits", awaited);
  wrap(window.WebAssembly, "compile instantiate compileStreaming instantiateStreaming", awaited);
  wrap(window.Scheduler?.prototype, "postTask yield", awaited);

  notice(MessagePort.prototype, "postMessage", () => messages++);
  notice(window, "postMessage", () => (untracked = true));
  notice(IntersectionObserver.prototype, "observe", () => (observes = true));
  notice(ResizeObserver.prototype, "observe", () => (observes = true));
  notice(Element.prototype, "animate", () => (animates = true));
  notice(EventTarget.prototype, "addEventListener", (type) => {
    animates ||= type == "transitionend" || type == "animationend";
    observes ||= type == "scroll";
  });
  apply(addEventListener, window, ["scroll", () => messages++, true]);

  // These answer from another thread or process, at a time that cannot be known.
  for (const name of ["Worker", "SharedWorker", "WebSocket", "EventSource", "FileReader", "BroadcastChannel"])
    if (window[name]) window[name] = new Proxy(window[name], { construct: (...call) => ((untracked = true), construct(...call)) });
  for (const [kind, names] of Object.entries({
    IDBFactory: "open databases", CacheStorage: "open match has keys", LockManager: "request", Permissions: "query",
    Geolocation: "getCurrentPosition", ServiceWorkerContainer: "register getRegistration getRegistrations",
    StorageManager: "estimate persist persisted", NavigatorUAData: "getHighEntropyValues", CookieStore: "get getAll set delete",
    Document: "startViewTransition", FontFace: "load", HTMLImageElement: "decode",
  })) notice(window[kind]?.prototype, names, () => (untracked = true));

  notice(IDBObjectStore.prototype, "put add delete clear", () => (wroteDatabase = true));
  notice(window.CookieStore?.prototype, "set delete", () => (wroteCookie = true));
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  notice(cookie, "set", () => (wroteCookie = true));
  Object.defineProperty(Document.prototype, "cookie", cookie);

  // The tab is reused, and a page that has been read must not disturb the next.
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"])
    apply(addEventListener, window, [type, (event) => left && event.stopImmediatePropagation(), true]);

  const channel = new MessageChannel();
  const turns = [];
  channel.port1.onmessage = () => turns.shift()();
  const nextTask = () => new Promise((done) => (turns.push(done), apply(postMessage, channel.port2, [0])));
  const nextFrame = () => new Promise((done) => (requestAnimationFrame(done), setTimeout(done, 250)));
  const loading = () => new Promise((done) => (apply(addEventListener, window, ["load", done]), setTimeout(done, 100)));

  /** Whether the page shows nothing yet, or says that it is loading. */
  const looksUnfinished = () => {
    let empty = true;
    const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.nodeType == Node.ELEMENT_NODE) {
        if (node.ariaBusy == "true" && node.checkVisibility()) return true;
        empty &&= !node.shadowRoot && !/^(img|input|canvas|iframe|video)$/.test(node.localName);
      } else if (/\S/.test(node.data) && !/^(script|style|noscript)$/.test(node.parentNode.localName)) {
        if (/^\s*(loading|please wait)\b.{0,30}\s*$/i.test(node.data) && node.parentNode.checkVisibility()) return true;
        empty = false;
      }
    }
    return empty && document.scripts.length > 0;
  };

  const monitor = {
    /** Lets the tasks that are ready run, and tells what is still to come. Times are in seconds from now. */
    async probe(wasUsed) {
      if (document.readyState != "complete") await loading();
      const before = messages;
      if (wasUsed || observes || frames.size) await nextFrame();
      await nextTask();
      await nextTask();
      const soonest = (test) => {
        let due = Infinity;
        for (const entry of timers.values()) if (test(entry) && entry.due < due) due = entry.due;
        return Math.min(Math.max(due - now(), 0) / 1000, 1e6);
      };
      const isEnding = (each) => each.playState == "running" && each.effect?.getComputedTiming().endTime <= PROMPT;
      return {
        loaded: document.readyState == "complete",
        busy: promises > 0 || frames.size > 0 || messages != before || (animates && document.getAnimations().some(isEnding)),
        untracked: untracked || window.length > 0 && [].some.call(document.querySelectorAll("iframe"), (frame) => frame.contentDocument?.scripts.length),
        unfinished: !wasUsed && looksUnfinished(),
        elements: document.getElementsByTagName("*").length,
        next_timer: soonest(() => true),
        next_timeout: soonest((entry) => !entry.repeats),
        next_prompt_timeout: soonest((entry) => entry.prompt),
      };
    },

    /** Makes the page's storage that of the session. Keys begin with their area. */
    restore(origin, items) {
      if (location.origin != origin) return;
      const present = stored();
      restored = new Map(items);
      const place = (key) => [key[0] == "L" ? localStorage : sessionStorage, key.slice(1)];
      for (const key of present.keys()) if (!restored.has(key)) apply(removeItem, place(key)[0], [place(key)[1]]);
      for (const [key, value] of restored)
        try {
          if (present.get(key) !== value) apply(setItem, place(key)[0], [place(key)[1], value]);
        } catch {
          restored.delete(key); // over the quota
        }
    },

    /** Stops the page, and tells what it has changed of the session. */
    leave() {
      left = true;
      timers.forEach((_, id) => clearTimeout(id));
      frames.forEach((id) => cancelAnimationFrame(id));
      if (window.navigation instanceof EventTarget) apply(addEventListener, navigation, ["navigate", (event) => event.preventDefault()]);
      window.name = "";
      const present = stored(), changes = [];
      present.forEach((value, key) => restored.get(key) !== value && changes.push([key, value]));
      restored.forEach((_, key) => present.has(key) || changes.push([key, null]));
      const whole = changes.filter(([key, value]) => key.isWellFormed() && (value ?? "").isWellFormed());
      return { storage: whole, wrote_cookie: wroteCookie, wrote_database: wroteDatabase };
    },
  };

  const { getItem, setItem, removeItem, key: keyAt } = Storage.prototype;
  let restored = new Map();
  const stored = () => {
    const items = new Map();
    try {
      for (const [area, storage] of [["L", localStorage], ["S", sessionStorage]])
        for (let index = 0, key; (key = apply(keyAt, storage, [index])) !== null; index++)
          items.set(area + key, apply(getItem, storage, [key]));
    } catch {} // a sandboxed page has none
    return items;
  };
  Object.defineProperty(window, "__aro", { value: Object.freeze(monitor) });
})();
