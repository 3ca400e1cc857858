// A statement as it is read: its text, its annotations, and where it comes from.

import { h, quoted } from "../dom.js";
import { decimal, languageName, locale, t } from "../i18n.js";
import { TYPES } from "../session.js";

export const textOf = (statement) => statement.text || Object.values(statement.annotations)[0];

/** Offsets count code points, as the server does. */
function marked(text, marks) {
  const letters = Array.from(text);
  let at = 0;
  const runs = marks.flatMap(({ start, end, words, strength }) => {
    const before = letters.slice(at, start).join("");
    at = end;
    return [before, h("mark", { "--strength": strength, "data-words": words.join(" ") }, letters.slice(start, end).join(""))];
  });
  return [runs, letters.slice(at).join("")];
}

/** Of each type, the annotation in a language that was compared, or else in the reader's. */
function chosenAnnotations(statement, compared) {
  return TYPES.flatMap((type) => {
    const own = Object.keys(statement.annotations).filter((name) => name.startsWith(`${type}_`));
    if (!compared) return own;
    const wanted = [...compared, `${type}_${locale}`];
    return wanted.find((name) => own.includes(name)) ?? own.slice(0, 1);
  }).filter((name) => statement.annotations[name] !== statement.text);
}

export function provenance({ source, language, id, metadata }, withMetadata) {
  const extra = withMetadata ? Object.entries(metadata).map(([key, value]) => [quoted(key), ": ", quoted(value)]) : [];
  const items = [h("cite", {}, quoted(source)), languageName(language), quoted(id), ...extra];
  return h("p.provenance", {}, items.map((item, place) => [place > 0 && " · ", item]));
}

/** With `compared`, a list of annotation names, one annotation of each type is shown. Without it, all are. */
export function statementBlock(statement, { marks = [], compared, withMetadata = true } = {}) {
  const passage = (field, text) => marked(text, marks.filter((mark) => mark.field === field));
  const names = chosenAnnotations(statement, compared);
  // An annotation that repeats the text is not shown, so its marks go on the text.
  const twin = marks.find(({ field }) => field === "text" || statement.annotations[field] === statement.text)?.field;
  const glosses = names.map((name) => {
    const [type, language] = name.split("_");
    return [
      h("dt", {}, t(`type.${type}`), " ", h("abbr", { title: languageName(language) }, language)),
      h("dd", { dir: "auto", lang: language }, passage(name, statement.annotations[name])),
    ];
  });
  return h(
    "div.statement",
    {},
    statement.text && h("p.saying", { dir: "auto", lang: statement.language }, passage(twin, statement.text)),
    names.length && h("dl.glosses", {}, glosses),
    provenance(statement, withMetadata),
  );
}

export const bar = (share, kind = "") => h("span", { class: `bar ${kind}`, "--share": Math.max(0, Math.min(1, share)) });
export const scoreBadge = (score) => h("div.score", { title: t("compare.score") }, decimal(score), bar(score));
