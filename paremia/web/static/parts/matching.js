// Which pairs the queue and the families are made of.

import { follow, post } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { session } from "../session.js";
import { field, select } from "./controls.js";
import { jobProgress } from "./states.js";

export function matchControls(params, onChange) {
  const names = session.about.info.fields.filter((name) => name !== "id");
  const label = (name) => (name === "source" || name === "language" ? t(`field.${name}`).toLowerCase() : name);
  const fields = names.map((name) => [name, t("match.across", { name: label(name) })]);
  const across = select([["", t("match.any")], ...fields], params.get("across"), { onchange: onChange });
  const k = select(
    ["1", "3", "5", "10"].map((n) => [n, n]),
    params.get("k") ?? "5",
    { onchange: onChange },
  );
  const least = h("input", {
    type: "number",
    min: 0,
    max: 1,
    step: 0.05,
    value: params.get("min_score"),
    onchange: onChange,
  });
  const values = () => ({ across: across.value || null, k: k.value, min_score: least.value || null });
  return {
    elements: [field(t("match.pairs"), across), field(t("match.k"), k), field(t("match.least"), least)],
    values,

    /** The id of the finished match. The server keeps it until the collection changes. */
    async run(showProgress) {
      const job = await follow("matches", await post("matches", values()), (job) => showProgress?.(jobProgress(job)));
      return job.id;
    },
  };
}
