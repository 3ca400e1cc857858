// Two statements side by side. A side that is not chosen yet offers candidates.

import { link, remember } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { facingPages, partsTable, wordsTable } from "../parts/comparison.js";
import { check, checkbox, exporter, field, scoringControls, textbox, toolbar } from "../parts/controls.js";
import { judgingForm } from "../parts/judging.js";
import { statementBlock, textOf, translationOf } from "../parts/statement.js";
import { empty, filler } from "../parts/states.js";

const CANDIDATES = 8;

async function candidates(typed, other) {
  if (!typed && other) return (await get("search", { similar: other, k: CANDIDATES })).hits;
  const lookups = [typed && get("statement", { id: typed }), get("statements", { contains: typed, limit: CANDIDATES })];
  const [byId, byWording] = await Promise.allSettled(lookups);
  if (byWording.reason && byWording.reason.status !== 400) throw byWording.reason;
  return [byId.value, ...(byWording.value ?? [])].filter((found) => found && found.id !== other);
}

function picker(side, other, addressOf) {
  const input = textbox("", { type: "search", placeholder: t("compare.find") });
  const found = h("div");
  const show = filler(found);
  const choice = (statement) => {
    const gloss = translationOf(statement);
    return h(
      "li",
      {},
      h("a", { href: addressOf(statement.id), dir: "auto", lang: statement.language }, textOf(statement)),
      gloss && h("p.hint", { dir: "auto" }, gloss),
    );
  };
  const look = () =>
    show(async () => {
      const statements = await candidates(input.value.trim(), other);
      return statements.length ? h("ul.choices", {}, statements.map(choice)) : h("p.hint", {}, t("search.none"));
    });
  input.addEventListener("input", look);
  look();
  return h("div", {}, field(t(`compare.${side}`), input), found);
}

function choose(root, { a, b }) {
  const side = async (name, id, other) => {
    if (!id) return picker(name, other, (chosen) => link("compare", { a, b, [name]: chosen }));
    const change = h("a", { href: link("compare", { a, b, [name]: null }) }, t("compare.change"));
    return h("div", {}, statementBlock(await get("statement", { id })), h("p.actions", {}, change));
  };
  filler(root)(async () => [
    h("p.lead", {}, t("compare.help")),
    h("div.facing", {}, await Promise.all([side("a", a, b), side("b", b, a)])),
  ]);
}

export default function compare(root, params) {
  const [a, b] = [params.get("a"), params.get("b")];
  if (!a || !b) return choose(root, { a, b });
  const shown = h("div");
  const show = filler(shown);
  const scoring = scoringControls(params, run);
  const everything = checkbox(false, { onchange: run });
  const under = (id, kept) =>
    h(
      "p.actions",
      {},
      h("a", { href: link("compare", kept) }, t("compare.change")),
      h("a", { href: link("search", { similar: id }) }, t("search.similar")),
    );

  function run() {
    const asked = { a, b, ...scoring.values() };
    remember("compare", asked);
    show(async () => {
      const comparison = await get("compare", asked);
      const tables = () => [partsTable(comparison, asked.types), comparison.words.length && wordsTable(comparison)];
      return [
        facingPages(comparison, everything.checked ? "all" : "readers"),
        h("div.halves.under", {}, under(a, { b }), under(b, { a })),
        comparison.score === null
          ? empty(t("compare.nothing"), t("compare.nothingHelp"))
          : [h("div.halves", {}, tables()), exporter("comparison", asked)],
      ];
    });
  }

  fill(
    root,
    toolbar(scoring.elements, check(t("compare.everything"), everything)),
    shown,
    a !== b && judgingForm(a, b),
  );
  run();
}
