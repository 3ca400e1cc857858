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
    return [
      before,
      h("mark", { "--strength": strength, "data-words": words.join(" ") }, letters.slice(start, end).join("")),
    ];
  });
  return [runs, letters.slice(at).join("")];
}

/** A type's annotations: first the one that was compared, then the one in the reader's language, then the others. */
function ranked({ annotations, text }, type, compared) {
  const own = Object.keys(annotations).filter((name) => name.startsWith(`${type}_`) && annotations[name] !== text);
  return [...new Set([...compared, `${type}_${locale}`, ...own])].filter((name) => own.includes(name));
}

/** The literal sense of a text that is not in the reader's language. */
export const translationOf = (statement) =>
  statement.text && statement.language !== locale && statement.annotations[ranked(statement, "literal", [])[0]];

function provenance({ source, language, id, metadata }, withMetadata) {
  const extra = withMetadata ? Object.entries(metadata).map(([key, value]) => [quoted(key), ": ", quoted(value)]) : [];
  const name = languageName(language);
  const items = [h("cite", {}, quoted(source)), name !== source && name, quoted(id), ...extra].filter(Boolean);
  return h(
    "p.provenance",
    {},
    items.map((item, place) => [place > 0 && " · ", item]),
  );
}

/** `versions` is which of a type's annotations are shown: the `first`, the `readers` too, or `all`. */
export function statementBlock(statement, { marks = [], compared = [], versions = "first", withMetadata = true } = {}) {
  const passage = (field, text) =>
    marked(
      text,
      marks.filter((mark) => mark.field === field),
    );
  const isShown = (name, place) =>
    !place || versions === "all" || (versions === "readers" && name.endsWith(`_${locale}`));
  // An annotation that repeats the text is not shown, so its marks go on the text.
  const twin = marks.find(({ field }) => field === "text" || statement.annotations[field] === statement.text)?.field;
  const gloss = (name, place) => {
    const [type, language] = name.split("_");
    const code = h("abbr", { title: languageName(language) }, language);
    return [
      h(place ? "dt.version" : "dt", {}, h(place ? "span.unseen" : "span", {}, t(`type.${type}`)), " ", code),
      h("dd", { dir: "auto", lang: language }, passage(name, statement.annotations[name])),
    ];
  };
  const glosses = TYPES.flatMap((type) => ranked(statement, type, compared).filter(isShown).map(gloss));
  return h(
    "div.statement",
    {},
    statement.text && h("p.saying", { dir: "auto", lang: statement.language }, passage(twin, statement.text)),
    glosses.length && h("dl.glosses", {}, glosses),
    provenance(statement, withMetadata),
  );
}

export const bar = (share, kind = "") =>
  h("span", { class: `bar ${kind}`, "--share": Math.max(0, Math.min(1, share)) });
export const scoreBadge = (score) => h("div.score", { title: t("compare.score") }, decimal(score), bar(score));
