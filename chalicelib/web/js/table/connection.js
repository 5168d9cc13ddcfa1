// One table's WebSocket, as docs/protocol.md has it: keeps the state, reconnects, and resends a move.

import { token } from "../core/session.js";
import { setServerTime } from "../core/time.js";
import { cutFor, noteSeated } from "./cut.js";

const SILENCE_MS = 12_000;
const RESEND_MS = 1000;
const GESTURE_MS = 600;
const LONGEST_PAUSE_MS = 5000;
const [BAD_TOKEN, NOT_SEATED, NO_TABLE, REPLACED] = [4401, 4403, 4404, 4409];

function patched(original, patch) {
  const copy = structuredClone(original);
  for (const { path, value } of patch) {
    const keys = path.split("/").slice(1);
    const last = keys.pop();
    keys.reduce((part, key) => part[key], copy)[last] = value;
  }
  return copy;
}

export class Connection {
  table = null;
  you = null;
  /** connecting, open, lost or missing. */
  state = "connecting";
  /** Why a signed-in player only watches: NOT_SEATED or REPLACED. */
  #watching = null;
  #number = null;
  #overview = null;
  #unanswered = null;
  #sameGesture = false;
  #socket = null;
  #bearer = null;
  #timer = null;
  #failures = 0;

  /** `onChange` is called after each change, with the message that made it, if one did. */
  constructor(listing, signal, onChange) {
    const { watch_url: watchUrl, play_url: playUrl } = listing;
    Object.assign(this, { watchUrl, playUrl, signal, onChange, cut: cutFor(listing) });
    signal.addEventListener("abort", () => this.#hangUp());
    addEventListener("offline", () => this.#closed(), { signal });
    addEventListener("online", () => this.state === "lost" && this.#connect(), { signal });
    this.#connect();
  }

  get done() {
    return ["over", "closed"].includes(this.table?.phase);
  }

  /** A spectator's `{finals, announcement}` while the socket keeps them up to date, or else null. */
  get overview() {
    return this.#overview?.finals && !this.done ? this.#overview : null;
  }

  get replaced() {
    return this.#watching === REPLACED;
  }

  /** The move that the player has made and the engine has not confirmed yet, or null. */
  get sending() {
    return this.#unanswered?.move ?? null;
  }

  /**
   * The moves to offer. There are none while a move is being sent, and for a moment after it. Otherwise a
   * double tap on a winning card would also lead the card that slid under the finger.
   */
  get legal() {
    return this.state === "open" && this.you && !this.#unanswered && !this.#sameGesture ? this.you.legal : [];
  }

  move(move) {
    if (!this.legal.includes(move)) return; // This is a second tap, or the move is no longer legal.
    this.#unanswered = { type: "move", turn: this.table.turn.number, move };
    this.#send(this.#unanswered);
    this.#sameGesture = true;
    setTimeout(() => {
      this.#sameGesture = false;
      this.onChange();
    }, GESTURE_MS);
    this.onChange();
  }

  /** Takes the seat back, from the server or from the player's other device. */
  sit() {
    if (!this.replaced) return this.#send({ type: "sit" });
    this.#watching = this.#number = null;
    this.#connect();
  }

  async #connect(refusedToken) {
    this.#hangUp();
    try {
      this.#bearer = this.#watching ? null : await token(refusedToken);
    } catch {
      return this.#closed();
    }
    if (this.signal.aborted || this.#socket) return;
    const url = new URL(this.#bearer ? this.playUrl : this.watchUrl);
    if (this.#number !== null) url.searchParams.set("after", this.#number);
    this.#socket = Object.assign(new WebSocket(url), {
      onopen: () => this.#bearer && this.#send({ type: "hello", token: this.#bearer, cut: this.cut }),
      onmessage: ({ data }) => this.#received(JSON.parse(data)),
      onclose: ({ code }) => this.#closed(code),
    });
    this.#after(SILENCE_MS, () => this.#closed());
  }

  #received(message) {
    this.#after(SILENCE_MS, () => this.#closed());
    if (message.type === "snapshot") this.table = message.table;
    if (message.type === "event") Object.assign(this.table, message.changes);
    if (message.type === "overview") this.#overview = patched(this.#overview ?? {}, message.patch);
    if ("number" in message) [this.#number, this.you] = [message.number, message.you];
    if (message.code === "unavailable") setTimeout(() => this.#send(this.#unanswered), RESEND_MS);
    else if (this.#answers(message)) this.#unanswered = null;
    if (message.type === "time") {
      setServerTime(message.server_time);
      if (this.state === "open") return;
      [this.state, this.#failures] = ["open", 0]; // The first `time` says that we have caught up.
      if (this.cut && this.you) noteSeated(this.table, this.you);
      this.#send(this.#unanswered);
    }
    this.onChange(message);
  }

  #answers(message) {
    const turn = this.#unanswered?.turn;
    return message.turn === turn || this.table?.turn?.number > turn;
  }

  #closed(code) {
    this.#hangUp();
    if (this.done) return;
    if (code === NOT_SEATED || code === REPLACED) {
      [this.#watching, this.#number, this.you, this.#unanswered] = [code, null, null, null];
    }
    this.state = code === NO_TABLE ? "missing" : this.table ? "lost" : "connecting";
    // Retry at once, then with growing pauses. They are random, because a restart drops everyone together.
    const pause = Math.min(250 * (2 ** this.#failures++ - 1), LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    this.#after(pause, () => this.#connect(code === BAD_TOKEN ? this.#bearer : undefined));
    this.onChange();
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = this.#overview = null;
  }

  #after(ms, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, ms);
  }

  #send(message) {
    if (message && this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}
