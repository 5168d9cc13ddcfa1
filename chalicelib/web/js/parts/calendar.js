// What comes next in the Masters, and who the champion is. Both come with Home.

import { config } from "../core/config.js";
import { h } from "../core/dom.js";
import { language, t } from "../core/i18n.js";
import { countdown } from "../core/time.js";
import { emblem, icon } from "./art.js";
import { person } from "./people.js";

export const upcomingList = (upcoming) =>
  h(
    "ol.upcoming",
    upcoming.map(({ title, label, at }) => h("li", h("b", title), at && countdown(at), h("small", label))),
  );

export const championCard = (champion) =>
  champion &&
  h(
    "section.champion.panel",
    emblem("anchor", "gold"),
    h("div", h("h2", t("home.champion", { number: champion.season })), person(champion)),
  );

export function calendarPanels({ upcoming, champion, finals }) {
  const feed = new URL(`${config.api_url.replace(/\/$/, "")}/v1/calendar.ics`, location.href);
  feed.searchParams.set("lang", language);
  // A phone subscribes to a `webcal` address, where it would only import a downloaded file once.
  const subscribe = feed.href.replace(/^https?/, "webcal");
  return [
    finals?.state === "running" && h("a.button.gold", { href: "#/race" }, icon("eye"), t("home.race")),
    championCard(champion),
    h(
      "section.panel.stack",
      h("h2", t("home.next")),
      upcomingList(upcoming),
      h("a.button.plain", { href: subscribe }, icon("clock"), t("home.subscribe")),
      h("p.hint", t("home.feed"), " ", h("span.feed", feed.href)), // Android has no app for `webcal`.
    ),
  ];
}
