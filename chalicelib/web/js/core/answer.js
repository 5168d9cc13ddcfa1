// The player's answer about their seat, from the press until the server has it.
// Only one request is sent at a time, so the last press is the one that counts. An unsent answer is
// kept through a lost connection, a change of screen and a reload.

import { asPlayer } from "./api.js";
import { forThisTab } from "./saved.js";
import { signedIn } from "./session.js";

const RETRY_MS = 5000;
let [sending, timer] = [false, null];

/**
 * `choice` is the answer being sent. `stuck` means that a try has failed and will be repeated. `dropped` means
 * that the sign-in ended before the answer was stored. `refusal` holds the server's `failure` and the card's
 * `words` for it. The event "masters:answer" is fired after each change.
 */
export const answer = { choice: null, stuck: false, dropped: false, refusal: null };

export const sameChoice = (one, other) => one?.method === other.method && one.body?.hour === other.body?.hour;

/** `refusals` are the card's sentences, by error code. */
export function give(choice, refusals) {
  if (sending && sameChoice(answer.choice, choice)) return;
  change({ choice: { ...choice, refusals }, refusal: null });
  send();
}

export function resumeAnswer() {
  addEventListener("online", send);
  addEventListener("hashchange", () => (answer.refusal = null));
  addEventListener("masters:session", () => {
    // The next player to sign in may be someone else, so the answer cannot wait for them.
    const dropped = !signedIn() && (answer.dropped || Boolean(answer.choice));
    change({ choice: null, stuck: false, dropped, refusal: null });
  });
  answer.choice = forThisTab.get("answer");
  send();
}

async function send() {
  const { choice } = answer;
  if (sending || !choice) return;
  clearTimeout(timer);
  sending = true;
  const failure = await asPlayer(choice.method, choice.path, choice.body).then(
    () => null,
    (failure) => failure,
  );
  sending = false;
  if (answer.choice !== choice) return send();
  if (failure?.passing) {
    timer = setTimeout(send, RETRY_MS);
    return change({ stuck: true });
  }
  const refusal = failure && { failure, words: choice.refusals?.[failure.code] };
  change({ choice: null, stuck: false, refusal });
  dispatchEvent(new Event("masters:seat")); // After a refusal too, the card must be loaded again.
}

function change(fields) {
  forThisTab.set("answer", Object.assign(answer, fields).choice);
  dispatchEvent(new Event("masters:answer"));
}
