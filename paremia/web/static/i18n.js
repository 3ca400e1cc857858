// Labels, numbers and names of languages, in the reader's language.

import en from "./labels/en.js";
import es from "./labels/es.js";
import fr from "./labels/fr.js";

const LABELS = { fr, en, es };
export const LOCALES = { fr: "Français", en: "English", es: "Español" };

const preferred = [localStorage.getItem("paremia.locale"), ...navigator.languages.map((tag) => tag.slice(0, 2))];
export let locale = preferred.find((code) => Object.hasOwn(LOCALES, code)) ?? "en";

export function setLocale(code) {
  localStorage.setItem("paremia.locale", (locale = code));
}

export const has = (key) => Object.hasOwn(LABELS[locale], key);

/** A label with its {values}. One written as [singular, plural] agrees with `n`. */
export function t(key, values = {}) {
  const forms = [LABELS[locale][key]].flat();
  const form = new Intl.PluralRules(locale).select(values.n) === "one" ? forms[0] : forms.at(-1);
  return form.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString(locale));
}

export const decimal = (value, digits = 2) =>
  value.toLocaleString(locale, { minimumFractionDigits: digits, maximumFractionDigits: digits });
export const percent = (value) => value.toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 });
export const moment = (time) => new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });

export function languageName(code) {
  if (has(`language.${code}`)) return t(`language.${code}`);
  try {
    return new Intl.DisplayNames(locale, { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export const modelName = (name) => ({ wikiri: "WikiRI", word2vec: "Word2Vec" })[name] ?? name;
