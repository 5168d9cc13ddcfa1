// Reads a token without checking it. Only the server decides whether a token is valid.

/** The claims of a JWT, or null if the text is not one. */
export function claimsOf(token) {
  try {
    const [, payload] = token.match(/^[\w-]+\.([\w-]+)\.[\w-]+$/);
    return JSON.parse(atob(payload.replaceAll("-", "+").replaceAll("_", "/")));
  } catch {
    return null;
  }
}

/** When to renew a token that lasts this long from now, and when it expires, by this device's clock. */
export const lifetime = (seconds) => ({
  renewAt: Date.now() + seconds * 1000 * 0.8,
  expiresAt: Date.now() + seconds * 1000,
});
