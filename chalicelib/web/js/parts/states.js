// What the page shows while it loads, when it is empty and when it fails. It also shows short notices.

import { h } from "../core/dom.js";
import { Failure } from "../core/http.js";
import { t } from "../core/i18n.js";
import { emblem } from "./art.js";

const NOTICE_MS = 7000;
let timer = null;

export const loading = () => h("div.loading", { role: "status" }, emblem("rose"), h("h1", t("loading")));

/** A whole screen that has only one thing to say. */
export const stateBox = (picture, title, text, action) =>
  h("section.state", emblem(picture), h("h1", title), text && h("p", text), action);

export const empty = (picture, text) => h("div.state", emblem(picture), h("p", text));

export function failureBox(failure, retry) {
  if (failure.status === 404 || failure.status === 400) return stateBox("compass", t("error.not_found"));
  const again = h("button.button.gold", { onclick: retry }, t("error.retry"));
  return stateBox("ship", describe(failure), failure.passing && t("error.retrying"), again);
}

/** Shows `text` for a while. With a `topic` it stays until that topic is given no text. */
export function notify(text, topic = "") {
  const notice = document.getElementById("notice");
  if (!text && notice.dataset.topic !== topic) return;
  clearTimeout(timer);
  notice.dataset.topic = topic;
  if (notice.textContent !== (text ?? "")) notice.textContent = text ?? "";
  if (text && !topic) timer = setTimeout(notify, NOTICE_MS);
}

/** Runs what the user asked for, and tells them if it fails. */
export async function attempt(action) {
  try {
    await action();
  } catch (failure) {
    if (!(failure instanceof Failure)) reportError(failure);
    notify(describe(failure));
  }
}

export function describe({ status, code }) {
  if (code === "token_invalid") return t("error.sign_in_refused");
  return t(
    { 0: "error.offline", 401: "error.signed_out", 403: "error.not_yours", 409: "error.not_now" }[status] ??
      "error.ours",
  );
}
