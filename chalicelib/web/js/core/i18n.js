// The client's own words. Sentences that state a rule come from the API, in the same language.

import { config } from "./config.js";
import { fetchJson } from "./http.js";
import { forGood } from "./saved.js";

export const LANGUAGES = { en: "English", ro: "Română", ru: "Русский", bn: "বাংলা" };

export let language = "en";
let catalogue = {};

export async function loadLanguage(chosen, { keep = true } = {}) {
  const wishes = [chosen, forGood.get("language"), ...navigator.languages.map((tag) => tag.split("-")[0])];
  const code = wishes.find((wish) => Object.hasOwn(LANGUAGES, wish)) ?? config.default_language;
  catalogue = await fetchJson(`locales/${code}.json`);
  language = document.documentElement.lang = code;
  if (chosen && keep) forGood.set("language", chosen);
}

export const known = (key) => Object.hasOwn(catalogue, key);

/** The words for `key`, with each `{name}` filled in. `count` picks among plural forms. */
export function t(key, values = {}) {
  const entry = catalogue[key];
  if (entry === undefined) console.error(`No words for ${key}`);
  const text = entry?.other ? entry[new Intl.PluralRules(language).select(values.count)] : entry;
  return (text ?? key).replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );
}

/** Western digits in every language, as on the cards and in the API's words. */
export const locale = () => `${language === "en" ? "en-GB" : language}-u-nu-latn`;

export const number = (value) => value.toLocaleString(locale()).replace("-", "−");

export const shortNumber = (value) =>
  value.toLocaleString(locale().replace("-GB", ""), { notation: "compact", maximumFractionDigits: 1 });
