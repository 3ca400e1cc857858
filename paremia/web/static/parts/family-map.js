// Families as constellations on a grid. Linked families are placed near each other and joined by a line.

import { fill, h, svg } from "../dom.js";
import { locale, t } from "../i18n.js";
import { textOf } from "./statement.js";

const CELL = { width: 148, height: 142, figure: 42 };

/** Each family's cell. The largest stays first. Others swap places for as long as that shortens the lines. */
function arrange(families, bridges, columns) {
  const cells = new Map(families.map(({ number }, place) => [number, [place % columns, Math.floor(place / columns)]]));
  const span = ({ a, b }) => Math.hypot(cells.get(a)[0] - cells.get(b)[0], cells.get(a)[1] - cells.get(b)[1]);
  const length = () => bridges.reduce((sum, bridge) => sum + bridge.score * span(bridge), 0);
  const swap = (a, b) => {
    const held = cells.get(a);
    cells.set(a, cells.get(b)).set(b, held);
  };
  for (let best = length(), before = Infinity; best < before;) {
    before = best;
    for (const { number: a } of families.slice(1)) {
      for (const { number: b } of families.slice(1)) {
        swap(a, b);
        if (length() < best - 1e-9) best = length();
        else swap(a, b);
      }
    }
  }
  return cells;
}

/** The best connected member stands in the middle of a large family. */
function constellation({ members, links }, tint) {
  const hub = members.length > 4 ? 1 : 0;
  const radius = Math.min(31, 12 + 3.5 * members.length);
  const points = new Map(
    members.map(({ id }, place) => {
      const angle = (2 * Math.PI * (place - hub)) / (members.length - hub) - (members.length > 2 ? Math.PI / 2 : 0);
      return [id, place < hub ? [0, 0] : [radius * Math.cos(angle), radius * Math.sin(angle)]];
    }),
  );
  const lines = links
    .filter(({ a, b }) => points.has(a) && points.has(b))
    .map(({ a, b, score }) => svg("path", { class: "tie", d: `M${points.get(a)}L${points.get(b)}`, "--score": score }));
  const dots = members.map((member) => {
    const [cx, cy] = points.get(member.id);
    return svg("circle", { cx, cy, r: members.length > 16 ? 2.5 : 4.5, class: `dot ${tint(member)}` });
  });
  const halo = svg("circle", { r: radius + 8, class: "halo" });
  return svg("svg", { viewBox: "-42 -42 84 84", width: 84, height: 84, "aria-hidden": "true" }, halo, lines, dots);
}

/** A member that the reader can read: as written or, failing that, in its literal sense. */
function caption({ members }) {
  const own = members.find(({ language, text }) => text && language === locale);
  const [first] = members;
  return own?.text ?? first.annotations[`literal_${locale}`] ?? textOf(first);
}

export function familyMap({ families, bridges }, tint, onChoose) {
  const element = h("div.map", { role: "group", "aria-label": t("view.families") });
  let chosen, width;

  function highlight() {
    for (const item of element.querySelectorAll("[data-families]")) {
      const isChosen = item.dataset.families.split(" ").includes(`${chosen}`);
      item.classList.toggle("chosen", isChosen);
      if (item.matches("button")) item.setAttribute("aria-pressed", isChosen);
    }
  }

  function draw() {
    const columns = Math.max(2, Math.floor(width / CELL.width));
    const cells = arrange(families, bridges, columns);
    const centre = (number) => [
      ((cells.get(number)[0] + 0.5) * width) / columns,
      cells.get(number)[1] * CELL.height + CELL.figure,
    ];
    const lines = bridges.map(({ a, b }) => {
      const [[x1, y1], [x2, y2]] = [centre(a), centre(b)];
      // A straight line would seem to join the families that it passes.
      const bend = Math.hypot(x2 - x1, y2 - y1) > 1.5 * CELL.width ? 0.3 : 0.08;
      const side = Math.sign(x2 - x1) || Math.sign(y2 - y1) * (x1 < width / 2 ? 1 : -1);
      const control = [(x1 + x2) / 2 + side * (y2 - y1) * bend, (y1 + y2) / 2 - side * (x2 - x1) * bend];
      return svg("path", { d: `M${x1},${y1}Q${control} ${x2},${y2}`, "data-families": `${a} ${b}` });
    });
    const inReadingOrder = families.toSorted(
      ({ number: a }, { number: b }) => centre(a)[1] - centre(b)[1] || centre(a)[0] - centre(b)[0],
    );
    const buttons = inReadingOrder.map((family) =>
      h(
        "button.family",
        {
          type: "button",
          "data-families": family.number,
          title: t("count.statements", { n: family.size }),
          onclick: () => onChoose(family.number),
        },
        constellation(family, tint),
        h("span", { dir: "auto" }, family.members.length && caption(family)),
      ),
    );
    element.style.setProperty(
      "grid-template",
      `repeat(${Math.ceil(families.length / columns)}, ${CELL.height}px) / repeat(${columns}, minmax(0, 1fr))`,
    );
    fill(element, svg("svg", { class: "bridges", "aria-hidden": "true" }, lines), buttons);
    highlight();
  }

  // Drawing changes the height, which an observer must not do while it is being told of sizes.
  new ResizeObserver(() => {
    if (element.clientWidth && element.clientWidth !== width) requestAnimationFrame(draw);
    width = element.clientWidth || width;
  }).observe(element);
  return { element, choose: (number) => ((chosen = number), highlight()) };
}
