// What surrounds every screen: the name, navigation, language, theme and signing in.

import { config } from "./core/config.js";
import { h, render, unseen } from "./core/dom.js";
import { LANGUAGES, language, loadLanguage, t } from "./core/i18n.js";
import { forGood } from "./core/saved.js";
import { signOut, signedIn, tokenSource } from "./core/session.js";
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
    h("a.brand", { href: "#/" }, logo(), h("span", config.brand.name)),
    h("nav.places", { "aria-label": t("nav.label") }, PLACES.map(link)),
    h("div.tools", languagePicker(), themeSwitch()),
  );
  render(
    document.getElementById("foot"),
    tokenSource() && (signedIn() ? signOutButton() : signInButton("plain")),
    h("p", t("foot.free")),
    language !== "en" && h("p", t("foot.translated")),
  );
}

const logo = () => (config.brand.logo_url ? h("img", { src: config.brand.logo_url, alt: "" }) : emblem("anchor"));

export function signInButton(look = "gold") {
  const source = tokenSource();
  if (!source && !config.sandbox) return h("p", t("sign.in_game"));
  // In a sandbox without an issuer, the bar picks the player.
  const onclick = source ? () => attempt(source.signIn) : () => document.getElementById("be").focus();
  return h(`button.button.${look}`, { onclick }, t("sign.in"));
}

const signOutButton = () =>
  tokenSource().signOut && h("button.button.plain", { onclick: () => attempt(signOut) }, t("sign.out"));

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
