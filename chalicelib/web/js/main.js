// Starts the client, and opens the screen that the address names.

import { resumeAnswer } from "./core/answer.js";
import { config, loadConfig } from "./core/config.js";
import { h, render } from "./core/dom.js";
import { loadLanguage, t } from "./core/i18n.js";
import { followOwnSeat } from "./core/own.js";
import { Page } from "./core/page.js";
import { resumeSession } from "./core/session.js";
import { loadArt } from "./parts/art.js";
import { startCalling } from "./parts/call.js";
import { describe, notify, stateBox } from "./parts/states.js";
import { home } from "./screens/home.js";
import { masters } from "./screens/masters.js";
import { profile } from "./screens/profile.js";
import { race } from "./screens/race.js";
import { weekend } from "./screens/weekend.js";
import { drawShell } from "./shell.js";
import { liveTable } from "./table/live.js";
import { practice } from "./table/practice.js";
import { replay } from "./table/replay.js";

/** The first segment of the hash chooses the screen. A screen is called with its page and the other segments. */
const screens = new Map(
  Object.entries({ "": home, masters, weekend, race, players: profile, table: liveTable, replay, practice }),
);

let page = null;

function open() {
  const [route, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, ...segments] = route.split("/").map(decoded);
  const before = page;
  before?.close();
  page = new Page(route, new URLSearchParams(query), before?.route.split("/")[0] === name);
  drawShell(name);
  (screens.get(name) ?? nowhere)(page, ...segments);
  if (!before || before.route === route) return;
  scrollTo(0, 0);
  if (!document.activeElement.matches(".tabs a"))
    document.getElementById("main").focus({ preventScroll: true });
}

const nowhere = (page) => page.show(stateBox("compass", t("error.not_found")));

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

async function start() {
  await Promise.all([loadConfig().then(() => loadLanguage()), loadArt()]);
  await resumeSession().catch((failure) => {
    console.warn(`Signing in failed: ${failure.message}`); // For whoever is connecting the game.
    notify(failure.code === "token_invalid" ? describe(failure) : t("error.sign_in"));
  });
  addEventListener("masters:signed-out", ({ detail: failure }) => notify(describe(failure)));
  if (config.sandbox) {
    const sandbox = await import("./sandbox/bar.js");
    screens.set("inbox", sandbox.inbox);
    sandbox.start();
  }
  for (const event of ["hashchange", "masters:session", "masters:redraw"]) addEventListener(event, open);
  startCalling();
  resumeAnswer();
  followOwnSeat();
  open();
}

start().catch((failure) => {
  // The words may be what failed to load, so these are in English.
  const again = h("button.button", { onclick: () => location.reload() }, "Try again");
  render(
    document.getElementById("main"),
    stateBox("ship", `${document.title} could not start.`, failure.message, again),
  );
});
