// The queue of pairs to judge, driven by the keyboard.

import { link, remember } from "../address.js";
import { get, post } from "../api.js";
import { fill, h, quoted } from "../dom.js";
import { decimal, t } from "../i18n.js";
import { facingPages, partsTable } from "../parts/comparison.js";
import { button, exporter, field, reviewerField, textbox, toolbar } from "../parts/controls.js";
import { RELATIONS, VERDICTS, verdictLabel } from "../parts/judging.js";
import { matchControls } from "../parts/matching.js";
import { empty, filler, problem, progress } from "../parts/states.js";
import { session } from "../session.js";

const BATCH = 25;
const KEYS = { accept: "a", reject: "r", unsure: "u" };
const nameOf = ({ a, b }) => JSON.stringify([a, b].sort());

/** One reviewer's way through one match. Skipped pairs stay unjudged, and come back at the next visit. */
class Queue {
  pairs = [];
  skipped = new Set();

  constructor(match, reviewer) {
    Object.assign(this, { match, reviewer });
  }

  async load() {
    const asked = { reviewer: this.reviewer, offset: this.skipped.size, limit: BATCH };
    const read = async () => get(`matches/${this.id}/queue`, asked);
    this.id ??= await this.match.run();
    // The server forgets its matches when it restarts.
    const queue = await read().catch(async (error) => {
      if (error.status !== 404) throw error;
      this.id = await this.match.run();
      return read();
    });
    Object.assign(this, queue);
  }

  /** The pair to judge now, with its comparison. The next one's is fetched meanwhile. */
  async head() {
    if (!this.pairs.length) await this.load();
    const [pair, next] = this.pairs;
    const compare = ({ a, b }) => get("compare", { a, b });
    if (next) next.fetched ??= compare(next).catch(() => null);
    if (pair) pair.comparison ??= (await pair.fetched) ?? (await compare(pair));
    return pair;
  }

  async judge(details) {
    const { a, b } = this.pairs[0];
    const verdict = await post("verdicts", { a, b, ...details, reviewer: this.reviewer });
    this.judged += this.pairs.shift().isOutside ? 0 : 1;
    return verdict;
  }

  skip() {
    const pair = this.pairs.shift();
    if (!pair.isOutside) this.skipped.add(nameOf(pair));
  }

  /** The pair is shown again even if it was judged in another list, so that nothing is taken back unseen. */
  async undo() {
    const verdict = await post("verdicts/undo", { reviewer: this.reviewer });
    const before = this.judged;
    await this.load();
    const { a, b, relation, note } = verdict;
    const listed = this.pairs.find((pair) => nameOf(pair) === nameOf(verdict));
    const others = this.pairs.filter((pair) => pair !== listed && !this.skipped.has(nameOf(pair)));
    this.pairs = [{ a, b, ...listed, relation, note, isOutside: this.judged === before }, ...others];
    return verdict;
  }
}

/** The letter or digit of a key, also on keyboards where digits need Shift or letters are not Latin. */
function keyOf({ key, code }) {
  if (code.startsWith("Digit")) return code.at(-1);
  return /^[\x20-\x7e]+$/.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase();
}

