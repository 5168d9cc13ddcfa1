// When a round that has yet to start will be played. A time that has passed is never given as one to come.

import { t } from "../core/i18n.js";
import { countdown, dayAndTime, now } from "../core/time.js";

export function whenItStarts({ on_hold: onHold, rounds }, { number, starts_at: at, after_tables: ids }) {
  if (onHold) return t("roster.on_hold");
  const before = rounds[number - 2];
  const waits = before && before.state !== "ended";
  if (Date.parse(at) > now()) {
    const time = dayAndTime(at);
    return [waits ? t("round.not_before", { time }) : time, " · ", countdown(at)];
  }
  if (ids.length === 1)
    return t("round.after_table", { number: before.tables.findIndex(({ id }) => id === ids[0]) + 1 });
  return waits ? t("round.after_round", { number: before.number }) : t("round.imminent");
}
