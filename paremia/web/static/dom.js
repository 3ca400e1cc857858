// Elements are built only here. Strings become text nodes, so users' text is never read as markup.

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** `h("p.note", {dir: "auto"}, text)` is a paragraph of the class `note`. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Users' text within a line, kept from reordering what stands around it. */
export const quoted = (text) => h("bdi", {}, text);
