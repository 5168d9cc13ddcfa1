// Who is signed in. Tokens stay in this tab, and are renewed before they expire.
// Tokens are `{access, refresh, renewAt, expiresAt}`. Those without `renewAt` cannot be renewed.

import { config } from "./config.js";
import { app, gamePage, inApp } from "./handover.js";
import { Failure } from "./http.js";
import { claimsOf } from "./jwt.js";
import * as oidc from "./oidc.js";
import { forThisTab } from "./saved.js";

let renewal = null;
let anonymous = false;

export const signedIn = () => forThisTab.get("tokens") !== null;

/** For a page inside another site's frame, which must never act for a player. */
export const stayAnonymous = () => (anonymous = true);

/** Where tokens come from, or null. Each source has `signIn`, `resume` and `renew`, and may have `signOut`. */
export function tokenSource() {
  if (inApp()) return app;
  if (config.sign_in_url) return gamePage;
  return config.oidc ? oidc : null;
}

/** Runs when the page loads, since the player may just have come back from signing in. */
export async function resumeSession() {
  addEventListener("masters:app-token", ({ detail: tokens }) => keep(tokens));
  const tokens = await tokenSource()?.resume();
  if (!tokens) return;
  if (!claimsOf(tokens.access)) {
    throw new Failure(401, "token_invalid", "The access token is opaque, and a JWT is needed.");
  }
  keep(tokens);
}

export async function signOut() {
  const tokens = forThisTab.get("tokens");
  setTokens(null);
  await tokenSource().signOut(tokens);
}

/** Signs a player in, or out with null. Every screen then loads again. */
export function setTokens(tokens) {
  forThisTab.set("tokens", tokens);
  dispatchEvent(new Event("masters:session"));
}

/**
 * The access token, or null. Pass `refused` when a server has just turned that token down, with the
 * server's `failure` if there is one. If the token cannot be renewed then, the player is signed out.
 */
export async function token(refused, failure = new Failure(401, "token_expired")) {
  const tokens = forThisTab.get("tokens");
  if (!tokens || anonymous) return null;
  const wasRefused = tokens.access === refused;
  if (tokens.renewAt && (wasRefused || Date.now() >= tokens.renewAt)) {
    // One renewal runs at a time, because an issuer that rotates refresh tokens accepts each only once.
    renewal ??= renew(tokens).finally(() => (renewal = null));
    const stillValid = !wasRefused && Date.now() < tokens.expiresAt;
    const renewalFailure = stillValid ? null : await renewal;
    if (wasRefused && renewalFailure?.passing) throw renewalFailure; // An issuer's outage signs nobody out.
    if (!renewalFailure) return forThisTab.get("tokens")?.access ?? null;
  }
  if (!wasRefused) return tokens.access;
  setTokens(null);
  dispatchEvent(new CustomEvent("masters:signed-out", { detail: failure }));
  return null;
}

/** Gives the failure, or null if the renewal worked. */
async function renew(tokens) {
  try {
    const renewed = await tokenSource().renew(tokens);
    if (signedIn()) keep(renewed);
    return null;
  } catch (failure) {
    return failure;
  }
}

/** A new token for the same player must not reload the screen, where a game may be going on. */
function keep(tokens) {
  const subjectOf = (each) => each && (claimsOf(each.access)?.sub ?? "unnamed");
  if (subjectOf(tokens) === subjectOf(forThisTab.get("tokens"))) forThisTab.set("tokens", tokens);
  else setTokens(tokens);
}
