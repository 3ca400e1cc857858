// A table's columns, each with samples and a choice of what it becomes.

import { h, quoted } from "../dom.js";
import { languageName, t } from "../i18n.js";
import { TYPES, session } from "../session.js";
import { select } from "./controls.js";

const targets = () => [
  ...["text", "id", "source", "language"].map((name) => [name, t(`field.${name}`)]),
  ...TYPES.flatMap((type) => [
    ...session.languages.map((code) => [`${type}_${code}`, `${t(`type.${type}`)} (${languageName(code)})`]),
    [type, `${t(`type.${type}`)} (${t("import.rowLanguage")})`],
  ]),
  ["metadata", t("field.metadata")],
  ["ignore", t("field.ignore")],
];

export function mappingTable(columns, onChange) {
  const row = ({ header, target, samples }) => {
    const choice = select(target ? targets() : [["", t("import.undecided")], ...targets()], target, {
      "aria-label": t("import.meaningOf", { header }),
      "aria-invalid": !target && "true",
      onchange: () => onChange(header, choice.value),
    });
    const shown = samples.map((sample) => h("span", { dir: "auto" }, sample));
    return h("tr", {}, h("th", { scope: "row" }, quoted(header)), h("td", {}, choice), h("td.samples", {}, shown));
  };
  const head = ["import.column", "import.meaning", "import.samples"].map((key) => h("th", { scope: "col" }, t(key)));
  return h("table.mapping", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, columns.map(row)));
}
