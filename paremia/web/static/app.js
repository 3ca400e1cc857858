// The frame of the page, and which view the address asks for.

import { current } from "./address.js";
import { keepToken } from "./api.js";
import { fill, h, quoted } from "./dom.js";
import { LOCALES, locale, setLocale, t } from "./i18n.js";
import { field, form, select } from "./parts/controls.js";
import { empty, problem } from "./parts/states.js";
import { session } from "./session.js";
import compare from "./views/compare.js";
import expressions from "./views/expressions.js";
import families from "./views/families.js";
import importing from "./views/import.js";
import review from "./views/review.js";
import search from "./views/search.js";
import verdicts from "./views/verdicts.js";

const VIEWS = { search, compare, review, families, expressions, verdicts, import: importing };
const main = document.querySelector("main");
// A view is found again as it was left.
const lastAddress = {};
let shown = "search";
let leaving = new AbortController();

function drawMasthead() {
  const { about } = session;
  const tab = (name) =>
    h("a", { href: lastAddress[name] ?? `#${name}`, "aria-current": name === shown && "page" }, t(`view.${name}`));
  const locales = select(Object.entries(LOCALES), locale, { "aria-label": t("app.language") });
  locales.addEventListener("change", () => (setLocale(locales.value), draw()));
  fill(
    document.querySelector("header"),
    h("a.brand", { href: "#search" }, "Paremia"),
    about && h("p.collection", {}, quoted(about.name), " · ", t("count.statements", { n: about.info.statements })),
    about && h("nav", { "aria-label": t("app.views") }, Object.keys(VIEWS).map(tab)),
    locales,
  );
}

function askForToken() {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const enter = form("row", () => (keepToken(input.value), draw()));
  fill(enter, field(t("token.label"), input), h("button.primary", {}, t("token.open")));
  return empty(t("token.title"), t("token.help"), enter);
}

async function draw() {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash.slice("#token=".length));
    history.replaceState(null, "", location.pathname);
  }
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  document.documentElement.lang = locale;
  const failure = await session.refresh().catch((error) => error);
  if (signal.aborted) return;
  if (failure) {
    drawMasthead();
    fill(main, h("h1", {}, "Paremia"), failure.status === 401 ? askForToken() : problem(failure, draw));
    return;
  }
  const { view, params } = current();
  const isEmpty = !session.about.info.statements;
  shown = Object.hasOwn(VIEWS, view) ? view : isEmpty ? "import" : "search";
  delete lastAddress[shown];
  document.title = `${t(`view.${shown}`)} · ${session.about.name} · Paremia`;
  drawMasthead();
  const root = h(`div.view.${shown}`);
  fill(main, h("h1.unseen", {}, t(`view.${shown}`)), root);
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  if (isEmpty && shown !== "import" && shown !== "verdicts") {
    fill(root, empty(t("empty.title"), t("empty.help"), h("a.button.primary", { href: "#import" }, t("empty.action"))));
  } else {
    VIEWS[shown](root, params, signal);
  }
}

addEventListener("hashchange", ({ oldURL }) => {
  lastAddress[shown] = new URL(oldURL).hash.startsWith(`#${shown}`) ? new URL(oldURL).hash : undefined;
  draw();
});
addEventListener("collectionchange", drawMasthead);
// A file dropped beside its target would replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
draw();
