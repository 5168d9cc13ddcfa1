// OpenID Connect's authorization code flow with PKCE (RFC 7636), for a client that has no secret.

import { config } from "./config.js";
import { fetchJson } from "./http.js";
import { lifetime } from "./jwt.js";
import { HOME, base64url, beginAttempt, endAttempt, leaveFor, randomText } from "./redirect.js";

export async function signIn() {
  const { client_id, scope, parameters } = config.oidc;
  const verifier = randomText();
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  leaveFor((await discover()).authorization_endpoint, {
    // OpenID Connect tells an issuer to ignore `offline_access` unless the player is asked for consent.
    prompt: scope.split(" ").includes("offline_access") ? "consent" : "",
    ...parameters,
    client_id,
    scope,
    response_type: "code",
    redirect_uri: HOME,
    state: beginAttempt({ verifier }),
    code_challenge: base64url(digest),
    code_challenge_method: "S256",
  });
}

/** Gives the tokens, if the issuer has just sent the browser back here. */
export async function resume() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return null;
  const { verifier } = endAttempt(answer, "code");
  return grant({
    grant_type: "authorization_code",
    code: answer.get("code"),
    redirect_uri: HOME,
    code_verifier: verifier,
  });
}

export const renew = ({ refresh }) => grant({ grant_type: "refresh_token", refresh_token: refresh });

export async function signOut({ refresh }) {
  const { revocation_endpoint, end_session_endpoint } = await discover();
  if (refresh && revocation_endpoint) {
    // The reply has no body, and the player is signed out here whatever it says.
    await post(revocation_endpoint, { token: refresh }).catch(() => null);
  }
  if (end_session_endpoint) {
    // `logout_uri` is Cognito's name for `post_logout_redirect_uri`.
    const { client_id } = config.oidc;
    leaveFor(end_session_endpoint, { client_id, post_logout_redirect_uri: HOME, logout_uri: HOME });
  }
}

async function grant(fields) {
  const resource = config.oidc.parameters?.resource; // RFC 8707 repeats it in each request for a token.
  const reply = await post((await discover()).token_endpoint, resource ? { ...fields, resource } : fields);
  const refresh = reply.refresh_token ?? fields.refresh_token; // Not every issuer rotates it.
  if (!refresh) return { access: reply.access_token };
  return { access: reply.access_token, refresh, ...lifetime(reply.expires_in ?? 3600) };
}

function post(endpoint, fields) {
  const body = new URLSearchParams({ ...fields, client_id: config.oidc.client_id });
  return fetchJson(endpoint, { method: "POST", body });
}

const discover = () => fetchJson(`${config.oidc.issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
