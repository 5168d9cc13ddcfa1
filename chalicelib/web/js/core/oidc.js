// OpenID Connect's authorization code flow with PKCE (RFC 7636), for a client that has no secret.

import { config } from "./config.js";
import { Failure, fetchJson } from "./http.js";
import { forThisTab } from "./saved.js";

const HOME = location.origin + location.pathname;

export async function leaveToSignIn() {
  const attempt = { state: randomText(), verifier: randomText(), hash: location.hash };
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier));
  forThisTab.set("attempt", attempt);
  leaveFor((await discover()).authorization_endpoint, {
    response_type: "code",
    redirect_uri: HOME,
    scope: config.oidc.scope,
    state: attempt.state,
    code_challenge: base64url(digest),
    code_challenge_method: "S256",
  });
}

/** The tokens, if the issuer has just sent the browser back here. */
export async function finishSignIn() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return null;
  const attempt = forThisTab.get("attempt");
  forThisTab.set("attempt", null);
  history.replaceState(null, "", HOME + (attempt?.hash ?? ""));
  if (answer.get("state") !== attempt?.state || !answer.has("code")) throw new Failure(400, "sign_in_failed");
  return grant({
    grant_type: "authorization_code",
    code: answer.get("code"),
    redirect_uri: HOME,
    code_verifier: attempt.verifier,
  });
}

export async function renew(refresh) {
  const tokens = await grant({ grant_type: "refresh_token", refresh_token: refresh });
  return { ...tokens, refresh: tokens.refresh ?? refresh }; // Not every issuer rotates it.
}

export async function leaveToSignOut() {
  const endpoint = (await discover()).end_session_endpoint;
  // Cognito calls the standard's `post_logout_redirect_uri` `logout_uri`.
  if (endpoint) leaveFor(endpoint, { post_logout_redirect_uri: HOME, logout_uri: HOME });
}

async function grant(fields) {
  const body = new URLSearchParams({ ...fields, client_id: config.oidc.client_id });
  const reply = await fetchJson((await discover()).token_endpoint, { method: "POST", body });
  const renewAt = Date.now() + (reply.expires_in ?? 3600) * 1000 * 0.8;
  return { access: reply.access_token, refresh: reply.refresh_token, renewAt };
}

const discover = () => fetchJson(`${config.oidc.issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);

function leaveFor(endpoint, fields) {
  const url = new URL(endpoint);
  url.searchParams.set("client_id", config.oidc.client_id);
  for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, value);
  location.assign(url);
}

const randomText = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

function base64url(bytes) {
  const text = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
