// Search by a phrase or by a statement. With neither, the collection is leafed through.

import { link, remember } from "../address.js";
import { get } from "../api.js";
import { fill, h, quoted } from "../dom.js";
import { languageName, t } from "../i18n.js";
import {
  button,
  exporter,
  field,
  foldable,
  form,
  languageOptions,
  scoringControls,
  select,
  textbox,
} from "../parts/controls.js";
import { scoreBadge, statementBlock } from "../parts/statement.js";
import { empty, filler } from "../parts/states.js";
import { session } from "../session.js";

const PAGE = 20;
const MOST = 1000;

function filterControls(params, onchange) {
  const { sources, languages, fields } = session.about.info;
  const choice = (name, options) => select(options, params.get(name), { onchange });
  const source = choice("source", [
    ["", t("search.all")],
    ...Object.keys(sources)
      .slice(0, 500)
      .map((name) => [name, name]),
  ]);
  const written = choice("written", languageOptions(t("search.all"), Object.keys(languages)));
  const contains = textbox(params.get("contains"), { onchange });
  const where = textbox(params.getAll("where").join("; "), { onchange, placeholder: "year<1400; book!=Job" });
  const typed = () =>
    where.value
      .split(";")
      .map((filter) => filter.trim())
      .filter(Boolean);
  return {
    elements: [
      field(t("field.source"), source),
      field(t("search.written"), written),
      field(t("option.contains"), contains),
      field(t("search.where"), where),
      h(
        "p.hint",
        {},
        t("search.fields"),
        " ",
        fields.slice(0, 30).map((name, place) => [place > 0 && ", ", quoted(name)]),
      ),
    ],
    address: () => ({ source: source.value, written: written.value, contains: contains.value.trim(), where: typed() }),
    values: () => ({
      contains: contains.value.trim(),
      where: [source.value && `source==${source.value}`, written.value && `language==${written.value}`, ...typed()],
    }),
  };
}

function entry(hit, against, scoring) {
  // A reader knows the language of their phrase, but perhaps not the one in which two statements were compared.
  const compared = against ? [] : hit.parts?.map((part) => `${part.type}_${part.language}`);
  const actions = [
    h("a", { href: link("search", { similar: hit.id, ...scoring }) }, t("search.similar")),
    h(
      "a",
      { href: link("compare", against ? { a: against, b: hit.id, ...scoring } : { a: hit.id }) },
      t("view.compare"),
    ),
  ];
  return h(
    "li.entry",
    {},
    hit.parts && scoreBadge(hit.score),
    statementBlock(hit, { compared, withMetadata: false }),
    h("div.actions", {}, actions),
  );
}

function readingNote({ language, identified, unknown_words: unknown }) {
  return [
    identified && ` ${t("search.readAs", { language: languageName(language) })}`,
    unknown.length && [` ${t("search.unknown", { n: unknown.length })} `, h("i", {}, quoted(unknown.join(", "))), "."],
  ];
}

export default function search(root, params) {
  let similar = params.get("similar");
  let k = Number(params.get("k")) || PAGE;
  const change = () => ((k = PAGE), run());
  const phrase = textbox(params.get("q"), {
    type: "search",
    "aria-label": t("search.phrase"),
    placeholder: t("search.prompt"),
  });
  const language = select(languageOptions(t("search.detect")), params.get("language"), {
    "aria-label": t("search.language"),
    onchange: change,
  });
  const scoring = scoringControls(params, change);
  const filters = filterControls(params, change);
  const results = h("div.results");
  const show = filler(results);
  const announcement = h("p.unseen", { role: "status" });

  function list(found, summary, exports) {
    fill(announcement, t("count.statements", { n: found.length }));
    if (!found.length) return empty(t("search.none"), t("search.noneHelp"));
    const more = () => ((k = Math.min(MOST, k + 2 * PAGE)), run());
    return [
      h("div.summary", {}, h("p", {}, summary), exports),
      h(
        "ol.entries",
        {},
        found.map((hit) => entry(hit, similar, scoring.values())),
      ),
      found.length === k && k < MOST && button(t("search.more"), more),
    ];
  }

  async function leaf(selection) {
    const found = await get("statements", { ...selection, limit: k });
    const summary = t(found.length < k ? "count.statements" : "search.first", { n: found.length });
    return list(found, summary, exporter("statements", selection, { label: t("export.all") }));
  }

  async function rank(asked) {
    const { hits, reading, statement } = await get("search", asked);
    const summary = [t("search.nearest", { n: hits.length }), reading && readingNote(reading)];
    return [
      statement && h("section.subject", {}, h("h2", {}, t("search.similarTo")), statementBlock(statement)),
      list(hits, summary, exporter("hits", asked)),
    ];
  }

  function run(isStep = false) {
    const q = phrase.value.trim();
    if (q) similar = null;
    const asked = { q, similar, language: language.value, ...scoring.values() };
    remember("search", { ...asked, ...filters.address(), k: k === PAGE ? null : k }, isStep);
    const ranked = () =>
      rank({ ...asked, ...filters.values(), k }).catch(async (error) => {
        // The server proposes --contains for a phrase in a language that no model covers.
        if (!q || filters.values().contains || !error.message.includes("--contains")) throw error;
        return [h("p.lead", {}, t("search.byWording")), await leaf({ ...filters.values(), contains: q })];
      });
    show(q || similar ? ranked : () => leaf(filters.values()));
  }

  const submit = () => ((k = PAGE), (similar = null), run(true));
  fill(
    root,
    form("query", submit, phrase, language, h("button.primary", {}, t("search.go"))),
    foldable("margin", t("search.options"), scoring.elements, filters.elements),
    results,
    announcement,
  );
  if (!similar) phrase.focus();
  run();
}
