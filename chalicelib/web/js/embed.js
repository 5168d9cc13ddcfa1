// Starts embed.html: a table, a replay or the race, with nothing round it and nobody signed in.

import { loadConfig } from "./core/config.js";
import { loadLanguage } from "./core/i18n.js";
import { Page } from "./core/page.js";
import { stayAnonymous } from "./core/session.js";
import { loadArt } from "./parts/art.js";
import { race } from "./screens/race.js";
import { liveTable } from "./table/live.js";
import { replay } from "./table/replay.js";

const RETRY_MS = 5000;
/** Any other address gives the race, which is also where a table's way back leads. */
const screens = new Map(Object.entries({ table: liveTable, replay }));
const wishes = new URLSearchParams(location.search);
let page = null;

function open() {
  const [route, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, ...segments] = route.split("/");
  page?.close();
  page = new Page(route, new URLSearchParams(query));
  (screens.get(name) ?? race)(page, ...segments);
}

/** A profile belongs to the whole client, in a tab of its own. */
function leaveForProfile(event) {
  const link = event.target.closest("a.person");
  if (!link) return;
  event.preventDefault();
  window.open(`./${link.hash}`, "_blank", "noopener");
}

stayAnonymous();
if (wishes.has("theme")) document.documentElement.dataset.theme = wishes.get("theme");
const loadWords = () => loadLanguage(wishes.get("lang"), { keep: false });
Promise.all([loadConfig().then(loadWords), loadArt()]).then(
  () => {
    addEventListener("hashchange", open);
    addEventListener("click", leaveForProfile);
    open();
  },
  () => setTimeout(() => location.reload(), RETRY_MS), // A stream has nobody to press "Try again".
);
