// Totals for a period, figures by day, and the routes that travellers asked for in vain.

import { api } from "./api.js";
import { bar, card, el, empty, fill, hint, switcher, table } from "./dom.js";
import { loadViewState, saveViewState } from "./view_state.js";

const PERIODS = [7, 30, 90].map((days) => [days, `${days} днів`]);
const TOTALS = { searches: "Пошуки", holds: "Броні", handoffs: "Передано менеджеру" };
const UNMET_TITLES = { unsold: "Питали, але ми не продаємо", no_dates: "Маршрут є, але не на ці дати", sold_out: "Забракло місць" };

const formatDay = (day) => new Date(`${day}T12:00`).toLocaleDateString("uk", { day: "numeric", month: "short" });
const sumValues = (values) => values.reduce((sum, value) => sum + value, 0);

export async function renderCountsView() {
  const view = el("div.stack");

  async function loadPeriod(period) {
    const { days, unmet } = await api(`counts/${period}`);
    saveViewState("counts", { period });
    const renderTotal = ([name, title]) => renderTile(title, sumValues(days.map((day) => day[name])), `сьогодні ${days.at(-1)[name]}`);
    const unmetCount = sumValues(Object.values(unmet).map(({ total }) => total));
    fill(view,
      el("div.line", switcher(PERIODS, period, loadPeriod)),
      el("div.tiles", Object.entries(TOTALS).map(renderTotal), renderTile("Не було рейсів", unmetCount, "запитів без пропозиції")),
      el("div.pair.top",
        card("Пошуки та броні за днями", renderChart(days), renderDayTable(days)),
        el("div.stack",
          Object.entries(UNMET_TITLES).map(([cause, title]) => card(title, renderRoutes(unmet[cause].routes))),
          hint("Пропозиції не було ні в названий день, ні поруч. Кожен клієнт рахується раз на день для маршруту."))));
  }

  await loadPeriod(loadViewState("counts", { period: 30 }).period);
  return view;
}

const renderTile = (title, count, note) => el("section.card.tile", el("span", title), el("b", count.toLocaleString("uk")), hint(note));

function renderChart(days) {
  const maxCount = Math.max(1, ...days.flatMap((day) => [day.searches, day.holds]));
  const renderColumn = (day) =>
    el("div", { title: `${formatDay(day.day)}: пошуків ${day.searches}, броней ${day.holds}` },
      ["searches", "holds"].map((name) => {
        const part = el(`span.${name}`);
        part.style.height = `${(100 * day[name]) / maxCount}%`;
        return part;
      }));
  return [
    hint(el("span.key.searches", "пошуки"), el("span.key.holds", "броні"), `шкала до ${maxCount}`),
    el("div.chart", days.map(renderColumn)),
    el("p.hint.axis", el("span", formatDay(days[0].day)), el("span", "сьогодні")),
  ];
}

function renderDayTable(days) {
  const rows = days.toReversed().map(({ day, searches, holds, handoffs }) => [formatDay(day), searches, holds, handoffs]);
  return el("details.days", { open: true }, el("summary", "Числа за днями"), table(["День", "Пошуки", "Броні", "Менеджер"], rows));
}

function renderRoutes(routes) {
  if (!routes.length) return empty("Таких запитів не було.");
  return routes.map(([route, count]) => el("div.row.option", el("span", route), bar(count / routes[0][1], "low"), el("span.figure", count)));
}
