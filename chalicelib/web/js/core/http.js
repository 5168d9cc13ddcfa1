const TIMEOUT_MS = 30_000;

/** A call that failed. `status` is 0 when no answer came. */
export class Failure extends Error {
  constructor(status, code, message = code) {
    super(message);
    this.status = status;
    this.code = code;
  }

  /** Whether the failure is temporary, so that the same call may succeed a little later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export async function fetchJson(url, { timeout = TIMEOUT_MS, ...options } = {}) {
  const reply = await fetch(url, { ...options, signal: AbortSignal.timeout(timeout) }).catch(() => null);
  const body = await reply?.json().catch(() => null);
  if (!reply || (reply.ok && !body)) throw new Failure(0, "offline");
  if (!reply.ok) throw new Failure(reply.status, body?.error?.code ?? "unavailable", body?.error?.message);
  return body;
}
