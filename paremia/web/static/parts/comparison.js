// Two statements on facing pages, and their score taken apart.

import { h, quoted } from "../dom.js";
import { decimal, modelName, t } from "../i18n.js";
import { session } from "../session.js";
import { bar, statementBlock } from "./statement.js";

// Words that add less than this never get the deepest colour, even if no others add more.
const FULL_SHARE = 0.08;

export function facingPages(comparison, versions = "readers") {
  const { words, parts } = comparison;
  const strongest = Math.max(FULL_SHARE, ...words.map((word) => word.share));
  const marks = comparison.marks.map((mark) => ({
    ...mark,
    strength: Math.max(...mark.words.map((place) => words[place].share)) / strongest,
  }));
  const page = (side) => {
    const compared = parts.map((part) => `${part.type}_${side === "a" ? part.query_language : part.language}`);
    return statementBlock(comparison[side], { marks: marks.filter((mark) => mark.side === side), compared, versions });
  };
  return h("div.facing", { onmouseover: lightPartners }, page("a"), page("b"));
}

/** Pointing at a highlighted word underlines those that it was paired with. */
function lightPartners({ target, currentTarget }) {
  const own = target.dataset.words?.split(" ") ?? [];
  for (const mark of currentTarget.querySelectorAll("mark")) {
    mark.classList.toggle(
      "partner",
      mark.dataset.words.split(" ").some((place) => own.includes(place)),
    );
  }
}

export function partsTable({ parts, score }, selectedTypes = []) {
  const number = (value) => h("td.number", {}, decimal(value));
  const rows = (selectedTypes.length ? selectedTypes : session.types).map((type) => {
    const own = parts.filter((part) => part.type === type);
    const name = h("th", { scope: "row", rowspan: own.length || 1 }, t(`type.${type}`));
    if (!own.length) return h("tr", {}, name, h("td.absent", { colspan: 4 }, t("compare.absent")));
    return own.map((part, place) =>
      h(
        "tr",
        {},
        place === 0 && name,
        h("td", {}, modelName(part.model)),
        h("td.wide", {}, bar(part.cosine, part.model)),
        number(part.cosine),
        number(part.cosine * part.weight),
      ),
    );
  });
  const head = [
    h("th", { scope: "col", colspan: 2 }, t("compare.part")),
    h("th.number", { scope: "col", colspan: 2 }, t("compare.cosine")),
    h("th.number", { scope: "col" }, t("compare.adds")),
  ];
  const total = h("tr", {}, h("th", { scope: "row", colspan: 4 }, t("compare.score")), number(score));
  return h("table.parts", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows), h("tfoot", {}, total));
}

export function wordsTable({ words }) {
  const head = [
    h("th", { scope: "col", colspan: 2 }, t("compare.words")),
    h("th.number", { scope: "col", colspan: 2 }, t("compare.adds")),
  ];
  const rows = words.map(({ type, a, b, share }) =>
    h(
      "tr",
      {},
      h("td.pair", {}, quoted(a), " – ", quoted(b)),
      h("td.faint", {}, session.types.length > 1 && t(`type.${type}`)),
      h("td.wide", {}, bar(share / words[0].share, "word")),
      h("td.number", {}, decimal(share, 3)),
    ),
  );
  return h("table.parts", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}
