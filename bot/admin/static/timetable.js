// The timetable on sale, and replacing it: a preview with column mapping and the affected bookings, then the import.

import { api, buildUpload, downloadFile } from "./api.js";
import { button, card, el, empty, field, fileButton, fill, formatDate, formatMoney, hint, select, toast } from "./dom.js";

const WEEKDAYS = ["пн", "вт", "ср", "чт", "пт", "сб", "нд"];
const EVERY_WEEKDAY = 0b1111111;
const AUTOMATIC = "auto";
const DROPPED = "none";
const HIDDEN_ROW_TITLES = { import: "Продавати", skip: "Не продавати" };
const PREVIEW_ROW_COUNT = 10;

export async function renderTimetableView() {
  const view = el("div.stack");
  let current;

  async function showCurrent() {
    current = await api("timetable");
    fill(view,
      card("Новий розклад",
        hint("Файл Excel або CSV повністю замінює розклад. Спершу ви побачите, що в ньому прочитано й які броні зміняться."),
        el("div.line", renderFileButton("Обрати файл", "primary"), button("Зразок", () => downloadFile("timetable/template.xlsx", "timetable.xlsx")))),
      card("Зараз у продажу", current.flights.length ? renderFlights(current.flights) : empty("Власних рейсів немає."),
        current.has_more && hint(`Показано перші ${current.flights.length} рядків.`)));
  }

  const renderFileButton = (title, style) => fileButton(title, ".xlsx,.csv,.tsv,.txt", openFile, style);

  async function openFile(selected) {
    if (selected.size > current.max_megabytes * 2 ** 20) throw new Error(`Файл більший за ${current.max_megabytes} МБ.`);
    // A copy, because the browser refuses to read a file that has been edited since it was selected.
    const file = new File([await selected.arrayBuffer()], selected.name);
    await sendFile("preview", file, { columns: current.columns, ignored: [], hidden_rows: null, matches: {} });
  }

  async function sendFile(mode, file, options) {
    view.inert = true;
    const preview = await api(`timetable/${mode}`, buildUpload(options, file)).finally(() => (view.inert = false));
    if (preview.is_imported) {
      toast(`Розклад імпортовано. Змінено броней: ${preview.change_count}.`);
      return showCurrent();
    }
    if (mode === "import") toast("Поки ви переглядали файл, броні змінилися. Перегляньте їх ще раз.", true);
    const updateOptions = (changes) => sendFile("preview", file, { ...options, ...changes });
    const importFile = () => confirmCancellations(preview) && sendFile("import", file, { ...options, etag: preview.etag });
    fill(view,
      card(`Перегляд: ${file.name}`, renderSummary(preview), renderDecisions(options, updateOptions),
        el("div.line", preview.etag && button("Імпортувати", importFile, "primary"), renderFileButton("Інший файл"), button("Скасувати", showCurrent, "quiet"))),
      preview.error_count > 0 && renderErrors(preview, options, updateOptions),
      preview.ambiguities && renderAmbiguities(preview.ambiguities, options, updateOptions),
      preview.bookings?.length > 0 && card("Броні, яких це стосується", el("div.list", preview.bookings.map(renderAffectedBooking))),
      preview.warnings?.length > 0 && card("Зауваження", el("div.messages", preview.warnings.map((text) => el("p", text)))),
      preview.sheets.map((sheet) => renderColumns(sheet, current.field_titles, options, updateOptions)),
      preview.flights && card("Рейси у файлі", renderFlights(preview.flights.slice(0, PREVIEW_ROW_COUNT)),
        preview.flights.length > PREVIEW_ROW_COUNT && el("details", el("summary", "Показати більше"), renderFlights(preview.flights.slice(PREVIEW_ROW_COUNT)))));
  }

  await showCurrent();
  return view;
}

const confirmCancellations = ({ cancellation_count }) =>
  !cancellation_count || confirm(`Імпорт скасує броней: ${cancellation_count}, бо їхніх рейсів немає у файлі. Бот повідомить клієнтів. Продовжити?`);

function renderSummary({ summary, error_count, ambiguities, change_count, cancellation_count }) {
  if (error_count) return el("p.conflict.outcome", `Помилок: ${error_count}. Виправте їх нижче або у файлі. Поки що нічого не змінено.`);
  const contents = `Рядків: ${summary.row_count}, маршрутів: ${summary.route_count}, дати: ${formatDate(summary.first_day)} – ${formatDate(summary.last_day)}. `;
  if (ambiguities) return el("p.conflict.outcome", contents, "Потрібна ваша відповідь про рейси, на які є броні.");
  return change_count
    ? el("p.conflict.outcome", contents, `Зміниться броней: ${change_count}, з них буде скасовано: ${cancellation_count}.`)
    : el("p.success-note.outcome", contents, "Броні не зміняться.");
}

