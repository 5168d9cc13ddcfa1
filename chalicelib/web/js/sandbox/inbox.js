// All the mail that the local SES was given, newest first, as its plain text and its attachments.

import { read } from "../core/api.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { empty } from "../parts/states.js";

export function inbox(page) {
  page.follow(
    () => read("/dev/inbox"),
    ({ messages }) => page.show(view(messages)),
    10,
  );
}

function view(messages) {
  return h(
    "div.column",
    h("h1", t("inbox")),
    messages.length ? messages.map(letter).reverse() : empty("ship", t("inbox.none")),
  );
}

function letter({ to, subject, text, attachments }, index) {
  const link = `${location.origin}/#/masters`;
  const body = text.split(link).flatMap((part, at) => [at > 0 && h("a", { href: link }, link), part]);
  return h(
    "details.letter.panel",
    { "data-key": index },
    h("summary", h("b", subject), h("small", String(to))),
    h("p", body),
    attachments.map(attachment),
  );
}

function attachment({ name, text }) {
  const href = `data:application/octet-stream,${encodeURIComponent(text)}`;
  return h("p", h("a", { href, download: name }, name));
}
