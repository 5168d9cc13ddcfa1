// The profile card: the anchor on the badge, and every keepsake won.

import { asPlayer, path, read } from "../core/api.js";
import { h } from "../core/dom.js";
import { language, t } from "../core/i18n.js";
import { signedIn } from "../core/session.js";
import { emblem, medallion } from "../parts/art.js";
import { avatar, nameOf } from "../parts/people.js";
import { empty, stateBox } from "../parts/states.js";
import { signInButton } from "../shell.js";

const OWN_CARD_MS = 2000;

export function profile(page, id) {
  if (!id && !signedIn())
    return page.show(stateBox("anchor", t("nav.profile"), t("sign.why"), signInButton()));
  async function load() {
    if (!id) return loadOwnCard();
    const [card, own] = await Promise.all([read(path`/v1/players/${id}?lang=${language}`), ownCardIfAny()]);
    return own?.player_id === id ? own : card;
  }
  page.follow(load, (card) => page.show(view(card)));
}

const loadOwnCard = () => asPlayer("GET", `/v1/me/card?lang=${language}`);

/** For a public page, which adds the reader's held prizes if it can, and does not wait long for them. */
const ownCardIfAny = () =>
  signedIn()
    ? Promise.race([loadOwnCard().catch(() => null), new Promise((done) => setTimeout(done, OWN_CARD_MS))])
    : null;

function view(card) {
  const held = card.held ?? [];
  return h(
    "article.profile",
    h(
      "header.harbour",
      h("div.badge", avatar({ ...card, anchor: null }), card.anchor && medallion("anchor", card.anchor)),
      h("h1", h("bdi", nameOf(card))),
      card.anchor && h("p", card.anchor_label),
    ),
    h(
      "section",
      h("h2", t("profile.keepsakes")),
      card.keepsakes.length > 0 && h("ul.keepsakes", card.keepsakes.map(keepsake)),
      held.length > 0 && [h("ul.keepsakes", held.map(keepsake)), h("p.hint", card.held_note)],
      card.keepsakes.length + held.length === 0 && empty("rose", t("profile.none")),
    ),
  );
}

const keepsake = ({ season, kind, metal, label }) =>
  h("li", h("a", { href: `#/weekend?season=${season}` }, emblem(kind, metal ?? "gold"), h("span", label)));