function desk(queue, signal) {
  const [meter, card, trouble] = [h("div"), h("div.card", { tabindex: -1 }), h("div")];
  const last = h("p.last", { role: "status" });
  const note = textbox("");
  const shortcuts = new Map();
  let relation = null;
  let isBusy = false;

  const keyed = (key, label, action, kind) => {
    const control = button([h("kbd", { "aria-hidden": "true" }, key.toUpperCase()), label], action, kind);
    control.setAttribute("aria-keyshortcuts", key);
    shortcuts.set(key, action);
    return control;
  };
  const chips = RELATIONS.map((name, place) =>
    keyed(`${place + 1}`, t(`relation.${name}`), () => relate(relation === name ? null : name), "chip"),
  );

  function relate(name) {
    relation = name;
    chips.forEach((chip, place) => chip.setAttribute("aria-pressed", RELATIONS[place] === name));
  }

  function drawPair(pair) {
    const { comparison, mutual, a, b } = pair;
    const scored = comparison.score !== null;
    const about = [
      scored && h("strong", {}, `${t("compare.score")} ${decimal(comparison.score)}`),
      mutual && ` · ${t("review.mutual")}`,
    ];
    const parts = scored && h("details", {}, h("summary", {}, t("review.why")), partsTable(comparison));
    const open = h("a", { href: link("compare", { a, b }) }, t("view.compare"));
    return [h("div.summary", {}, h("p", {}, about), open), facingPages(comparison), parts];
  }

  function drawEnd() {
    if (!queue.total) return empty(t("review.noPairs"), t("review.noPairsHelp"));
    if (!queue.skipped.size)
      return empty(t("review.done"), t("review.doneHelp"), h("a", { href: "#verdicts" }, t("view.verdicts")));
    const again = button(t("review.again"), () => act(() => queue.skipped.clear()));
    return empty(t("review.end"), t("review.skipped", { n: queue.skipped.size }), again);
  }

  /** Keys are ignored until the next pair is on the screen: nobody can have judged it yet. */
  async function act(change) {
    if (isBusy) return;
    isBusy = true;
    try {
      await change?.();
      await advance();
    } catch (error) {
      fill(trouble, problem(error));
    } finally {
      isBusy = false;
    }
  }

  async function advance() {
    const pair = await queue.head().catch((error) => ({ error }));
    relate(pair?.relation || null);
    note.value = pair?.note ?? "";
    fill(trouble);
    fill(meter, queue.total && progress(t("review.progress", queue), queue.judged, queue.total));
    fill(card, pair?.error ? problem(pair.error, () => act()) : pair ? drawPair(pair) : drawEnd());
    for (const control of [...verdictButtons, ...chips, note]) control.disabled = !pair?.comparison;
    skipButton.disabled = !queue.pairs.length;
  }

  const report = (lead, verdict) =>
    fill(
      last,
      lead,
      verdictLabel(verdict),
      " · ",
      quoted(verdict.a_text || verdict.a),
      " — ",
      quoted(verdict.b_text || verdict.b),
    );
  const judge = (verdict) =>
    queue.pairs[0]?.comparison &&
    act(async () => report("", await queue.judge({ verdict, relation, note: note.value })));
  const skip = () => queue.pairs.length && act(() => queue.skip());
  const undo = () => act(async () => report(`${t("review.undone")} `, await queue.undo()));
  const verdictButtons = VERDICTS.map((name) => keyed(KEYS[name], t(`verdict.${name}`), () => judge(name), name));
  const skipButton = keyed("s", t("review.skip"), skip);
  shortcuts.set("n", () => note.focus());

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !card.isConnected) return;
    if (event.target === note && (event.key === "Enter" || event.key === "Escape")) card.focus({ preventScroll: true });
    const action = !event.target.matches("input, select") && shortcuts.get(keyOf(event));
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  }
  addEventListener("keydown", onKey, { signal });

  act();
  const controls = h(
    "div.controls",
    {},
    trouble,
    h(
      "div.row",
      {},
      h("fieldset", {}, h("legend", {}, t("verdict.relation")), chips),
      h("div.grow", {}, field([t("verdict.note"), " ", h("kbd", { "aria-hidden": "true" }, "N")], note)),
    ),
    h("div.row.verdict-keys", {}, verdictButtons, h("span.grow"), skipButton, keyed("z", t("review.undo"), undo)),
    last,
  );
  return [meter, card, controls, exporter(`${queue.id}/pairs`, {}, { label: t("export.pairs"), graph: true })];
}

export default function review(root, params, signal) {
  const body = h("div");
  const show = filler(body);
  const match = matchControls(params, start);

  function start() {
    remember("review", match.values());
    // The keys of a verdict must not go on changing the option that was just set.
    if (root.contains(document.activeElement)) document.activeElement.blur();
    fill(body);
    show(async (interim) => {
      if (!session.reviewer) return empty(t("review.who"), t("review.whoHelp"));
      const queue = new Queue(match, session.reviewer);
      queue.id = await match.run(interim);
      await queue.head().catch(() => null);
      return desk(queue, signal);
    });
  }

  const options = toolbar(match.elements, h("span.grow"), reviewerField(start));
  options.open ||= !session.reviewer;
  fill(root, options, body);
  start();
}
