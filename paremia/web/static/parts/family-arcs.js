// One family in full: its statements as a list, with its links as arcs in the margin.

import { link } from "../address.js";
import { fill, h, svg } from "../dom.js";
import { decimal, t } from "../i18n.js";
import { statementBlock, textOf } from "./statement.js";

const MARGIN = 52;

export function familyArcs({ members, links }, tint) {
  const picture = svg("svg", { width: MARGIN + 8, "aria-hidden": "true" });
  const rows = new Map(members.map((member) => [member.id, h("li")]));
  for (const member of members) {
    const { id } = member;
    const closest = links.find(({ a, b }) => a === id || b === id);
    const actions = [
      closest &&
        h(
          "a",
          { href: link("compare", { a: id, b: closest.a === id ? closest.b : closest.a }) },
          t("families.closest", { score: decimal(closest.score) }),
        ),
      h("a", { href: link("search", { similar: id }) }, t("search.similar")),
    ];
    fill(rows.get(id), statementBlock(member, { withMetadata: false }), h("p.actions", {}, actions));
  }
  const list = h("ul", {}, [...rows.values()]);

  function draw() {
    const y = (id) => rows.get(id).offsetTop + 15;
    const arcs = links.map(({ a, b, score, mutual }) => {
      const bulge = MARGIN - 1.3 * (MARGIN - 4) * Math.sqrt(Math.abs(y(a) - y(b)) / list.offsetHeight);
      const d = `M${MARGIN},${y(a)}C${bulge},${y(a)} ${bulge},${y(b)} ${MARGIN},${y(b)}`;
      return svg("path", { d, class: mutual ? "tie mutual" : "tie", "--score": score });
    });
    const dots = members.map((member) =>
      svg("circle", { cx: MARGIN, cy: y(member.id), r: 5.5, class: `dot ${tint(member)}` }),
    );
    fill(picture, arcs, dots);
  }
  new ResizeObserver(() => list.offsetHeight && draw()).observe(list);
  return h("div.arcs", {}, picture, list);
}

export function neighbourList({ neighbours }) {
  const line = (near) =>
    h(
      "li",
      {},
      h("a", { href: link("compare", { a: near.member, b: near.id }), dir: "auto" }, textOf(near)),
      h(
        "span.faint",
        {},
        near.family && `${t("families.number", { number: `${near.family}` })} · `,
        decimal(near.score),
      ),
    );
  return neighbours.length && [h("h3", {}, t("families.neighbours")), h("ul.choices", {}, neighbours.map(line))];
}
