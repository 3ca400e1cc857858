// Drop a table, check how its columns are understood, and watch it come in.

import { follow, post, upload } from "../api.js";
import { fill, h, quoted } from "../dom.js";
import { languageName, t } from "../i18n.js";
import { button, check, checkbox, field, filePicker, languageOptions, select, textbox } from "../parts/controls.js";
import { mappingTable } from "../parts/mapping.js";
import { filler, jobProgress, problem, progress } from "../parts/states.js";
import { session } from "../session.js";

const RUNNING = "paremia.import";
const ENCODINGS = [
  "utf-8",
  "utf-16",
  "windows-1252",
  "macintosh",
  "windows-1250",
  "windows-1253",
  "windows-1255",
  "windows-1256",
];

function report(result, isTrial) {
  const counts = ["added", "changed", "unchanged", "removed"]
    .filter((name) => name === "added" || result[name])
    .map((name) =>
      h("li", {}, h("strong", {}, t("count.plain", { n: result[name] })), t(`report.${name}`, { n: result[name] })),
    );
  const some = (key, ids) =>
    ids.length && [t(key, { n: ids.length }), " ", quoted(ids.slice(0, 5).join(", ")), ids.length > 5 && "…"];
  const guessed = Object.entries(result.identified).map(([code, n]) => `${languageName(code)} (${n})`);
  const remarks = [
    guessed.length && t("report.identified", { languages: guessed.join(", ") }),
    some("report.withoutVector", result.without_vector),
    !result.removed && some("report.gone", result.gone),
    ...result.notes,
  ].filter(Boolean);
  const next = [
    h("a.button.primary", { href: "#search" }, t("view.search")),
    h("a.button", { href: "#review" }, t("view.review")),
  ];
  return h(
    "section.report",
    {},
    h("h2", {}, t(isTrial ? "report.trial" : "report.done")),
    h("ul.counts", {}, counts),
    remarks.map((remark) => h("p", {}, remark)),
    !isTrial && h("div.row", {}, next),
  );
}

/** The job is noted, so that its progress is found again after a visit to another view. */
async function watch(job, isTrial, interim, signal) {
  sessionStorage.setItem(RUNNING, JSON.stringify({ job, isTrial }));
  const stop = button(t("import.cancel"), () => post(`imports/${job.id}/cancel`).catch(() => null));
  const meter = h("div");
  interim([meter, h("p.hint", {}, t("import.meanwhile")), stop]);
  try {
    const { state, result } = await follow("imports", job, (job) => fill(meter, jobProgress(job)));
    await session.refresh();
    return state === "done" ? report(result, isTrial) : h("p", {}, t("import.cancelled"));
  } catch (error) {
    return [problem(error), error.status === 400 && h("p", {}, t("import.unchanged"))];
  } finally {
    if (!signal.aborted) sessionStorage.removeItem(RUNNING);
  }
}

function ruleControls(name) {
  const controls = {
    source: textbox("", { placeholder: name.replace(/\.[^.]*$/, ""), maxlength: 200 }),
    language: textbox("", { placeholder: "fr, la, osp…", maxlength: 200 }),
    annotation_language: select(languageOptions(t("import.rowLanguage"))),
    id_prefix: textbox("", { maxlength: 200 }),
  };
  const flags = { update: checkbox(false), sync: checkbox(false) };
  const label = (key) => t(`option.${key.replace("_", "-")}`);
  return {
    fields: Object.entries(controls).map(([key, control]) => field(label(key), control)),
    flags: Object.entries(flags).map(([key, control]) => check(label(key), control)),
    values: () =>
      Object.fromEntries([
        ...Object.entries(controls)
          .filter(([, { value }]) => value.trim())
          .map(([key, { value }]) => [key, value.trim()]),
        ...Object.entries(flags).map(([key, { checked }]) => [key, checked]),
      ]),
  };
}

