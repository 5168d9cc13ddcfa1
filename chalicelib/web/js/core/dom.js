// Builds and updates the page. Strings only ever become text nodes or attribute values, never markup.

const SVG_TAGS = new Set(["svg", "use", "text", "rect", "line", "polyline"]);
const EVENTS = ["onclick", "onchange", "oninput", "onkeydown"];

/** `h("a.button", {href}, "text", ...)`. Attributes are optional; null and false are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  if (classes.length) element.setAttribute("class", [...classes, ...element.classList].join(" "));
  element.append(...nodes(children));
  return element;
}

/** Makes `parent` hold `children`, changing only what differs, so that focus and scrolling stay put. */
export function render(parent, ...children) {
  const wanted = nodes(children);
  const keys = new Set(wanted.map(keyOf));
  for (const old of [...parent.childNodes]) if (!keys.has(keyOf(old))) old.remove();
  wanted.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (old && keyOf(old) === keyOf(node)) update(old, node);
    else parent.insertBefore(node, old ?? null);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

/** Tells a screen reader of something that happened away from the focus. */
export function speak(text) {
  const log = document.getElementById("spoken");
  log.append(h("p", text));
  if (log.childElementCount > 10) log.firstChild.remove();
}

export const unseen = (text) => h("span.unseen", text);

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child !== null && child !== undefined && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

const keyOf = (node) => `${node.nodeName} ${node.classList?.[0]} ${node.dataset?.key}`;

function update(old, node) {
  if (!(node instanceof Element)) {
    if (old.data !== node.data) old.data = node.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name); // The user opens and closes.
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of EVENTS) old[name] = node[name];
  const { value, checked } = node;
  render(old, [...node.childNodes]);
  if (old.matches("input, select") && old.value !== value) old.value = value;
  if (old.matches("input")) old.checked = checked;
}
