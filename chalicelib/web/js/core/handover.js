// Tokens that the game hands to this page: from its sign-in page, or from its app around a WebView.
// docs/sign-in.md describes the game's side of both.

import { config } from "./config.js";
import { Failure, fetchJson } from "./http.js";
import { claimsOf, lifetime } from "./jwt.js";
import { beginAttempt, endAttempt, leaveFor } from "./redirect.js";

const APP_TIMEOUT_MS = 10_000;

export const gamePage = {
  signIn: () => leaveFor(config.sign_in_url, { state: beginAttempt() }),

  /** The token comes back after the `#`, a part of the address that browsers send to no server. */
  resume() {
    const answer = new URLSearchParams(location.hash.slice(1));
    if (!answer.has("token") && !answer.has("state")) return null;
    endAttempt(answer, "token");
    return tokensOf(answer.get("token"));
  },

  /** The game's own cookie says who the player is. */
  async renew() {
    const reply = await fetchJson(config.sign_in_url, { credentials: "include", cache: "no-store" });
    if (!reply.token) throw new Failure(401, "token_missing");
    return tokensOf(reply.token);
  },

  /** The player stays signed in to the game itself. */
  signOut() {},
};

/** Android and Flutter put a WebView's channel on `window`. iOS puts it under `webkit`. */
const channel = () => window.MastersApp ?? window.webkit?.messageHandlers?.MastersApp;

export const inApp = () => Boolean(channel());

/** It has no `signOut`, because the app decides who is signed in. */
export const app = { signIn: askApp, resume: askApp, renew: askApp };

/** Gives the app's tokens, or null if nobody is signed in to the app. */
function askApp() {
  // The app may also call this without being asked, when its player signs in or out.
  window.setMastersToken = (token) => {
    dispatchEvent(new CustomEvent("masters:app-token", { detail: token ? tokensOf(token) : null }));
  };
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(APP_TIMEOUT_MS);
    signal.onabort = () => reject(new Failure(0, "offline", "The app did not call setMastersToken."));
    addEventListener("masters:app-token", ({ detail }) => resolve(detail), { once: true, signal });
    channel().postMessage("token");
  });
}

/** With `iat`, a device whose clock is wrong still renews the token on time. */
function tokensOf(access) {
  const { exp = 0, iat = Date.now() / 1000 } = claimsOf(access) ?? {};
  return { access, ...lifetime(exp - iat) };
}
