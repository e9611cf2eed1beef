// A list whose rows can be selected for a bulk action, and the bar that undoes the last change.

import { button, checkbox, el, empty, fill } from "./dom.js";

/** `renderRow(row)` returns its content and its buttons. `actions` are [title, work(selectedRows)] pairs. */
export function renderSelectableList(rows, renderRow, actions, emptyText) {
  if (!rows.length) return empty(emptyText);
  const boxes = rows.map(() => el("input", { type: "checkbox", ariaLabel: "Вибрати", onchange: renderActions }));
  const allBox = el("input", { type: "checkbox", onchange: selectAll });
  const actionButtons = el("div.line.bulk");

  function selectAll() {
    for (const box of boxes) box.checked = allBox.checked;
    renderActions();
  }

  function renderActions() {
    const selected = rows.filter((_, index) => boxes[index].checked);
    allBox.checked = selected.length === rows.length;
    fill(actionButtons, selected.length > 0 && actions.map(([title, work]) => button(`${title} · ${selected.length}`, () => work(selected))));
  }

  const articles = rows.map((row, index) => {
    const [content, buttons] = renderRow(row);
    return el("article.selectable", boxes[index], el("div", content), el("div.line", buttons));
  });
  return el("div.list", el("div.select-all", checkbox("Вибрати всі", allBox)), articles, actionButtons);
}

/** `show(text, undo)` offers `undo` until the next change. `reload` runs after it. */
export function createUndoBar(reload) {
  const node = el("div.undo", { role: "status", hidden: true });
  const hide = () => (node.hidden = true);
  function show(text, undo) {
    fill(node, el("span", text), button("Відмінити", () => undo().then(hide).finally(reload)), button("Сховати", hide, "quiet"));
    node.hidden = false;
  }
  return { node, show };
}
