// The address holds the view and its query, as in #search?q=time&p=0.5. What follows # is never sent to a server.

export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
}

export function link(view, values = {}) {
  const asked = query(values);
  return `#${view}${asked && "?"}${asked}`;
}

export function current() {
  const [view, ...rest] = location.hash.slice(1).split("?");
  return { view, params: new URLSearchParams(rest.join("?")) };
}

/** Record a view's state without drawing it again. A `step` is one that the Back button returns from. */
export function remember(view, values, step = false) {
  const address = link(view, values);
  if (address !== location.hash) history[step ? "pushState" : "replaceState"](null, "", address);
}
