// Building the page. Strings only ever become text nodes, so nothing that a user typed can become markup.

const TOAST_MS = 5000;
let toastTimer;
let timeZone;

const flattenChildren = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** el("button.primary", {onclick}, "Зберегти"). The properties are optional, and false children are skipped. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  node.append(...flattenChildren(children));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...flattenChildren(children));
}

export function toast(text, isError = false) {
  const node = document.querySelector("#toast");
  node.textContent = text;
  node.classList.toggle("error", isError);
  node.togglePopover(false); // Shown anew, so that it lies above an open dialog.
  node.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => node.togglePopover(false), TOAST_MS);
}

/** Ignores the second click of a double click, which may land on the row that replaced the first click's row. */
export function button(title, work, kind = "") {
  const onclick = (event) => {
    if (event.detail < 2) whileDisabled(node, work);
  };
  const node = el(`button.${kind}`, { type: "button", onclick }, title);
  return node;
}

export function form(kind, fields, title, work) {
  const submit = el("button.primary", title);
  const onsubmit = (event) => {
    event.preventDefault();
    whileDisabled(submit, work);
  };
  return el(`form.${kind}`, { onsubmit }, fields, submit);
}

async function whileDisabled(control, work) {
  control.disabled = true;
  try {
    await work();
  } finally {
    control.disabled = false;
  }
}

/** Buttons of which one is pressed. `options` are [value, title] pairs. */
export function switcher(options, current, choose) {
  const one = ([value, title]) =>
    el("button", { type: "button", ariaPressed: String(value === current), onclick: () => choose(value) }, title);
  return el("div.switcher", options.map(one));
}

export function bar(share, kind = "") {
  const filled = el("span");
  filled.style.width = `${100 * share}%`;
  return el(`span.bar.${kind}`, filled);
}

/** A modal dialog that is removed from the page when it closes. */
export function openDialog(title, ...children) {
  const closeButton = Object.assign(button("×", () => dialog.close(), "quiet"), { ariaLabel: "Закрити" });
  const dialog = el("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, el("h2.title-bar", title, closeButton), children);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select, textarea")?.focus();
  return dialog;
}

/** Scrolls within its own box if it is wider than the screen. */
export const table = (headings, rows) =>
  el("div.scroller", el("table", el("tr", headings.map((title) => el("th", title))), rows.map((row) => el("tr", row.map((cell) => el("td", cell))))));

/** `options` are [value, title] pairs. */
export function select(options, current) {
  return el("select", options.map(([value, title]) => el("option", { value, selected: value === current }, title)));
}

/** A button that opens the file chooser, and passes the chosen file to `work`. */
export function fileButton(title, accept, work, kind = "") {
  const input = el("input", { type: "file", accept, hidden: true });
  const node = button(title, () => input.click(), kind);
  input.onchange = () => whileDisabled(node, () => work(input.files[0])).finally(() => (input.value = ""));
  return [node, input];
}

export const formatMoney = (amount, currency) => Number(amount).toLocaleString("uk", { style: "currency", currency });
export const formatDate = (isoDate) => isoDate.split("-").toReversed().join(".");

/** Times are shown in the agency's zone, as the server formats them, wherever the browser is. */
export const setTimeZone = (name) => (timeZone = name);
export const formatTime = (time) =>
  new Date(time).toLocaleString("uk", { day: "2-digit", month: "2-digit", year: "numeric", hour: "2-digit", minute: "2-digit", timeZone });

export const checkbox = (title, control) => el("label.checkbox", control, title);
export const card = (title, ...children) => el("section.card", el("h2", title), children);
export const field = (title, control) => el("label", title, control);
export const hint = (...children) => el("p.hint", children);
export const empty = (text) => el("p.empty", text);
export const percent = (share) => `${Math.round(100 * share)}%`;

/** The server counts code points, and JavaScript counts an emoji as two. */
export const slice = (text, start, end) => [...text].slice(start, end).join("");
