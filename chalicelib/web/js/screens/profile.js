// The profile card: the anchor on the badge, and every keepsake won.

import { asPlayer, path, read } from "../core/api.js";
import { h } from "../core/dom.js";
import { language, t } from "../core/i18n.js";
import { signedIn } from "../core/session.js";
import { emblem, medallion } from "../parts/art.js";
import { avatar, nameOf } from "../parts/people.js";
import { empty, stateBox } from "../parts/states.js";
import { signInButton } from "../shell.js";

export function profile(page, id) {
  if (!id && !signedIn())
    return page.show(stateBox("anchor", t("nav.profile"), t("sign.why"), signInButton()));
  const load = async () =>
    read(path`/v1/players/${id || (await asPlayer("GET", "/v1/me")).player_id}?lang=${language}`);
  page.follow(load, (card) => page.show(view(card)));
}

function view(card) {
  return h(
    "article.profile",
    h(
      "header.harbour",
      h("div.badge", avatar(card), card.anchor && medallion("anchor", card.anchor)),
      h("h1", h("bdi", nameOf(card))),
      card.anchor && h("p", card.anchor_label),
    ),
    h(
      "section",
      h("h2", t("profile.keepsakes")),
      card.keepsakes.length
        ? h("ul.keepsakes", card.keepsakes.map(keepsake))
        : empty("rose", t("profile.none")),
    ),
  );
}

const keepsake = ({ season, kind, metal, label }) =>
  h("li", h("a", { href: `#/weekend?season=${season}` }, emblem(kind, metal ?? "gold"), h("span", label)));
