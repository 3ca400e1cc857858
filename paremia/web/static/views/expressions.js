// The collection's expressions that are nearest to any expression.

import { link, remember } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { languageName, t } from "../i18n.js";
import { exporter, form, languageOptions, select, textbox } from "../parts/controls.js";
import { scoreBadge, statementBlock } from "../parts/statement.js";
import { empty, filler } from "../parts/states.js";
import { session } from "../session.js";

/** The statements that use an expression, fetched when first asked for. */
function uses({ count, statements }) {
  const list = h("div");
  const line = (statement) =>
    h(
      "li",
      {},
      statementBlock(statement, { withMetadata: false }),
      h("p.actions", {}, h("a", { href: link("search", { similar: statement.id }) }, t("search.similar"))),
    );
  const load = async () => h("ul", {}, (await Promise.all(statements.map((id) => get("statement", { id })))).map(line));
  const label = t(count > statements.length ? "families.some" : "count.statements", {
    n: count,
    shown: statements.length,
  });
  return h("details.uses", { ontoggle: () => list.firstChild ?? filler(list)(load) }, h("summary", {}, label), list);
}

function entry(near) {
  const { text, score, language, sememes, shared, predicted } = near;
  // HowNet names a sememe in English and in Chinese, as in human|人.
  const sense = (name, place) => [
    place > 0 && ", ",
    h(shared.includes(name) ? "b" : "span", { title: name }, name.split("|")[0]),
  ];
  const senses = [
    ` · ${t(predicted ? "expressions.predicted" : "expressions.sememes")} `,
    sememes.slice(0, 5).map(sense),
  ];
  return h(
    "li.entry",
    {},
    scoreBadge(score),
    h(
      "div.statement",
      {},
      h("p.saying", { dir: "auto", lang: language }, text),
      h("p.provenance", {}, languageName(language), sememes.length && senses),
      near.count && uses(near),
    ),
    h("div.actions", {}, h("a", { href: link("expressions", { q: text, language }) }, t("search.similar"))),
  );
}

export default function expressions(root, params) {
  const phrase = textbox(params.get("q"), {
    type: "search",
    "aria-label": t("expressions.label"),
    placeholder: t("expressions.prompt"),
  });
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
      const summary = h(
        "p",
        {},
        t("count.expressions", { n: found.length }),
        found.some(({ shared }) => shared.length) && `. ${t("expressions.shared")}`,
      );
      return [
        h("div.summary", {}, summary, exporter("expressions", { ...asked, k: 20 })),
        h("ol.entries", {}, found.map(entry)),
      ];
    });
  }

  fill(
    root,
    form("query", () => run(true), phrase, language, h("button.primary", {}, t("search.go"))),
    results,
  );
  phrase.focus();
  run();
}
