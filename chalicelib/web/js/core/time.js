// Dates, and countdowns that follow the server's clock rather than the phone's.

import { h } from "./dom.js";
import { locale, t } from "./i18n.js";

export const BUCHAREST = "Europe/Bucharest";
/** A hidden tab's timers may be a minute apart. */
const JUMP_MS = 90_000;
let [ahead, tickedAt] = [0, Date.now()];

export function setServerTime(instant) {
  ahead = Date.parse(instant) - Date.now();
}

export const now = () => Date.now() + ahead;

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DAY = { weekday: "short", day: "numeric", month: "short" };
const format = (instant, options) => new Date(instant).toLocaleString(locale(), options);

/** Formats the time in the given zone. Without one, it uses the device's zone and names it. */
export const dayAndTime = (instant, timeZone) =>
  format(instant, { ...DAY, ...CLOCK, timeZone, timeZoneName: timeZone ? undefined : "short" });

/** A calendar date such as "2026-04-06", which is the same in every zone. */
export const day = (date, options = DAY) => format(date, { ...options, timeZone: "UTC" });

/** The time left until `instant`. It updates itself, and has units so that it is not read as a clock time. */
export function countdown(instant, form = "long") {
  return h(
    "span.countdown",
    { role: "timer", "data-until": instant, "data-form": form },
    left(instant, form),
  );
}

function left(instant, form) {
  const seconds = Math.max(0, Math.ceil((Date.parse(instant) - now()) / 1000));
  if (form === "seconds") return String(seconds);
  const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(
    Math.floor,
  );
  if (days) return t("time.days", { days, hours });
  if (hours) return t("time.hours", { hours, minutes });
  return t(minutes ? "time.minutes" : "time.seconds", { minutes, seconds: seconds % 60 });
}

// "masters:wake" is fired when time has jumped, because the device slept or the sandbox moved its clock.
setInterval(() => {
  const jumped = now() - tickedAt > JUMP_MS;
  tickedAt = now();
  if (jumped) dispatchEvent(new Event("masters:wake"));
  for (const element of document.querySelectorAll(".countdown")) {
    const text = left(element.dataset.until, element.dataset.form);
    if (element.textContent !== text) element.textContent = text;
  }
}, 250);