function renderDecisions({ ignored, hidden_rows, matches }, updateOptions) {
  const decisions = [
    ...ignored.map((name) => `пропущено «${name}»`),
    ...(hidden_rows ? [`приховані рядки: ${HIDDEN_ROW_TITLES[hidden_rows].toLowerCase()}`] : []),
    ...Object.entries(matches).map(([booked, successor]) => `${booked}: ${successor === DROPPED ? "знято" : `тепер ${successor}`}`),
  ];
  const resetDecisions = () => updateOptions({ ignored: [], hidden_rows: null, matches: {} });
  return decisions.length > 0 && el("p.hint.outcome", `Ваші рішення: ${decisions.join("; ")}. `, button("Скинути", resetDecisions, "inline"));
}

function renderErrors({ errors, error_count }, options, updateOptions) {
  function renderFix({ option, value }) {
    if (option === "ignore") return button("Пропустити", () => updateOptions({ ignored: [...options.ignored, value] }), "inline");
    if (option === "hidden-rows") return button(HIDDEN_ROW_TITLES[value], () => updateOptions({ hidden_rows: value }), "inline");
    const index = value.lastIndexOf("=");
    const [name, fieldTitle] = [value.slice(0, index), value.slice(index + 1)];
    return button(`Читати як «${fieldTitle}»`, () => updateOptions({ columns: { ...options.columns, [name]: fieldTitle } }), "inline");
  }
  const renderError = (parts) => el("p", parts.map((part) => (part.option ? renderFix(part) : part)));
  return card("Помилки", el("div.messages", errors.map(renderError)), error_count > errors.length && hint(`І ще ${error_count - errors.length}.`));
}

function renderAmbiguities(flights, options, updateOptions) {
  const controls = flights.map(({ candidates }) =>
    select([["", "Оберіть…"], ...candidates.map(([id, title]) => [id, `Тепер це ${title}`]), [DROPPED, "Рейс знято або він уже відбувся"]], ""));
  function applyAnswers() {
    const answers = flights.map(({ id }, index) => [id, controls[index].value]).filter(([, value]) => value);
    return updateOptions({ matches: { ...options.matches, ...Object.fromEntries(answers) } });
  }
  return card("Що сталося з цими рейсами?", el("div.stack",
    flights.map(({ title, codes }, index) => field(`${title}, броней: ${codes.length}`, controls[index])),
    el("div.line", button("Застосувати", applyAnswers, "primary"))));
}

const renderAffectedBooking = ({ code, status_name, names, notes }) =>
  el("article", el("b", [code, ...names].join(" · ")), el("small", el("span.tag", status_name), notes.join(" ")));

function renderColumns(sheet, fieldTitles, options, updateOptions) {
  function renderColumn({ name, letters, title, sample, field_title }) {
    const isMapped = Object.hasOwn(options.columns, name) && options.columns[name] !== undefined;
    const automaticTitle = isMapped ? "Визначити автоматично" : field_title ? `${field_title} (авто)` : "Не читається";
    const choices = new Set([...fieldTitles, isMapped && options.columns[name]].filter(Boolean));
    const control = select([[AUTOMATIC, automaticTitle], ["", "Пропустити"], ...[...choices].map((each) => [each, each])], isMapped ? options.columns[name] : AUTOMATIC);
    control.onchange = () => updateOptions({ columns: { ...options.columns, [name]: control.value === AUTOMATIC ? undefined : control.value } });
    return el(`div.column.${field_title ? "" : "unread"}`, field(`${letters} · ${title || "без заголовка"}`, control), el("small", sample));
  }
  return card(sheet.name ? `Стовпці аркуша «${sheet.name}»` : "Стовпці", el("div.fields", sheet.columns.map(renderColumn)));
}

function renderFlights(flights) {
  function formatDays({ weekdays, first_day, last_day }) {
    if (first_day === last_day) return [el("span", formatDate(first_day))];
    const names = weekdays === EVERY_WEEKDAY ? "щодня" : WEEKDAYS.filter((_, index) => weekdays & (1 << index)).join(", ");
    return [el("span", names), el("small", `${formatDate(first_day)} – ${formatDate(last_day)}`)];
  }
  return el("div.list", flights.map((flight) => el("article.flight",
    el("div", el("b", flight.route), el("small", `${flight.flight} · ${flight.times}`)),
    el("div", formatDays(flight)),
    el("div.price", el("b", formatMoney(flight.price, flight.currency)), el("small", `місць: ${flight.seats}`)))));
}
