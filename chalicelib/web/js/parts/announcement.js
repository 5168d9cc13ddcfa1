// The operator's announcement, on Home and over a live table.

import { read } from "../core/api.js";
import { h } from "../core/dom.js";
import { language } from "../core/i18n.js";

export const announcementNote = (announcement) =>
  announcement && h("p.announcement", { role: "status", lang: announcement.language }, announcement.text);

/**
 * Returns a function that gives the announcement. It comes from the socket's `overview()` if there is one.
 * Otherwise it is asked for every `seconds()`, while the visit lasts.
 */
export function followAnnouncement(page, changed, seconds, overview) {
  let latest = null;
  async function ask() {
    if (overview()) return page.later(seconds() * 1000, ask);
    // The table reports a lost connection. After a failure, hide the announcement, since it may have ended.
    const { announcement } = await read(`/v1/announcement?lang=${language}`).catch(() => ({}));
    if (announcement?.text !== latest?.text) {
      latest = announcement;
      changed();
    }
    page.later(seconds() * 1000, ask);
  }
  ask();
  return () => {
    if (overview()) latest = inOwnLanguage(overview().announcement);
    return latest;
  };
}

function inOwnLanguage(texts) {
  const chosen = texts?.[language] ? language : "en";
  return texts && { text: texts[chosen], language: chosen };
}
