// The verdicts given so far, and what can be learned from them.

import { link, remember } from "../address.js";
import { get, post, upload } from "../api.js";
import { fill, h, quoted } from "../dom.js";
import { decimal, has, modelName, moment, percent, t } from "../i18n.js";
import { button, check, checkbox, exporter, filePicker } from "../parts/controls.js";
import { VERDICTS, undoVerdict, verdictLabel } from "../parts/judging.js";
import { empty, filler, progress } from "../parts/states.js";
import { session } from "../session.js";

const PAGE = 50;

function tuningTable(tuned) {
  const { info } = session.about;
  const row = (name, now, learned) =>
    h("tr", {}, h("th", { scope: "row" }, name), h("td.number", {}, now), h("td.number", {}, learned));
  const weights = Object.entries(tuned.weights)
    .filter(([name]) => name in info.models || session.types.includes(name))
    .map(([name, weight]) =>
      row(has(`type.${name}`) ? t(`type.${name}`) : modelName(name), decimal(info.weights[name]), decimal(weight)),
    );
  return h(
    "table.parts",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        ["tune.now", "tune.learned"].map((key) => h("th.number", { scope: "col" }, t(key))),
      ),
    ),
    h("tbody", {}, row("p", decimal(info.p), decimal(tuned.p)), weights),
    h("tfoot", {}, row(t("tune.agreement"), percent(tuned.before), percent(tuned.after))),
  );
}

function tuning(whose) {
  const outcome = h("div", { "aria-live": "polite" });
  const show = filler(outcome);
  const apply = () =>
    show(async () => {
      await post("tune", { ...whose(), apply: true });
      await session.refresh();
      return h("p.success", {}, t("tune.applied", { p: decimal(session.about.info.p) }));
    });
  const learn = () =>
    show(async (interim) => {
      interim(progress(t("stage.other")));
      const tuned = await post("tune", whose());
      const gains = tuned.after > tuned.before;
      return [
        tuningTable(tuned),
        h("p.hint", {}, t("tune.method", tuned)),
        h("p", {}, t(gains ? "tune.gain" : "tune.noGain")),
        button(t("tune.apply"), apply, gains ? "primary" : "plain"),
      ];
    });
  return h(
    "section",
    {},
    h("h2", {}, t("tune.title")),
    h("p.hint", {}, t("tune.help")),
    button(t("tune.run"), learn),
    outcome,
  );
}

function importing(onDone) {
  const outcome = h("div", { "aria-live": "polite" });
  const show = filler(outcome);
  const add = (file) =>
    show(async () => {
      const { id } = await upload(file, session.about.upload_bytes);
      const { added } = await post("verdicts/import", { upload: id, reviewer: session.reviewer });
      onDone();
      return h("p.success", {}, t("verdicts.added", { n: added }));
    });
  return h(
    "section",
    {},
    h("h2", {}, t("verdicts.import")),
    h("p.hint", {}, t("verdicts.importHelp")),
    filePicker(t("import.choose"), add),
    outcome,
  );
}

export default function verdicts(root, params) {
  let offset = 0;
  const listing = h("div");
  const show = filler(listing);
  const turnTo = (place) => ((offset = place), run());
  const mine = checkbox(params.has("mine"), { onchange: () => turnTo(0), disabled: !session.reviewer });
  const whose = () => ({ reviewer: mine.checked ? session.reviewer : null });

  function entry(verdict) {
    const { a, b, a_text, b_text, note, reviewer, time, status } = verdict;
    const actions = [
      status !== "deleted" && h("a", { href: link("compare", { a, b }) }, t("view.compare")),
      reviewer === session.reviewer && button(t("review.undo"), () => run(() => undoVerdict(verdict)), "link"),
    ];
    const about = h("p", {}, verdictLabel(verdict), h("span.faint", {}, " · ", quoted(reviewer), " · ", moment(time)));
    return h(
      "li",
      {},
      h("div.summary", {}, about, h("p.actions", {}, actions)),
      h(
        "div.halves",
        {},
        [a_text || a, b_text || b].map((text) => h("p.saying", { dir: "auto" }, text)),
      ),
      note && h("p.note", { dir: "auto" }, note),
    );
  }

  function run(change) {
    if (root.isConnected) remember("verdicts", { mine: mine.checked ? 1 : null });
    show(async () => {
      await change?.();
      const found = await get("verdicts", { ...whose(), offset, limit: PAGE });
      if (!found.total)
        return empty(
          t("verdicts.none"),
          t("verdicts.noneHelp"),
          h("a.button.primary", { href: "#review" }, t("view.review")),
        );
      const counts = VERDICTS.map((name) => t(`verdicts.${name}`, { n: found.counts[name] ?? 0 })).join(" · ");
      const pager = [
        offset > 0 && button(t("page.previous"), () => turnTo(offset - PAGE), "link"),
        offset + PAGE < found.total && button(t("page.next"), () => turnTo(offset + PAGE), "link"),
      ];
      return [
        h("div.summary", {}, h("p", {}, counts), exporter("verdicts", whose())),
        h("ul.ledger", {}, found.verdicts.map(entry)),
        h("p.actions", {}, pager),
      ];
    });
  }

  fill(
    root,
    listing,
    h(
      "div.margin",
      {},
      check(t("verdicts.mine"), mine),
      tuning(whose),
      importing(() => turnTo(0)),
    ),
  );
  run();
}
