// The audit trail.

import { card, el, empty, fill, hint } from "./dom.js";
import { createPagedQuery } from "./paging.js";

const renderRecord = ({ time, name, login, text }) =>
  el("article.record", el("small", time), el("div", el("b", name), el("small", login)), el("p", text));

export async function renderAuditView() {
  const list = el("div.list");
  const { search, pager, loadPage } = createPagedQuery("audit", {}, "Код броні, працівник або дія", ({ records }) =>
    fill(list, records.length ? records.map(renderRecord) : empty("Таких змін немає.")));
  await loadPage();
  return card("Журнал змін", hint("Хто, коли й що змінив на цій сторінці."), el("div.line.filters", search), list, pager);
}
