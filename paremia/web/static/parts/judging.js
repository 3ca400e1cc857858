// The words of a verdict, and a form for giving one outside the queue.

import { get, post } from "../api.js";
import { h, quoted } from "../dom.js";
import { moment, t } from "../i18n.js";
import { session } from "../session.js";
import { button, field, reviewerField, select, textbox } from "./controls.js";
import { filler } from "./states.js";

export const VERDICTS = ["accept", "reject", "unsure"];
export const RELATIONS = ["same saying", "variant", "same lesson", "opposite"];

export function verdictLabel({ verdict, relation, status }) {
  return [
    h(`span.verdict.${verdict}`, {}, t(`verdict.${verdict}.done`)),
    relation && ` · ${t(`relation.${relation}`)}`,
    status !== "current" && [" ", h("span.flag", {}, t(`verdict.${status}`))],
  ];
}

export const undoVerdict = ({ a, b }) => post("verdicts/undo", { reviewer: session.reviewer, pair: [a, b] });

export function judgingForm(a, b) {
  const given = h("div", { "aria-live": "polite" });
  const show = filler(given);
  const relations = RELATIONS.map((name) => [name, t(`relation.${name}`)]);
  const relation = select([["", "—"], ...relations]);
  const note = textbox("");
  const line = (verdict) =>
    h(
      "li",
      {},
      verdictLabel(verdict),
      h("span.faint", {}, " · ", quoted(verdict.reviewer), " · ", moment(verdict.time), " "),
      verdict.reviewer === session.reviewer && button(t("review.undo"), () => list(() => undoVerdict(verdict)), "link"),
      verdict.note && h("p.note", { dir: "auto" }, verdict.note),
    );
  const list = (change) =>
    show(async () => {
      await change?.();
      const { verdicts } = await get("verdicts", { id: a, limit: 1000 });
      return h("ul.given", {}, verdicts.filter((verdict) => [verdict.a, verdict.b].includes(b)).map(line));
    });
  const give = (verdict) => () =>
    post("verdicts", { a, b, verdict, relation: relation.value || null, note: note.value, reviewer: session.reviewer });
  list();
  return h(
    "section.judging",
    {},
    h("h2", {}, t("verdict.yours")),
    h(
      "div.row",
      {},
      reviewerField(list),
      field(t("verdict.relation"), relation),
      h("div.grow", {}, field(t("verdict.note"), note)),
      VERDICTS.map((verdict) => button(t(`verdict.${verdict}`), () => list(give(verdict)), verdict)),
    ),
    given,
  );
}
