// The bookings view: searching, filtering and exporting.

import { downloadFile } from "./api.js";
import { createBookingList } from "./booking_list.js";
import { button, card, el, fill, switcher } from "./dom.js";

const FILTERS = [["live", "Чинні"], ["tasks", "Чекають"], ["new", "Нові"], ["all", "Усі"]];

export async function renderHoldsView() {
  const filters = el("div");
  const { node, search, query, updateQuery } = await createBookingList("holds", "live", "Таких броней немає.");

  function renderFilters() {
    fill(filters, switcher(FILTERS, query.search ? "all" : query.filter, (filter) => {
      search.value = "";
      return updateQuery({ filter, search: "" }).finally(renderFilters);
    }));
  }

  renderFilters();
  node.addEventListener("pageload", renderFilters);
  const renderExport = (title, suffix) => button(title, () => downloadFile(`holds.${suffix}`, `holds.${suffix}`));
  return card(["Броні", el("span.line.actions", renderExport("Excel", "xlsx"), renderExport("CSV", "csv"))],
    el("div.line.filters", filters, search), node);
}
