// What surrounds every screen: the name, navigation, language, theme and signing in.

import { config } from "./core/config.js";
import { h, render, unseen } from "./core/dom.js";
import { LANGUAGES, language, loadLanguage, t } from "./core/i18n.js";
import { leaveToSignIn, leaveToSignOut } from "./core/oidc.js";
import { forGood } from "./core/saved.js";
import { setTokens, signedIn } from "./core/session.js";
import { emblem, icon } from "./parts/art.js";
import { attempt } from "./parts/states.js";

const root = document.documentElement;
const PLACES = [
  ["", "home", "nav.home"],
  ["masters", "masters", "nav.masters"],
  ["weekend", "weekend", "nav.weekend"],
  ["players", "person", "nav.profile"],
];

export function drawShell(screen) {
  const link = ([name, picture, words]) =>
    h(
      "a",
      { href: `#/${name}`, "aria-current": name === screen && "page" },
      icon(picture),
      h("span", t(words)),
    );
  const skip = () => document.getElementById("main").focus();
  render(
    document.getElementById("top"),
    h("button.skip", { onclick: skip }, t("nav.skip")),
    h("a.brand", { href: "#/" }, emblem("anchor"), h("span", t("app"))),
    h("nav.places", { "aria-label": t("nav.label") }, PLACES.map(link)),
    h("div.tools", languagePicker(), themeSwitch()),
  );
  render(
    document.getElementById("foot"),
    config.oidc &&
      (signedIn() ? h("button.button.plain", { onclick: signOut }, t("sign.out")) : signInButton("plain")),
    h("p", t("foot.free")),
    language !== "en" && h("p", t("foot.translated")),
  );
}

/** In the sandbox there is no issuer to visit: the bar picks the player. */
export function signInButton(look = "gold") {
  const pick = () => document.getElementById("be").focus();
  const onclick = config.oidc ? () => attempt(leaveToSignIn) : pick;
  return (config.oidc || config.sandbox) && h(`button.button.${look}`, { onclick }, t("sign.in"));
}

function signOut() {
  setTokens(null);
  attempt(leaveToSignOut);
}

function languagePicker() {
  const onchange = ({ target }) =>
    attempt(async () => {
      await loadLanguage(target.value);
      dispatchEvent(new Event("masters:redraw"));
    });
  const option = ([code, name]) =>
    h("option", { value: code, lang: code, selected: code === language }, name);
  return h("select", { onchange, "aria-label": t("nav.language") }, Object.entries(LANGUAGES).map(option));
}

function themeSwitch() {
  const dark = () =>
    (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  const onclick = ({ currentTarget }) => {
    root.dataset.theme = dark() ? "light" : "dark";
    forGood.set("theme", root.dataset.theme);
    currentTarget.ariaPressed = dark();
  };
  return h("button.round", { onclick, "aria-pressed": String(dark()) }, icon("theme"), unseen(t("nav.dark")));
}

if (forGood.get("theme")) root.dataset.theme = forGood.get("theme");
