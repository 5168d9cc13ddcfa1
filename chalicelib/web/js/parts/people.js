// Players by name. A name is the player's own text, so it is isolated from the text around it.

import { path } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { emblem } from "./art.js";

const HUES = 8;
const brokenPictures = new Set();
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/** A bot has a numbered id and no name. A player who is unknown or erased has only an id. */
function plainName({ name, bot, player_id: id }) {
  if (bot) return t("bot", { number: id.match(/\d*$/)[0] });
  return (name || id)
    .replace(/\p{Bidi_Control}/gu, "") // These would reverse the text that follows the name.
    .replace(/(\p{Mark}{3})\p{Mark}+/gu, "$1") // A tall stack of accents would cover other rows.
    .trim();
}

/** The name, safe to put inside a sentence. */
export function nameOf(person) {
  const name = plainName(person);
  return RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name;
}

/** Draws the avatar, with the anchor that the player wears if the row has one. */
export function avatar(person) {
  if (person.bot) return h("span.avatar.bot", emblem("bot"));
  const hue =
    [...person.player_id].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 997, 0) % HUES;
  const [first] = new Intl.Segmenter().segment(plainName(person));
  const { anchor } = person;
  const spoken = anchor ? { role: "img", "aria-label": t(`anchor.${anchor}`) } : { "aria-hidden": "true" };
  const look = { "data-hue": hue, "data-letter": first?.segment };
  return h("span.avatar", { ...spoken, ...look }, picture(person.avatar_url), anchor && emblem("anchor", anchor));
}

/** A picture that fails to load is dropped for good, so that the letter behind it shows cleanly. */
function picture(src) {
  const onerror = ({ target }) => {
    brokenPictures.add(target.getAttribute("src"));
    target.remove();
  };
  return src && !brokenPictures.has(src) && h("img", { src, alt: "", loading: "lazy", onerror });
}

/** The avatar and name, linked to the profile card. */
export function person(who) {
  const inside = [avatar(who), h("bdi", nameOf(who))];
  return who.bot
    ? h("span.person", inside)
    : h("a.person", { href: path`#/players/${who.player_id}` }, inside);
}

export const METALS = { 1: "gold", 2: "silver", 3: "bronze" };

export const placeBadge = (place) => h(`span.place.${METALS[place] ?? "unplaced"}`, String(place));
