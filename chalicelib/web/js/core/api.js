import { config } from "./config.js";
import { fetchJson } from "./http.js";
import { language } from "./i18n.js";
import { token } from "./session.js";

/** A public read. It carries no token, so that any cache may answer it. */
export const read = (path) => call("GET", path);

/** A call as the signed-in player, if there is one. */
export async function asPlayer(method, path, body) {
  const bearer = await token();
  try {
    return await call(method, path, body, bearer);
  } catch (failure) {
    if (failure.status !== 401 || !bearer) throw failure;
    return call(method, path, body, await token(bearer, failure));
  }
}

export function call(method, path, body, bearer, timeout) {
  const headers = {};
  if (bearer) headers.Authorization = `Bearer ${bearer}`;
  if (body) headers["Content-Type"] = "application/json";
  return fetchJson(config.api_url.replace(/\/$/, "") + path, {
    method,
    headers,
    timeout,
    body: body && JSON.stringify(body),
    cache: config.sandbox ? "no-cache" : "default", // The sandbox's clock jumps past any max-age.
  });
}

/** The query for a screen: the page's language, and a time zone for a player whose profile has none. */
export const reader = () =>
  new URLSearchParams({ lang: language, tz: Intl.DateTimeFormat().resolvedOptions().timeZone });

/** A tag for paths and links: path`/v1/players/${id}` keeps each value inside its own segment. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));
