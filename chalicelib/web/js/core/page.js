// One visit to a screen: what it shows, its loading, refreshing, offline and error states, and its scrolling.

import { failureBox, loading, notify } from "../parts/states.js";
import { config } from "./config.js";
import { render } from "./dom.js";
import { Failure } from "./http.js";
import { t } from "./i18n.js";
import { forThisTab } from "./saved.js";

const [RETRY_SECONDS, LONGEST_RETRY_SECONDS] = [5, 40];
/** The wait after a refusal, whose reply has no `refresh_after`. */
const UNTOLD_SECONDS = 20;
const PATIENCE_MS = 250;
const main = document.getElementById("main");
let lastEntry = null;

// The browser would scroll back before the screen has loaded, when there is nothing to scroll to.
history.scrollRestoration = "manual";

/** The wait is partly random, so that a crowd that was refused does not come back together. */
const backOff = (failures) =>
  Math.min(RETRY_SECONDS * 2 ** (failures - 1), LONGEST_RETRY_SECONDS) * (0.5 + Math.random() / 2);

export class Page {
  #visit = new AbortController();
  signal = this.#visit.signal;
  #entry = history.state?.entry ?? Math.random();
  #returning = this.#entry !== lastEntry;
  #shown = false;
  #stale = new Set();

  /** With `again`, the same screen is already showing, and stays in view while this visit loads. */
  constructor(route, query, again) {
    Object.assign(this, { route, query, again });
    lastEntry = this.#entry;
    history.replaceState({ entry: this.#entry }, "");
    addEventListener("pagehide", () => this.#keepScroll(), { signal: this.signal });
  }

  close() {
    this.#keepScroll();
    this.#visit.abort();
  }

  /** After Back or a reload, the first call also puts the reader where they were. */
  show(...children) {
    if (this.signal.aborted) return;
    this.#draw(children);
    const top = !this.#shown && this.#returning ? forThisTab.get(`scroll.${this.#entry}`) : null;
    if (top !== null) scrollTo({ top, behavior: "instant" });
    this.#shown = true;
  }

  /** Changes the address's query without starting a new visit or adding a step to the history. */
  remember(name, value) {
    this.query.set(name, value);
    history.replaceState(history.state, "", `#/${this.route}?${this.query}`);
  }

  /** `setTimeout`, for as long as the visit lasts. */
  later(ms, action) {
    return setTimeout(() => this.signal.aborted || action(), ms);
  }

  /**
   * Hands what `load` gives to `use`: now, and again every `seconds` while the page is in view.
   * `seconds` may be a function of what was loaded. Without it, there is only one load.
   * Once something is shown, a failure leaves it there. Until then it fills the screen, or goes to `failed`.
   * Returns a function that loads at once.
   */
  follow(load, use, seconds = 0, failed = (failure, retry) => this.#draw(failureBox(failure, retry))) {
    let [shown, latest, failures, timer] = [false, 0, 0, null];
    const spinner = this.later(PATIENCE_MS, () => {
      if (this.#shown) return;
      if (this.again) main.ariaBusy = true;
      else this.#draw(loading());
    });
    const refresh = async () => {
      const attempt = ++latest;
      const outcome = await load().then(
        (data) => ({ data }),
        (failure) => ({ failure }),
      );
      if (this.signal.aborted || attempt !== latest) return;
      clearTimeout(spinner);
      clearTimeout(timer);
      const { data, failure } = outcome;
      const untold = failure?.status === 404 ? RETRY_SECONDS : UNTOLD_SECONDS; // A new table is listed late.
      const told = typeof seconds === "function" ? (data && seconds(data)) || untold : seconds;
      failures = failure?.passing ? failures + 1 : 0;
      const wait = failures ? backOff(failures) : told;
      if (wait) timer = this.later(wait * 1000, () => document.hidden || refresh());
      this.#stale[failure && shown ? "add" : "delete"](refresh);
      notify(this.#stale.size ? t("error.stale") : null, "stale");
      if (failure && !(failure instanceof Failure)) reportError(failure);
      if (failure) return shown || failed(failure, refresh);
      shown = true;
      use(data);
    };
    const wake = () => document.hidden || (shown && !seconds) || refresh();
    for (const event of ["online", "masters:wake"]) addEventListener(event, wake, { signal: this.signal });
    document.addEventListener("visibilitychange", wake, { signal: this.signal });
    refresh();
    return refresh;
  }

  #draw(children) {
    render(main, children);
    main.ariaBusy = null;
    const { name } = config.brand;
    document.title = [...new Set([main.querySelector("h1")?.textContent ?? name, name])].join(" · ");
  }

  #keepScroll() {
    if (this.#shown) forThisTab.set(`scroll.${this.#entry}`, scrollY);
  }
}
