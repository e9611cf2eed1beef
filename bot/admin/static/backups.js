// Backups: making, downloading, uploading and restoring them, and their schedule.

import { api, buildUpload, downloadFile } from "./api.js";
import { button, card, el, empty, field, fileButton, fill, form, formatTime, hint, openDialog, select, toast } from "./dom.js";
import { createJobPanel } from "./job.js";
import { refreshWhileShown } from "./view_state.js";

const REFRESH_INTERVAL_MS = 10000;
const CONFIRMATION_WORD = "відновити";
const KINDS = { scheduled: "за розкладом", manual: "вручну", uploaded: "з файла", replaced: "перед відновленням" };
const INTERVALS = [[0, "Вимкнено"], [1, "Щодня"], [7, "Щотижня"]];
const HOURS = Array.from({ length: 24 }, (_, hour) => [hour, `${hour}:00`]);

const formatSize = (bytes) => `${Math.max(0.1, bytes / 2 ** 20).toLocaleString("uk", { maximumFractionDigits: 1 })} МБ`;

export async function renderBackupsView() {
  const [list, scheduleStatus] = [el("div.list"), el("div.stack")];
  const startJob = (path) => api(`backups/${path}`, {}).then(job.refresh);
  const job = await createJobPanel("backup", {
    renderControls: () => el("div.line", button("Створити копію", () => startJob("create"), "primary"), fileButton("Додати копію з файла", ".jsonl", uploadBackup)),
    renderResult: (text) => el("p.success-note", text),
    onFinished: loadBackups,
  });

  async function uploadBackup(file) {
    await api("backups/upload", buildUpload({}, file));
    await loadBackups();
    toast("Копію перевірено й додано до списку.");
  }

  function openRestoreDialog({ name, created, kind }) {
    const word = el("input", { required: true, autocomplete: "off", autocapitalize: "none" });
    const dialog = openDialog("Відновити дані", form("stack", [
      el("p", `Усі дані буде замінено копією «${KINDS[kind]}» від ${formatTime(created)}.`),
      el("p.conflict", "Броні й оплати, які зʼявилися після цієї копії, зникнуть із Лелеки, хоча клієнти вже мають їхні коди, а гроші вже сплачено."),
      hint("Перед відновленням Лелека збереже теперішні дані в окрему копію, тож його можна буде скасувати."),
      field(`Напишіть слово «${CONFIRMATION_WORD}»`, word),
    ], "Відновити", async () => {
      if (word.value.trim().toLowerCase() !== CONFIRMATION_WORD) throw new Error(`Напишіть слово «${CONFIRMATION_WORD}».`);
      await startJob(`${name}/restore`);
      dialog.close();
    }));
  }

  const renderFile = (file) =>
    el("article.item", el("div", el("b", formatTime(file.created)), el("small", el("span.tag", KINDS[file.kind]), formatSize(file.size))),
      el("div.line.end",
        button("Зберегти", () => downloadFile(`backups/${file.name}`, file.name)),
        button("Відновити", () => openRestoreDialog(file)),
        button("Видалити", () => confirm(`Видалити копію від ${formatTime(file.created)}?`) && api(`backups/${file.name}/delete`, {}).finally(loadBackups), "danger")));

  async function loadBackups() {
    const { files, directory, state } = await api("backups");
    fill(list, files.length ? files.map(renderFile) : empty("Копій ще немає."));
    fill(scheduleStatus,
      state.error && el("p.conflict", `Остання автоматична копія не вдалася: ${state.error}`),
      hint(state.next_run && `Наступна копія: ${formatTime(state.next_run)}. `, `Копії лежать на сервері, у ${directory}. `,
        "Час від часу зберігайте одну з них на інший пристрій."));
    return state.schedule;
  }

  const schedule = await loadBackups();
  refreshWhileShown(list, REFRESH_INTERVAL_MS, async () => list.matches(":hover, :focus-within") || loadBackups());
  return el("div.stack",
    card("Резервні копії", hint("У копії є броні, оплати, розклад, налаштування й дані клієнтів, тож бережіть її від сторонніх."), job.node, list),
    card("Автоматичні копії", el("div.stack", renderScheduleForm(schedule, loadBackups), scheduleStatus)));
}

function renderScheduleForm({ interval_days, hour, kept_count }, onSaved) {
  const controls = { interval_days: select(INTERVALS, interval_days), hour: select(HOURS, hour),
    kept_count: el("input", { type: "number", min: 1, max: 100, required: true, value: kept_count }) };
  const fields = [field("Як часто", controls.interval_days), field("О котрій", controls.hour), field("Скільки останніх зберігати", controls.kept_count)];
  return form("stack", el("div.fields", fields), "Зберегти розклад", async () => {
    const schedule = Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, Number(control.value)]));
    await api("backups/schedule", schedule);
    await onSaved();
    toast(schedule.interval_days ? "Збережено. Першу копію буде створено за хвилину." : "Автоматичні копії вимкнено.");
  });
}
