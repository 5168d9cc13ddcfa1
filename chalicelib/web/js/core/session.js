// Who is signed in. Tokens stay in this tab, and are renewed before they expire.

import { renew } from "./oidc.js";
import { forThisTab } from "./saved.js";

let [renewal, anonymous] = [null, false];

export const signedIn = () => forThisTab.get("tokens") !== null;

/** For a page inside another's frame, which must never act for a player. */
export const stayAnonymous = () => (anonymous = true);

/** Signs in with `{access, refresh, renewAt}`, or out with null. */
export function setTokens(tokens) {
  forThisTab.set("tokens", tokens);
  dispatchEvent(new Event("masters:session"));
}

/** The access token, or null. Pass `refused` when a server has just turned that token down. */
export async function token(refused) {
  const tokens = forThisTab.get("tokens");
  if (!tokens || anonymous) return null;
  const spent = tokens.access === refused;
  if (tokens.refresh && (spent || Date.now() >= tokens.renewAt)) {
    try {
      // One renewal at a time: an issuer that rotates refresh tokens accepts each only once.
      renewal ??= renewAndKeep(tokens).finally(() => (renewal = null));
      return await renewal;
    } catch (failure) {
      if (spent && failure.passing) throw failure; // The issuer's outage signs nobody out.
    }
  }
  if (!spent) return tokens.access;
  setTokens(null);
  return null;
}

async function renewAndKeep({ refresh }) {
  const tokens = await renew(refresh);
  if (!signedIn()) return null;
  forThisTab.set("tokens", tokens);
  return tokens.access;
}
