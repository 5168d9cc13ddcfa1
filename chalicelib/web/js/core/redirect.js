// Leaving for a sign-in page and coming back. A random `state` shows that this tab asked for the answer.

import { Failure } from "./http.js";
import { forThisTab } from "./saved.js";

export const HOME = location.origin + location.pathname;

/** Remembers the current screen and any `secrets`, and gives the `state` to send. */
export function beginAttempt(secrets = {}) {
  const attempt = { ...secrets, state: randomText(), hash: location.hash };
  forThisTab.set("attempt", attempt);
  return attempt.state;
}

/**
 * Takes the answer out of the address bar and the tab's history, and gives what `beginAttempt` remembered.
 * Throws unless the answer belongs to that attempt and holds the `wanted` field.
 */
export function endAttempt(answer, wanted) {
  const attempt = forThisTab.get("attempt");
  forThisTab.set("attempt", null);
  history.replaceState(null, "", HOME + (attempt?.hash ?? ""));
  if (answer.get("state") !== attempt?.state || !answer.has(wanted)) {
    throw new Failure(400, "sign_in_failed", answer.get("error_description") ?? "The answer is not for us.");
  }
  return attempt;
}

export function leaveFor(address, parameters) {
  const url = new URL(address);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  location.assign(url);
}

export const randomText = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

export function base64url(bytes) {
  const text = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
