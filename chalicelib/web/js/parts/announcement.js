// The operator's announcement, on Home and over a live table.

import { read } from "../core/api.js";
import { h } from "../core/dom.js";
import { language } from "../core/i18n.js";

const ASK_EVERY_MS = 30_000;

export const announcementNote = (announcement) =>
  announcement && h("p.announcement", { role: "status", lang: announcement.language }, announcement.text);

/** Asks for as long as the visit lasts, and returns a function that gives the latest answer. */
export function followAnnouncement(page, changed) {
  let latest = null;
  async function ask() {
    // The table itself tells of a lost connection, and an announcement must not outstay its time.
    const { announcement } = await read(`/v1/announcement?lang=${language}`).catch(() => ({}));
    if (announcement?.text !== latest?.text) {
      latest = announcement;
      changed();
    }
    page.later(ASK_EVERY_MS, ask);
  }
  ask();
  return () => latest;
}
