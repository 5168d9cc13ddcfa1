// The operator's announcement, on Home and over a live table.

import { read } from "../core/api.js";
import { h } from "../core/dom.js";
import { language } from "../core/i18n.js";

export const announcementNote = (announcement) =>
  announcement && h("p.announcement", { role: "status", lang: announcement.language }, announcement.text);

/** Asks every `seconds()` while the visit lasts, and returns a function that gives the latest answer. */
export function followAnnouncement(page, changed, seconds) {
  let latest = null;
  async function ask() {
    // The table reports a lost connection. After a failure, hide the announcement, since it may have ended.
    const { announcement } = await read(`/v1/announcement?lang=${language}`).catch(() => ({}));
    if (announcement?.text !== latest?.text) {
      latest = announcement;
      changed();
    }
    page.later(seconds() * 1000, ask);
  }
  ask();
  return () => latest;
}
