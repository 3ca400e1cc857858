// Waiting, nothing to show, and failure.

import { fill, h } from "../dom.js";
import { has, t } from "../i18n.js";

export const empty = (title, help, ...actions) => h("div.empty", {}, h("h2", {}, title), h("p", {}, help), actions);

/** The server's messages name options of the command line. The page has a control for these. */
function inPageTerms(message) {
  return message
    .replace(/ \(--column [^)]*\)/, "")
    .replace(/give --column '.*'\./, t("flag.column"))
    .replace(/--([a-z-]+)/g, (flag, name) => (has(`option.${name}`) ? `“${t(`option.${name}`)}”` : flag));
}

export function problem(error, retry) {
  if (!("status" in error)) reportError(error);
  const again = retry && !(error.status >= 400 && error.status < 429);
  return h(
    "div.problem",
    { role: "alert" },
    h("p", {}, inPageTerms(error.message)),
    again && h("button", { type: "button", onclick: retry }, t("error.retry")),
  );
}

export function progress(label, done, total) {
  const bar = h("progress", { "aria-label": label, max: total || 1, value: total ? done : null });
  return h("div.progress", {}, h("p", {}, label), bar);
}

export function jobProgress({ stage, done, total }) {
  const name = t(has(`stage.${stage}`) ? `stage.${stage}` : stage ? "stage.other" : "stage.start");
  return progress(done ? `${name} ${t(total ? "stage.of" : "stage.count", { done, total })}` : name, done, total);
}

/** Returns a function that fills an element with what some work gives. A slow answer never replaces a later one. */
export function filler(element) {
  let latest = 0;
  return async function show(work) {
    const turn = ++latest;
    const interim = (content) => turn === latest && fill(element, content);
    element.setAttribute("aria-busy", "true");
    interim(await work(interim).catch((error) => problem(error, () => show(work))));
    if (turn === latest) element.removeAttribute("aria-busy");
  };
}
