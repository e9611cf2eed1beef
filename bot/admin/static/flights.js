// A day's booked flights, and the passenger list of each.

import { api, downloadFile } from "./api.js";
import { button, card, checkbox, el, empty, fill, hint, openDialog, table } from "./dom.js";
import { loadViewState, saveViewState } from "./view_state.js";

const DAY_MS = 86_400_000;
const ISO_TIME = /^(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d):00$/;

export async function renderFlightsView() {
  const list = el("div.list");
  const dayInput = el("input", { type: "date", ariaLabel: "Дата вильоту", onchange: () => dayInput.value && loadDay(dayInput.value) });
  const includesHeld = el("input", { type: "checkbox" });
  const shiftDay = (dayCount) => loadDay(new Date(Date.parse(shownDay) + dayCount * DAY_MS).toISOString().slice(0, 10));
  let shownDay;
  let requestCount = 0;

  async function loadDay(requestedDay) {
    const requestIndex = ++requestCount;
    const { day, flights } = await api(requestedDay ? `flights?day=${requestedDay}` : "flights");
    if (requestIndex !== requestCount) return;
    saveViewState("flights", { day: (shownDay = day) });
    if (dayInput.value !== day) dayInput.value = day;
    fill(list, flights.length ? flights.map(renderFlight) : empty("На цей день броней немає."));
  }

  function renderFlight({ id, route, flight, departs, passenger_counts: { confirmed = 0, held = 0 } }) {
    const getPath = () => `passengers?${new URLSearchParams({ flight: id, includes_held: includesHeld.checked })}`;
    const renderDownload = (title, format) => button(title, () => downloadFile(`${getPath()}&format=${format}`, `${id.replace("/", "-")}.${format}`));
    return el("article.item",
      el("div", el("b", `${flight} · ${route}`),
        el("small", el("span.tag.success", `підтверджено: ${confirmed}`), held > 0 && el("span.tag.info", `у бронях: ${held}`), departs)),
      el("div.line.end",
        button("Пасажири", async () => openPassengerDialog(`${flight}, ${departs}`, await api(getPath()))),
        renderDownload("Excel", "xlsx"), renderDownload("CSV", "csv")));
  }

  await loadDay(loadViewState("flights", {}).day);
  return card("Рейси", hint("Скільки пасажирів на кожному рейсі, і їхні списки для авіакомпанії."),
    el("div.line.spread", el("div.day-picker", button("←", () => shiftDay(-1)), dayInput, button("→", () => shiftDay(1))),
      checkbox("Додавати непідтверджені броні", includesHeld)),
    list);
}

/** Columns that are empty for every passenger are left out. */
function openPassengerDialog(title, [header, ...rows]) {
  const selectCells = (cells) => cells.filter((_, index) => rows.some((row) => row[index] !== null));
  const formatCell = (cell) => String(cell ?? "").replace(ISO_TIME, "$3.$2.$1 $4");
  openDialog(title, table(selectCells(header), rows.map((row) => selectCells(row).map(formatCell)))).classList.add("wide");
}