function preparation({ id, name }, start) {
  const columns = new Map();
  const rules = ruleControls(name);
  const [table, sheetField] = [h("div"), h("div")];
  const show = filler(table);
  const reread = () => (columns.clear(), look());
  const encoding = select([["", t("search.detect")], ...ENCODINGS.map((name) => [name, name])], "", {
    onchange: reread,
  });
  const sentences = checkbox(false, { onchange: reread });
  let sheet;
  const layout = () => ({
    columns: Object.fromEntries(columns),
    encoding: encoding.value || null,
    sheet: sheet?.value || null,
    sentences: sentences.checked,
  });
  const run = (dry_run) => start({ upload: id, ...layout(), ...rules.values(), dry_run });
  const buttons = [button(t("import.run"), () => run(false), "primary"), button(t("import.try"), () => run(true))];

  function remap(header, target, shown) {
    // Where no header was recognised, the other columns are kept as metadata once one has a meaning.
    const isUnknown = shown.every((column) => !column.target);
    columns.set(header, target);
    if (isUnknown && ["metadata", "ignore", "source", "language"].includes(target)) return;
    look(header);
  }

  async function look(focused) {
    for (const control of buttons) control.disabled = true;
    await show(async () => {
      const preview = await post(`uploads/${id}/preview`, layout());
      if (!sheet && preview.sheets.length > 1) {
        sheet = select([["", t("import.allSheets")], ...preview.sheets.map((name) => [name, name])], "", {
          onchange: reread,
        });
        fill(sheetField, field(t("option.sheet"), sheet));
      }
      const isUndecided = preview.columns.some((column) => !column.target);
      for (const control of buttons) control.disabled = isUndecided || !preview.rows || Boolean(preview.problem);
      return [
        h(
          "p.hint",
          {},
          t(preview.more ? "import.manyRows" : "import.rows", { n: preview.rows }),
          " ",
          preview.rows && t("import.check"),
        ),
        preview.rows && mappingTable(preview.columns, (header, target) => remap(header, target, preview.columns)),
        preview.notes.map((note) => h("p.hint", {}, note)),
        (isUndecided || preview.problem) && problem({ message: preview.problem ?? t("import.decide"), status: 400 }),
      ];
    });
    const label = focused && t("import.meaningOf", { header: focused });
    [...table.querySelectorAll("select")].find((choice) => choice.ariaLabel === label)?.focus();
  }

  look();
  const options = [
    h("div.row", {}, rules.fields, field(t("option.encoding"), encoding)),
    rules.flags,
    /\.txt$/i.test(name) && check(t("option.sentences"), sentences),
  ];
  return h(
    "section",
    {},
    h("h2", {}, quoted(name)),
    sheetField,
    table,
    h("details", {}, h("summary", {}, t("import.options")), options),
    h("div.row", {}, buttons),
  );
}

export default function importing(root, _, signal) {
  const [file, outcome] = [h("div"), h("div.outcome", { "aria-live": "polite" })];
  const [showFile, showOutcome] = [filler(file), filler(outcome)];

  async function start(asked) {
    file.inert = true;
    await showOutcome(async (interim) => {
      const ended = await watch(await post("imports", asked), asked.dry_run, interim, signal);
      if (!asked.dry_run && ended.matches?.(".report")) fill(file);
      return ended;
    });
    file.inert = false;
    outcome.scrollIntoView({ block: "nearest" });
  }

  function take(chosen) {
    fill(outcome);
    showFile(async (interim) => {
      interim(progress(t("import.sending")));
      return preparation(await upload(chosen, session.about.upload_bytes), start);
    });
  }

  const over = (isOver) => () => zone.classList.toggle("over", isOver);
  const zone = h(
    "div.dropzone",
    { ondragover: over(true), ondragleave: over(false), ondrop: over(false) },
    h("h2", {}, t("import.drop")),
    h("p.hint", {}, t("import.formats", { n: session.about.upload_bytes >> 20 })),
    filePicker(t("import.choose"), take),
  );
  addEventListener("drop", ({ dataTransfer }) => dataTransfer.files.length && take(dataTransfer.files[0]), { signal });
  fill(root, zone, file, outcome, h("p.hint.primer", {}, t("import.primer")));
  const running = JSON.parse(sessionStorage.getItem(RUNNING));
  if (running) showOutcome((interim) => watch(running.job, running.isTrial, interim, signal));
}
