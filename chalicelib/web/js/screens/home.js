// Home: the medallions, the banner and the tables being played. All of it is one call.

import { asPlayer, reader } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { signedIn } from "../core/session.js";
import { countdown, now, setServerTime } from "../core/time.js";
import { announcementNote } from "../parts/announcement.js";
import { emblem, icon, medallion } from "../parts/art.js";
import { calendarPanels } from "../parts/calendar.js";
import { tableTile } from "../parts/tile.js";
import { signInButton } from "../shell.js";
import { tableLink } from "../table/listing.js";

const BAD_NEWS = ["out", "removed", "expired", "cancelled"];

export function home(page) {
  const show = (data) => page.show(view(data));
  page.follow(loadHome, show, secondsToWait);
}

/** A countdown that has ended must give way to the next. The delay spreads the crowd over a minute. */
function secondsToWait({ refresh_after: seconds, upcoming }) {
  const ends = upcoming.filter(({ at }) => at).map(({ at }) => (Date.parse(at) - now()) / 1000);
  return Math.min(seconds, ...ends.map((left) => Math.max(left, 1) + 60 * Math.random()));
}

export async function loadHome() {
  const data = await asPlayer("GET", `/v1/home?${reader()}`);
  setServerTime(data.server_time);
  return data;
}

function view(data) {
  const { announcement, banner, medallion: masters, live_tables: tables, your_table: yours } = data;
  const others = tables.filter((table) => table.id !== yours?.id);
  const tile = (table) => tableTile(table.label, table.seats, tableLink(table), table === yours);
  const mastersLink = tables.length ? `#/weekend?season=${(yours ?? tables[0]).season}` : "#/masters";
  return [
    h(
      "section.harbour",
      h("h1", t("home.title")),
      h("p", t("home.motto")),
      h(
        "div.medallions",
        door("#/masters/weeks", "league", t("home.league")),
        door(mastersLink, "anchor", t("nav.masters"), masters),
        door("#/masters/challenge", "palace", t("tab.challenge")),
      ),
    ),
    h(
      "div.column",
      announcementNote(announcement),
      banner && !yours && bannerCard(banner),
      tables.length > 0 &&
        h(
          "section.live",
          h("h2", h("span.pulse"), t("home.live")),
          h("ul.tiles", yours && tile(yours), others.map(tile)),
        ),
      calendarPanels(data),
      steps(),
      !signedIn() && h("section.panel.invite", h("p", t("sign.why")), signInButton()),
    ),
  ];
}

function door(href, picture, name, { code, label } = {}) {
  return h(
    `a.door.to-${picture}`,
    { href },
    medallion(picture),
    h("b", name),
    code && h(`span.ribbon.is-${code}`, label),
  );
}

export function bannerCard({ code, title, text, next }) {
  return h(
    "a.banner",
    { href: "#/masters", class: BAD_NEWS.includes(code) && "sober" },
    h("div", h("h2", title), h("p", text), next && h("p.due", `${next.title}: `, countdown(next.at))),
    icon("on"),
  );
}

function steps() {
  const step = (href, picture, name) =>
    h(
      "li",
      h(
        "a.step",
        { href },
        emblem(picture),
        h("div", h("h3", t(`home.${name}`)), h("p", t(`home.${name}.text`))),
      ),
    );
  return h(
    "section",
    h("h2", t("home.how")),
    h(
      "ol.tiles",
      step("#/masters", "compass", "qualify"),
      step("#/weekend", "ship", "play"),
      step("#/masters/prizes", "anchor", "win"),
    ),
  );
}
