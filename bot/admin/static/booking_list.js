// A paged list of bookings that refreshes itself.

import { openBookingDialog } from "./booking_dialog.js";
import { confirmAction, renderLegs, renderNotes, renderTags } from "./booking_parts.js";
import { button, el, empty, fill, formatMoney } from "./dom.js";
import { createPagedQuery } from "./paging.js";
import { refreshWhileShown } from "./view_state.js";

const REFRESH_INTERVAL_MS = 5000;

/** `name` keys the saved query. The node fires `pageload` after each page that it renders. */
export async function createBookingList(name, filter, emptyText, onChanged) {
  const list = el("div.list");
  const updateNotice = button("Є зміни. Показати", () => pagedQuery.loadPage(), "primary");
  const pagedQuery = createPagedQuery("holds", { filter }, "Код, прізвище, телефон, місто або дата", renderPage, name);
  const node = el("div", el("div.update", updateNotice), list, pagedQuery.pager);
  const reload = () => Promise.all([pagedQuery.loadPage(), onChanged?.()]);
  let renderedKey;

  function renderPage({ holds }, isPeriodic) {
    const key = JSON.stringify(holds);
    // A periodic refresh must not move a row from under the pointer or the keyboard focus.
    const isDeferred = isPeriodic && key !== renderedKey && list.querySelector("article:hover, :focus-visible");
    updateNotice.hidden = !isDeferred;
    if (!isDeferred && key !== renderedKey) {
      renderedKey = key;
      fill(list, holds.length ? holds.map((hold) => renderRow(hold, reload)) : empty(emptyText));
    }
    node.dispatchEvent(new Event("pageload"));
  }

  await pagedQuery.loadPage();
  // A search may read the whole index, so it is not repeated.
  refreshWhileShown(node, REFRESH_INTERVAL_MS, async () => pagedQuery.query.search || document.hidden || pagedQuery.loadPage(true));
  return { node, ...pagedQuery };
}

function renderRow(hold, reload) {
  const hasTasks = hold.needs_attention || hold.tasks.length > 0;
  const emphasis = hold.is_urgent ? "is-urgent" : hasTasks ? "has-tasks" : hold.is_new ? "is-new" : "";
  return el(`article.hold.${emphasis}`,
    el("div.code", el("b", hold.code), renderTags(hold)),
    el("div.people", el("b", hold.names.join(", ") || "дані стерто"), el("small", hold.phone && el("a", { href: `tel:${hold.phone}` }, hold.phone))),
    renderLegs(hold),
    el("div.price", el("b", formatMoney(hold.total, hold.currency)),
      el("small", `місць: ${hold.seats}`), hold.status === "held" && el("small", `до ${hold.expires}`)),
    el("div.line.end",
      hold.status === "held" && !hasTasks && button("Підтвердити", () => confirmAction(hold, "confirm", "Підтвердити", reload)),
      button("Відкрити", () => openBookingDialog(hold.code, reload), hasTasks ? "primary" : "")),
    renderNotes(hold));
}
