// The collection's expressions that are nearest to any expression.

import { link, remember } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { languageName, t } from "../i18n.js";
import { exporter, form, languageOptions, select, textbox } from "../parts/controls.js";
import { scoreBadge } from "../parts/statement.js";
import { empty, filler } from "../parts/states.js";
import { session } from "../session.js";

function entry({ text, score, language, count }) {
  const about = [languageName(language), count > 0 && ` · ${t("count.statements", { n: count })}`];
  const actions = [
    count > 0 && h("a", { href: link("search", { contains: text }) }, t("expressions.uses")),
    h("a", { href: link("expressions", { q: text, language }) }, t("search.similar")),
  ];
  return h(
    "li.entry",
    {},
    scoreBadge(score),
    h("div.statement", {}, h("p.saying", { dir: "auto", lang: language }, text), h("p.provenance", {}, about)),
    h("div.actions", {}, actions),
  );
}

export default function expressions(root, params) {
  const phrase = textbox(params.get("q"), { type: "search", "aria-label": t("expressions.label"), placeholder: t("expressions.prompt") });
  const language = select(languageOptions(t("search.detect")), params.get("language"), {
    "aria-label": t("search.language"),
    onchange: () => run(),
  });
  const results = h("div");
  const show = filler(results);

  function run(isStep = false) {
    const asked = { q: phrase.value.trim(), language: language.value };
    remember("expressions", asked, isStep);
    show(async () => {
      if (!asked.q) return empty(t("count.expressions", { n: session.about.info.expressions }), t("expressions.help"));
      const found = await get("expressions", { ...asked, k: 20 });
      if (!found.length) return empty(t("search.none"), t("expressions.noneHelp"));
      const summary = h("p", {}, t("count.expressions", { n: found.length }));
      return [h("div.summary", {}, summary, exporter("expressions", { ...asked, k: 20 })), h("ol.entries", {}, found.map(entry))];
    });
  }

  fill(root, form("query", () => run(true), phrase, language, h("button.primary", {}, t("search.go"))), results);
  phrase.focus();
  run();
}
