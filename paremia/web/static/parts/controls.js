// Form controls that several views share.

import { download } from "../api.js";
import { fill, h } from "../dom.js";
import { decimal, languageName, t } from "../i18n.js";
import { session } from "../session.js";
import { problem } from "./states.js";

export const button = (label, onclick, kind = "plain") => h(`button.${kind}`, { type: "button", onclick }, label);
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);
export const check = (label, control) => h("label.check", {}, control, label);
export const checkbox = (checked, attributes) => h("input", { type: "checkbox", checked, ...attributes });
export const textbox = (value, attributes) =>
  h("input", { type: "text", dir: "auto", autocomplete: "off", maxlength: 2000, value, ...attributes });
export const form = (kind, submit, ...children) =>
  h(`form.${kind}`, { onsubmit: (event) => (event.preventDefault(), submit()) }, children);

/** Options that are at hand in a wide window, and folded away in a narrow one. */
export const foldable = (kind, label, ...children) =>
  h(`details.foldable.${kind}`, { open: matchMedia("(min-width: 56rem)").matches }, h("summary", {}, label), children);

export const toolbar = (...children) => foldable("toolbar", t("app.options"), h("div.row", {}, children));

/** `options` are [value, label]. A chosen value that is not among them, as from a shared address, is added. */
export function select(options, chosen, attributes) {
  const all = !chosen || options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  return h(
    "select",
    attributes,
    all.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

export const languageOptions = (none, codes = session.languages) => [
  ["", none],
  ...codes.map((code) => [code, languageName(code)]),
];

/** The annotation types, their language and p. `values()` leaves out what is at the collection's default. */
export function scoringControls(params, onChange) {
  const chosen = params.getAll("types");
  const boxes = session.types.map((type) => checkbox(!chosen.length || chosen.includes(type), { value: type }));
  const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  for (const box of boxes) {
    box.addEventListener("change", () => (ticked().length ? onChange() : (box.checked = true)));
  }
  let isSet = params.has("p");
  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.01, "aria-label": t("scoring.p") });
  slider.value = params.get("p") ?? session.about.info.p;
  const shown = h("output", {}, `p = ${decimal(slider.valueAsNumber)}`);
  let timer;
  slider.addEventListener("input", () => {
    isSet = true;
    fill(shown, `p = ${decimal(slider.valueAsNumber)}`);
    clearTimeout(timer);
    timer = setTimeout(() => slider.isConnected && onChange(), 120);
  });
  const language = select(languageOptions(t("scoring.anyLanguage")), params.get("languages"), { onchange: onChange });
  const types = boxes.map((box) => check(t(`type.${box.value}`), box));
  const ends = h("div.ends", {}, h("span", {}, "Word2Vec"), shown, h("span", {}, "WikiRI"));
  return {
    elements: [
      boxes.length > 1 && h("fieldset", {}, h("legend", {}, t("scoring.types")), types),
      field(t("scoring.language"), language),
      h("fieldset.slider", { title: t("scoring.help") }, h("legend", {}, t("scoring.p")), slider, ends),
    ],
    values: () => ({
      types: ticked().length < boxes.length ? ticked() : [],
      languages: language.value,
      p: isSet ? slider.value : null,
    }),
  };
}

const FORMATS = { xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", graphml: "GraphML (Gephi)" };

/** One button for each format. `path` lacks its ending. */
export function exporter(path, values, { label = t("export.label"), graph = false } = {}) {
  const trouble = h("div");
  const save = (format) => download(`${path}.${format}`, values).then(() => null, problem);
  const buttons = Object.entries(FORMATS)
    .filter(([format]) => graph || format !== "graphml")
    .map(([format, name]) => button(name, async () => fill(trouble, await save(format)), "link"));
  return h("div.export", { role: "group", "aria-label": label }, h("span", {}, label), buttons, trouble);
}

export function reviewerField(onChange) {
  const input = textbox(session.reviewer, { maxlength: 200, size: 14 });
  input.addEventListener("change", () => {
    session.reviewer = input.value;
    input.value = session.reviewer;
    onChange?.();
  });
  return field(t("verdict.reviewer"), input);
}

export function filePicker(label, onFile, kind = "plain") {
  const input = h("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    if (input.files.length) onFile(input.files[0]);
    input.value = "";
  });
  return [button(label, () => input.click(), kind), input];
}
