// The little of a browser that inline scripts get. The function that it returns drives their tasks.
(url, addressParts, wait) => {
  const { stringify } = JSON;
  const wellFormed = Function.prototype.call.bind(String.prototype.toWellFormed);
  const evaluate = eval;
  const RealDate = Date;
  const origin = RealDate.now();
  const timers = new Map();
  const listeners = { DOMContentLoaded: [], load: [] };
  let now = 0, lastId = 0, nesting = 0;
  let script, room, written, firstId, due, onload;

  const schedule = (repeats) => (handler, delay, ...args) => {
    const run = typeof handler == "function" ? () => handler.apply(window, args) : () => evaluate(`${handler}`);
    const timer = { id: ++lastId, script, run, repeats, delay: Math.max(delay | 0, 0) };
    timers.set(timer.id, arm(timer));
    return timer.id;
  };
  // As in browsers, a long chain of timers cannot stand still in time.
  const arm = (timer) => {
    timer.nesting = nesting + 1;
    timer.at = now + Math.max(timer.delay, nesting > 5 ? 4 : 0);
    return timer;
  };
  const clear = (id) => void timers.delete(+id);

  const events = {
    addEventListener(type, listener) {
      const known = listeners[type];
      if (listener && Array.isArray(known) && !known.some((other) => other.listener === listener))
        known.push({ id: ++lastId, script, listener });
    },
    removeEventListener(type, listener) {
      for (const other of listeners[type] ?? []) if (other.listener === listener) other.listener = null;
    },
  };

  const write = (...texts) => {
    for (const text of texts) written += `${text}`;
    if (written.length > room) throw new RangeError("too much output");
  };

  const { scheme = "about", host = "", port = "", path = "", query, fragment } = JSON.parse(addressParts);
  const authority = port ? `${host}:${port}` : host;
  const location = {
    href: url, protocol: `${scheme}:`, host: authority, hostname: host, port: `${port}`, pathname: path,
    search: query ? `?${query}` : "", hash: fragment ? `#${fragment}` : "", origin: `${scheme}://${authority}`,
    toString: () => url,
  };

  const window = globalThis;
  const document = {
    ...events, location, URL: url, readyState: "loading",
    write, writeln: (...texts) => write(...texts, "\n"), open() {}, close() {},
  };
  RealDate.now = () => origin + now;
  Object.assign(window, events, {
    window, self: window, top: window, parent: window, document, location,
    console: new Proxy({}, { get: () => () => {} }),
    setTimeout: schedule(false), setInterval: schedule(true), clearTimeout: clear, clearInterval: clear,
    Date: new Proxy(RealDate, {
      apply: () => new RealDate(origin + now).toString(),
      construct: (_, args, kind) => Reflect.construct(RealDate, args.length ? args : [origin + now], kind),
    }),
  });
  Object.defineProperties(window, {
    performance: { value: { now: () => now, timeOrigin: origin }, writable: true },
    onload: {
      configurable: true,
      get: () => onload?.listener ?? null,
      set(listener) {
        if (onload) onload.listener = null;
        listeners.load.push((onload = { id: ++lastId, script, listener }));
      },
    },
  });

  function* tasks() {
    for (const [type, state] of [["DOMContentLoaded", "interactive"], ["load", "complete"]]) {
      document.readyState = state;
      const event = { type, target: document };
      for (const { script, listener } of listeners[type])
        if (listener) yield { script, run: () => listener.handleEvent?.(event) ?? listener.call?.(window, event) };
    }
    for (;;) {
      let first;
      for (const timer of timers.values()) if (!first || timer.at < first.at) first = timer;
      if (!first || first.at > wait) return;
      ({ at: now, nesting } = first);
      timers.delete(first.id);
      if (first.repeats) timers.set(first.id, arm(first));
      yield first;
    }
  }
  const queue = tasks();

  const commands = {
    next: () => (due = queue.next().value)?.script,
    fire: () => void due.run(),
    begin(owner, characters) {
      script = owner, room = characters, written = "", firstId = lastId + 1;
    },
    end(sound) {
      if (sound && written.length <= room) return stringify(wellFormed(written));
      // A failed task leaves nothing behind to run later.
      timers.delete(due?.id);
      for (let id = firstId; id <= lastId; id++) timers.delete(id);
      for (const known of [listeners.DOMContentLoaded, listeners.load])
        while (known.at(-1)?.id >= firstId) known.pop();
      return "null";
    },
  };
  return (command, first, second) => commands[command](first, second);
}
