// One visit to a screen: what it shows, and its loading, refreshing, offline and error states.

import { failureBox, loading, notify } from "../parts/states.js";
import { render } from "./dom.js";
import { Failure } from "./http.js";
import { t } from "./i18n.js";

const RETRY_SECONDS = 5;
const PATIENCE_MS = 250;
const main = document.getElementById("main");

export class Page {
  #visit = new AbortController();
  signal = this.#visit.signal;

  /** With `again`, the same screen is already showing, and stays in view while this visit loads. */
  constructor(route, query, again) {
    Object.assign(this, { route, query, again });
  }

  close() {
    this.#visit.abort();
  }

  show(...children) {
    if (this.signal.aborted) return;
    render(main, children);
    main.ariaBusy = null;
    document.title = [...new Set([main.querySelector("h1")?.textContent ?? t("app"), t("app")])].join(" · ");
  }

  /** `setTimeout`, for as long as the visit lasts. */
  later(ms, action) {
    return setTimeout(() => this.signal.aborted || action(), ms);
  }

  /**
   * Hands what `load` gives to `use`: now, and again every `seconds` while the page is in view.
   * Once something is shown, a failure leaves it there. Returns a function that loads at once.
   */
  follow(load, use, seconds = 0) {
    let [shown, latest, timer] = [false, 0, null];
    const spinner = this.later(PATIENCE_MS, () =>
      this.again ? (main.ariaBusy = true) : this.show(loading()),
    );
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
      const wait = failure?.passing ? RETRY_SECONDS : seconds;
      if (wait) timer = this.later(wait * 1000, () => document.hidden || refresh());
      notify(failure && shown ? t("error.stale") : null, "stale");
      if (failure && !(failure instanceof Failure)) reportError(failure);
      if (failure) return shown || this.show(failureBox(failure, refresh));
      shown = true;
      use(data);
    };
    const wake = () => document.hidden || (shown && !seconds) || refresh();
    addEventListener("online", wake, { signal: this.signal });
    document.addEventListener("visibilitychange", wake, { signal: this.signal });
    refresh();
    return refresh;
  }
}
