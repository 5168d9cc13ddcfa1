// Choices that are links, so that every view has an address.

import { h, unseen } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { icon } from "./art.js";

const FIRST_REHEARSAL = 900001;

export const seasonName = (season) =>
  season < FIRST_REHEARSAL ? t("season", { number: season }) : t("season.rehearsal");

/** `links` are `[href, words]`. */
export function tabs(label, links, current) {
  const tab = ([href, words]) => h("a", { href, "aria-current": href === current && "page" }, words);
  return h("nav.tabs", { "aria-label": label }, links.map(tab));
}

/** The rules reply names the first season and the running one. */
export function seasonStepper(base, season, { first_season: first, season: last }) {
  const step = (to, picture) =>
    to < first || to > last
      ? h("span.round", icon(picture))
      : h("a.round", { href: `${base}?season=${to}` }, icon(picture), unseen(t("season", { number: to })));
  return h("div.stepper", step(season - 1, "back"), seasonName(season), step(season + 1, "on"));
}
