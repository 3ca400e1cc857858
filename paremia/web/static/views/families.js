// A map of the families, and one of them in full.

import { remember } from "../address.js";
import { get } from "../api.js";
import { fill, h, quoted } from "../dom.js";
import { languageName, t } from "../i18n.js";
import { backbone } from "../parts/backbone.js";
import { button, exporter, field, textbox, toolbar } from "../parts/controls.js";
import { familyArcs, neighbourList } from "../parts/family-arcs.js";
import { familyMap } from "../parts/family-map.js";
import { matchControls } from "../parts/matching.js";
import { empty, filler } from "../parts/states.js";
import { session } from "../session.js";

const PAGE = 16;
const TINTS = 7;

/** A colour for each source or, where there is only one, for each language. */
function colours() {
  const { sources, languages } = session.about.info;
  const bySource = Object.keys(sources).length > 1;
  const all = Object.keys(bySource ? sources : languages);
  const names = all.slice(0, TINTS);
  const keys = names.map((name, place) => h(`li.tint${place}`, {}, quoted(bySource ? name : languageName(name))));
  return {
    tint: (statement) => `tint${names.indexOf(bySource ? statement.source : statement.language)}`,
    legend: h("ul.legend", {}, keys, all.length > TINTS && h("li", {}, t("families.others"))),
  };
}

export default function families(root, params) {
  let offset = Math.max(0, Number(params.get("offset")) || 0);
  let chosen = Number(params.get("family"));
  const body = h("div");
  const show = filler(body);
  const turnTo = (place) => ((offset = place), (chosen = null), run());
  const match = matchControls(params, () => turnTo(0));
  const contains = textbox(params.get("contains"), { type: "search", onchange: () => turnTo(0) });
  const record = () =>
    root.isConnected &&
    remember("families", {
      ...match.values(),
      contains: contains.value,
      offset: offset || null,
      family: chosen || null,
    });

  function page(found, id) {
    const { tint, legend } = colours();
    const detail = h("section.detail");
    const map = familyMap(found, tint, (number) => {
      choose(number);
      detail.scrollTo(0, 0);
      if (detail.offsetLeft <= map.element.offsetLeft) detail.scrollIntoView();
    });

    function choose(number) {
      const family = found.families.find((family) => family.number === number) ?? found.families[0];
      map.choose((chosen = family.number));
      record();
      const { size, members } = family;
      const count = t(size > members.length ? "families.some" : "count.statements", { n: size, shown: members.length });
      const title = h("h2", {}, t("families.number", { number: `${chosen}` }), " ", h("span.faint", {}, count));
      fill(detail, title, h("p.hint", {}, t("families.arcs")), familyArcs(family, tint), neighbourList(family));
    }

    choose(chosen);
    const end = offset + found.families.length;
    const pager = [
      offset > 0 && button(t("page.previous"), () => turnTo(Math.max(0, offset - PAGE)), "link"),
      end < found.total && button(t("page.next"), () => turnTo(end), "link"),
    ];
    const overview = [
      h(
        "div.summary",
        {},
        h("p", {}, t("families.range", { from: offset + 1, to: end, n: found.total })),
        h("p.actions", {}, pager),
      ),
      legend,
      map.element,
      h("p.hint", {}, t("families.help")),
      exporter(`${id}/families`, { contains: contains.value }, { label: t("export.families") }),
      exporter(`${id}/pairs`, {}, { label: t("export.pairs"), graph: true }),
    ];
    return h("div.atlas", {}, h("div", {}, overview), detail);
  }

  function run() {
    record();
    show(async (interim) => {
      const id = await match.run(interim);
      const found = await get(`matches/${id}/families`, { contains: contains.value.trim(), offset, limit: PAGE });
      for (const family of found.families) Object.assign(family, backbone(family));
      return found.families.length ? page(found, id) : empty(t("families.none"), t("families.noneHelp"));
    });
  }

  fill(root, toolbar(field(t("option.contains"), contains), match.elements), body);
  run();
}
